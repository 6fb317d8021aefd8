#pragma once

#include "rotation/problem.hpp"

namespace efakit::rotation {

/// The promax rotation matrix that follows the varimax one (Hendrickson and White 1964).
[[nodiscard]] MatrixXd promax(const Problem& problem, const MatrixXd& varimax);

}  // namespace efakit::rotation
