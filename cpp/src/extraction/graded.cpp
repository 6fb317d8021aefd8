#include "extraction/graded.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/products.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

// Eigenvalues down to this share of a Gram matrix's largest have ten good digits.
constexpr double resolved = 1e-6;
// Each projection gains those ten digits. Units differ by 1e140 at most, and the elements of a small
// component for the large variables are as much smaller again.
constexpr int most_projections = 30;

/// Rounding leaves a trace of the large components, which may still dwarf the small ones, so this repeats for
/// as long as the trace shrinks.
void project_out(const In& vectors, MatrixXd& root) {
  double before = infinity;
  for (int count = 0; count < most_projections; ++count) {
    const MatrixXd trace = cross(vectors, root);
    multiply(vectors, trace, root, Into::subtract);
    const double removed = trace.cwiseAbs().maxCoeff();
    if (!(removed < resolved * before)) return;
    before = removed;
  }
}

}  // namespace

Eigenpairs graded_eigenpairs(MatrixXd root, Index count) {
  Eigenpairs pairs{VectorXd::Zero(count), MatrixXd::Zero(root.rows(), count)};
  for (Index found = 0; found < count && root.cols() > 0;) {
    checkpoint();
    // Scaled, since the squares of a Gram matrix's elements may underflow.
    const double size = root.cwiseAbs().maxCoeff();
    if (!(size > 0)) break;
    const MatrixXd scaled = root / size;
    const auto [values, axes] = eigenpairs(cross(scaled, scaled));
    const Index taken = std::min((values.array() > resolved * values[0]).count(), count - found);
    auto vectors = pairs.vectors.middleCols(found, taken);
    multiply(scaled, axes.leftCols(taken), vectors);
    vectors.colwise().normalize();
    pairs.values.segment(found, taken) = values.head(taken) * size * size;
    found += taken;
    if (found == count) break;
    root = multiply(root, axes.rightCols(axes.cols() - taken));
    project_out(pairs.vectors.leftCols(found), root);
  }
  return pairs;
}

}  // namespace efakit
