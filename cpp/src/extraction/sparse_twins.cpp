// A random projection keeps the angles between the columns (Johnson and Lindenstrauss 1984).
#include "extraction/sparse_twins.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "linalg/woodbury.hpp"
#include "runtime/random.hpp"

namespace efakit {
namespace {

// A correlation of 0.9 then shows as 0.9 +- 0.03, and the largest of ten million chance ones is about 0.8.
constexpr Index sketch_size = 32;
// Comparing all pairs of more variables would cost more than the fit. Further ones are compared with this
// many of their neighbours.
constexpr Index most_compared = 1 << 14;

}  // namespace

std::vector<Index> likely_twins(const SparseRows& rows, const Parameters& model, Index count) {
  Random random(0);
  MatrixXd sketch = rows.cross(
      MatrixXd::NullaryExpr(rows.n_rows(), sketch_size, [&] { return random.uniform() - 0.5; }).eval());
  const MatrixXd weights = solve_model(model.loadings(), model.uniquenesses(), model.loadings());
  multiply(model.loadings(), cross(weights, sketch), sketch, Into::subtract);
  sketch.array().colwise() /= sketch.rowwise().norm().array().max(epsilon);

  constexpr Index side = 128;
  const Index p = sketch.rows();
  VectorXd n_copies = VectorXd::Zero(p);
  const Index n_blocks = (p + side - 1) / side;
  const double flops = static_cast<double>(p) * static_cast<double>(std::min(p, most_compared) * sketch_size);
  parallel_for(n_blocks, worker_count(n_blocks, flops), [&](Index block, int /*worker*/) {
    const Index first = block * side;
    const In own = sketch.middleRows(first, std::min(side, p - first));
    MatrixXd cosines(own.rows(), side);
    for (Index other = first; other < std::min(p, first + most_compared); other += side) {
      Out part = cosines.leftCols(std::min(side, p - other));
      outer(own, sketch.middleRows(other, part.cols()), part);
      // A pair counts for its first variable alone.
      if (other == first) part.triangularView<Eigen::Lower>().setZero();
      // The 16th power counts near copies, and next to nothing of the chance cosines.
      for (Index k = 0; k < part.cols(); ++k)
        n_copies.segment(first, own.rows()).array() +=
            part.col(k).array().square().square().square().square();
    }
  });
  std::vector<Index> order(p);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](Index j) { return n_copies[j]; });
  std::vector<Index> chosen;
  for (const Index j : order) {
    if (std::ssize(chosen) == count) break;
    const auto is_copy = [&](Index other) { return std::abs(sketch.row(j).dot(sketch.row(other))) > 0.9; };
    if (std::ranges::none_of(chosen, is_copy)) chosen.push_back(j);
  }
  return chosen;
}

}  // namespace efakit
