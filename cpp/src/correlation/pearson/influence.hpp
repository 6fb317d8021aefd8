#pragma once

#include "correlation/influence.hpp"

namespace efakit {

/// Whether the matrix is the Pearson one of complete rows, whose influences have a closed form.
[[nodiscard]] bool is_complete_pearson(const Sample& sample);

/// Writes the z of these used rows, standardised by the divisor n, to a rows.size x p `out`.
void standard_scores(const Sample& sample, Span rows, Out out);

[[nodiscard]] std::unique_ptr<Influences> pearson_influences(const Sample& sample);

}  // namespace efakit
