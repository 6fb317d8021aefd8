// For a fixed Psi the best loadings come from the eigenpairs R v = g Psi v. Davidson's method finds those in
// a subspace that grows by their residuals. Its products with R stay valid when Psi changes, so Psi moves at
// every step, and a step multiplies only the few directions in which the residuals are largest.
#include "extraction/sparse_likelihood.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "correlation/pearson/standardized.hpp"
#include "correlation/state.hpp"
#include "extraction/bounds.hpp"
#include "extraction/iterative.hpp"
#include "extraction/large/root.hpp"
#include "extraction/sparse_components.hpp"
#include "extraction/sparse_twins.hpp"
#include "extraction/start.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/decompositions.hpp"
#include "runtime/checks.hpp"
#include "runtime/parallel.hpp"
#include "runtime/random.hpp"

namespace efakit {
namespace {

// Psi converges slowly near a Heywood case, where the Minimizer does better. So there are only so many steps
// in all, and so many in which Psi alone lags.
constexpr int most_subspace_steps = 400;
constexpr int most_lagging_steps = 20;
// They take one product.
constexpr Index most_twins = 24;

/// An orthonormal basis of the columns, less directions that are under 1e-6 of the longest.
MatrixXd leading_directions(const MatrixXd& columns, Index most) {
  const auto [squares, axes] = eigenpairs(cross(columns, columns));
  const Index rank = std::min(most, (squares.array() > 1e-12 * squares[0]).count());
  return multiply(columns,
                  (axes.leftCols(rank) * squares.head(rank).array().rsqrt().matrix().asDiagonal()).eval());
}

/// An orthonormal V, with R V and V'R V.
class ProductBasis {
 public:
  ProductBasis(const Sample& sample, Index capacity)
      : corr_(data_operator(sample)),
        basis_(corr_->size(), capacity),
        image_(corr_->size(), capacity),
        projected_(capacity, capacity) {}

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] In basis() const { return basis_.leftCols(size_); }
  [[nodiscard]] In image() const { return image_.leftCols(size_); }
  [[nodiscard]] In projected() const { return projected_.topLeftCorner(size_, size_); }

  /// Adds up to `most` leading directions of the columns. Returns how many.
  Index extend(MatrixXd columns, Index most) {
    columns = leading_directions(columns, most);
    // The second pass removes what rounding left of the basis in the first.
    for (int pass = 0; pass < 2 && columns.cols() > 0; ++pass) {
      multiply(basis(), cross(basis(), columns), columns, Into::subtract);
      if (columns.norm() < 1e-6) return 0;
      columns = leading_directions(columns, most);
    }
    const Index added = columns.cols();
    if (added == 0) return 0;
    basis_.middleCols(size_, added) = columns;
    corr_->apply(columns, image_.middleCols(size_, added));
    size_ += added;
    cross(image().rightCols(added), basis(), projected_.block(size_ - added, 0, added, size_));
    mirror_lower(projected_.topLeftCorner(size_, size_));
    return added;
  }

  /// With v'Psi v = 1, as coordinates in the basis.
  [[nodiscard]] Eigenpairs ritz(const VectorXd& psi) {
    MatrixXd whitener(size_, size_);
    scaled_ = psi.cwiseSqrt().asDiagonal() * basis();
    cross_lower(scaled_, whitener);
    static_cast<void>(cholesky(whitener));
    invert_lower(whitener);
    Eigenpairs pairs = eigenpairs(outer(multiply(whitener, projected()), whitener));
    pairs.vectors = cross(whitener, pairs.vectors);
    return pairs;
  }

  /// Keeps the span of these orthonormal coordinates.
  void restart(const MatrixXd& kept) {
    const MatrixXd projected = cross(kept, multiply(this->projected(), kept));
    basis_.leftCols(kept.cols()) = multiply(basis(), kept);
    image_.leftCols(kept.cols()) = multiply(image(), kept);
    size_ = kept.cols();
    projected_.topLeftCorner(size_, size_) = projected;
  }

 private:
  std::unique_ptr<SymmetricOperator> corr_;
  MatrixXd basis_;
  MatrixXd image_;
  MatrixXd projected_;
  MatrixXd scaled_;
  Index size_ = 0;
};

/// The leading Ritz vectors, and the last step's, which keep the momentum of conjugate gradients
/// (Stathopoulos and Saad 1998). Those differ from the new ones by little, so Gram and Schmidt's method goes
/// twice.
MatrixXd worth_keeping(const In& leading, const MatrixXd& previous) {
  MatrixXd kept = MatrixXd::Zero(leading.rows(), leading.cols() + previous.cols());
  kept.leftCols(leading.cols()) = leading;
  kept.topRightCorner(previous.rows(), previous.cols()) = previous;
  Index count = 0;
  for (Index k = 0; k < kept.cols(); ++k) {
    VectorXd column = kept.col(k).normalized();
    for (int pass = 0; pass < 2; ++pass)
      multiply(kept.leftCols(count), cross(kept.leftCols(count), column), column, Into::subtract);
    if (column.norm() > 1e-12) kept.col(count++) = column.normalized();
  }
  return kept.leftCols(count);
}

struct SubspaceOptimum {
  Parameters point;
  int n_iterations = 0;
  /// G, with a row for each variable, such that G G' is R as far as the subspace sees it.
  MatrixXd root;
};

std::optional<SubspaceOptimum> approach_in_subspace(const Sample& sample, Index n_factors,
                                                    const FitOptions& options) {
  const Index p = sample.n_variables();
  const Index m = n_factors;
  // Whole cache lines of doubles, about a third of the factors. The sizes are tuning.
  const Index width = 8 * ((m + 23) / 24);
  const Index capacity = (4 * m) + (6 * width);
  require_memory(4 * static_cast<double>(p) * static_cast<double>(capacity), "the solver");
  ProductBasis space(sample, capacity + most_twins);
  Random random(0);
  Index added = space.extend(MatrixXd::NullaryExpr(p, width, [&] { return random.uniform() - 0.5; }), width);
  while (added > 0 && 2 * space.size() < capacity)
    added = space.extend(space.image().rightCols(added), width);
  if (added == 0) return {};

  const double floor = fixed_bound(options).value_or(uniqueness_bound);
  SubspaceOptimum found;
  VectorXd psi = VectorXd::Ones(p);
  MatrixXd previous;
  for (int n_lagging = 0; n_lagging < most_lagging_steps &&
                          found.n_iterations < std::min(most_subspace_steps, options.max_iter / 2);
       ++found.n_iterations) {
    checkpoint();
    Eigenpairs ritz = space.ritz(psi);
    if (!(ritz.values[m - 1] > 1)) return {};
    const ArrayXd values = ritz.values.head(m);
    // L = R v sqrt(g - 1) / g is a step of the power method ahead of Psi v sqrt(g - 1).
    const MatrixXd weights = ritz.vectors.leftCols(m) * (values - 1).sqrt().matrix().asDiagonal();
    MatrixXd loadings = multiply(space.image(), (weights * values.inverse().matrix().asDiagonal()).eval());
    const MatrixXd residuals =
        (loadings.array().colwise() / psi.array()).matrix() - multiply(space.basis(), weights);
    found.point = parameters(loadings, psi);

    // The Hessian in Psi is Q o Q, which diag(Q) = 1 - leverage bounds from above, as Q is a projection.
    loadings = loadings.cwiseAbs2();
    const ArrayXd leverages =
        multiply(loadings, (values - 1).inverse().matrix().eval()).array() / psi.array();
    const ArrayXd shortfall = 1 - loadings.rowwise().sum().array() - psi.array();
    // The first leverages are of rough loadings.
    const double pace = found.n_iterations < 2 ? 0 : 1;
    const VectorXd next = (psi.array() + (shortfall / (1 - (pace * leverages)).max(0.1)))
                              .max(psi.array() / 4)
                              .max(floor)
                              .min(1.0);
    const double of_psi = (next - psi).cwiseQuotient(psi).cwiseAbs().maxCoeff();
    const double of_loadings = 2 * residuals.cwiseAbs().maxCoeff();
    psi = next;
    if (std::max(of_psi, of_loadings) < options.tol / 2) break;
    // A product is wasted while Psi is further off than the loadings.
    if (of_loadings < std::max(of_psi, options.tol / 2)) {
      ++n_lagging;
      continue;
    }
    MatrixXd current = ritz.vectors.leftCols(m);
    if (space.size() + width > capacity) {
      const MatrixXd kept = worth_keeping(ritz.vectors.leftCols((capacity / 2) - m), previous);
      space.restart(kept);
      current = cross(kept, current);
    }
    previous = std::move(current);
    if (space.extend(residuals, width) == 0) break;
  }
  if (found.point.values.size() == 0) return {};
  if (n_starts_of(options) != 1) {
    // With a variable's own direction in the subspace, the search can give it a factor.
    const std::vector<Index> twins = likely_twins(*sample.state().sparse, found.point, most_twins);
    MatrixXd columns = MatrixXd::Zero(p, std::ssize(twins));
    for (Index k = 0; k < columns.cols(); ++k) columns(twins[k], k) = 1;
    space.extend(std::move(columns), most_twins);
  }
  found.root = multiply(space.image(), symmetric_power(space.projected(), -0.5));
  return found;
}

}  // namespace

// The search for other optima sees the subspace as a few dense rows. The Minimizer finishes with the whole of
// R.
std::optional<Extraction> extract_in_subspace(const Task& task) {
  if (task.options.method != Method::ml || !task.options.start.empty() ||
      !iterates_sparse(task.sample, task.n_factors))
    return {};
  const std::optional<SubspaceOptimum> first =
      approach_in_subspace(task.sample, task.n_factors, task.options);
  if (!first) return {};
  FitOptions options = task.options;
  options.start = to_vector(first->point.uniquenesses().cwiseProduct(task.units.cwiseAbs2()));
  options.start_loadings = to_matrix(task.units.asDiagonal() * first->point.loadings());
  options.max_iter -= first->n_iterations;
  const Task rest{task.sample, task.n_factors, options, task.units, task.minimizer, task.bounds};
  const Index n_rows = first->root.cols();
  const UsedRows all{.count = n_rows, .weight = static_cast<double>(n_rows)};
  const ScaledData seen{.data = DataView(first->root).transposed(),
                        .rows = &all,
                        .centre = VectorXd::Zero(task.units.size()),
                        .scale = VectorXd::Ones(task.units.size())};
  const Correlations correlations(task.sample);
  std::optional<Extraction> best =
      minimize_over_scores(rest, maximum_likelihood(correlations, 0), {seen, task.n_factors});
  Extraction found = best ? *std::move(best) : extract_maximum_likelihood(rest);
  found.n_iterations += first->n_iterations;
  return found;
}

}  // namespace efakit
