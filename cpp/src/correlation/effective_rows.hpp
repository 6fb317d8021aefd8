#pragma once

#include "correlation/dimensions.hpp"
#include "efakit/sample.hpp"

namespace efakit {

/// Whether the sample is wide, or its weights leave it no more effective rows (Kish 1965) than variables. R
/// is then singular or nearly so for want of rows, which says nothing about the variables. A
/// sample that does without R is treated alike.
[[nodiscard]] inline bool is_short_of_rows(const Sample& sample) {
  if (sample.is_wide() || sample.is_matrix_free()) return true;
  return has_survey_weights(sample) && sample.n_obs().value_or(infinity) <=
                                           design_effect(sample) * static_cast<double>(sample.n_variables());
}

}  // namespace efakit
