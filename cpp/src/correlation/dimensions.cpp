#include "correlation/dimensions.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "correlation/state.hpp"
#include "data/refusals.hpp"
#include "efakit/errors.hpp"

namespace efakit {

VectorXd units_of(const Sample& sample, bool standardize) {
  if (standardize) {
    if (!sample.state().divisors.empty()) check_spread(sample.summary().std_dev);
    return VectorXd::Ones(sample.n_variables());
  }
  VectorXd units = map(sample.std_dev());
  std::vector<Index> extreme;
  for (Index i = 0; i < units.size(); ++i) {
    if (units[i] < smallest_unit || units[i] > 1 / smallest_unit) extreme.push_back(i);
  }
  if (!extreme.empty()) {
    throw InputError(
        Kind::scale,
        "With standardize=False, standard deviations must lie between 1e-70 and 1e70. Rescale {columns}.",
        extreme);
  }
  return units;
}

Index max_components(const Sample& sample) {
  if (!sample.is_wide()) return sample.n_variables();
  return std::max<Index>(static_cast<Index>(std::ceil(sample.summary().n_rows.value_or(0))) - 1, 1);
}

bool has_survey_weights(const Sample& sample) { return sample.summary().weights.is_sampling; }

double design_effect(const Sample& sample) {
  return has_survey_weights(sample) ? sample.summary().weights.weighted_mean : 1;
}

}  // namespace efakit
