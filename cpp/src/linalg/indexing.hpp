#pragma once

#include <Eigen/Core>

namespace efakit {

/// Every row or column, in matrix(rows, cols). Eigen 3.4 and Eigen 5 keep their own in different namespaces.
using AllIndices = Eigen::internal::all_t;

}  // namespace efakit
