#pragma once

#include <vector>

#include "linalg/dense.hpp"

namespace efakit::rotation {

/// For each row of a finite square matrix a different column, such that their gains have the largest sum.
[[nodiscard]] std::vector<Index> best_assignment(const MatrixXd& gains);

}  // namespace efakit::rotation
