#include "linalg/top_eigenpairs.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "linalg/indexing.hpp"
#include "linalg/symmetric/blocked.hpp"
#include "runtime/checks.hpp"
#include "runtime/parallel.hpp"
#include "runtime/random.hpp"

namespace efakit {
namespace {

// Guard vectors are iterated beyond those wanted. The last wanted pair then converges at a rate set by its
// gap to the eigenvalue after the guards, so a tie with its neighbour does not stall it.
constexpr Index n_guards = 2;
// Unit directions whose Gram matrix has an eigenvalue below this are dependent: its rounding error is a
// few epsilon times their number, so this leaves a margin for some hundreds.
constexpr double least_squared_length = 1e-13;

/// A full decomposition costs the cube of the order, and an iteration its square times `count`, so they
/// break even on a line. Its constants are tuning: either side gives the same pairs.
bool prefers_full(const In& matrix, Index count) { return matrix.rows() < 48 + (13 * count); }
/// An operator has to be formed first, and its callers bring guesses or ask for less accuracy.
bool prefers_forming(Index size, Index count) { return size < 24 + (8 * count); }

Eigenpairs by_full_decomposition(const In& matrix, Index count) {
  if (matrix.rows() >= least_blocked_pairs) return blocked_eigenpairs(matrix, count);
  return leading(eigenpairs(matrix), count);
}

/// An orthonormal basis V with M V and V'M V, from which the Rayleigh-Ritz pairs come.
class Subspace {
 public:
  Subspace(const SymmetricOperator& matrix, Index capacity)
      : matrix_(matrix),
        basis_(matrix.size(), capacity),
        image_(matrix.size(), capacity),
        projected_(capacity, capacity) {}

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] Index room() const { return basis_.cols() - size_; }
  [[nodiscard]] In basis() const { return basis_.leftCols(size_); }
  [[nodiscard]] In image() const { return image_.leftCols(size_); }
  [[nodiscard]] Eigenpairs ritz() const { return eigenpairs(projected_.topLeftCorner(size_, size_)); }

  /// Adds what is new in `directions`, and returns how many columns that was.
  Index extend(MatrixXd directions) {
    for (Index k = 0; k < directions.cols(); ++k) directions.col(k).normalize();
    // The second pass removes what rounding left of the basis in the first.
    for (int pass = 0; pass < 2; ++pass) directions = orthonormal_remainder(std::move(directions));
    const Index added = std::min(directions.cols(), room());
    if (added == 0) return 0;
    basis_.middleCols(size_, added) = directions.leftCols(added);
    matrix_.apply(basis_.middleCols(size_, added), image_.middleCols(size_, added));
    size_ += added;
    cross(image_.middleCols(size_ - added, added), basis(), projected_.block(size_ - added, 0, added, size_));
    return added;
  }

  void restart(const Eigenpairs& ritz, Index kept) {
    basis_.leftCols(kept) = multiply(basis(), ritz.vectors.leftCols(kept));
    image_.leftCols(kept) = multiply(image(), ritz.vectors.leftCols(kept));
    projected_.topLeftCorner(kept, kept) = ritz.values.head(kept).asDiagonal();
    size_ = kept;
  }

 private:
  /// Orthonormalises through the eigenvectors of the Gram matrix, which shows the dependent
  /// directions to drop (Stathopoulos and Wu 2002).
  [[nodiscard]] MatrixXd orthonormal_remainder(MatrixXd directions) const {
    multiply(basis(), cross(basis(), directions), directions, Into::subtract);
    auto [lengths, vectors] = eigenpairs(cross(directions, directions));
    const Index rank = (lengths.array() > least_squared_length).count();
    for (Index k = 0; k < rank; ++k) vectors.col(k) /= std::sqrt(lengths[k]);
    return multiply(directions, vectors.leftCols(rank));
  }

  const SymmetricOperator& matrix_;
  MatrixXd basis_;
  MatrixXd image_;
  MatrixXd projected_;
  Index size_ = 0;
};

/// The leading Ritz pairs, of which `count` are wanted and the rest are guards.
class Approximation {
 public:
  Approximation(const Subspace& subspace, const Eigenpairs& ritz, Index width, Index count)
      : values_(ritz.values.head(width)),
        vectors_(multiply(subspace.basis(), ritz.vectors.leftCols(width))),
        residuals_(multiply(subspace.image(), ritz.vectors.leftCols(width))),
        count_(count),
        rounding_(16 * epsilon * std::sqrt(static_cast<double>(vectors_.rows())) *
                  ritz.values.cwiseAbs().maxCoeff()) {
    for (Index k = 0; k < width; ++k) residuals_.col(k) -= values_[k] * vectors_.col(k);
    norms_ = residuals_.colwise().norm();
    if (width > count) rest_ = 1.5 * std::max(values_[count] + norms_[count], -ritz.values.minCoeff());
  }

  /// The pairs that need more work. Guards are left once they are clearly below the wanted pairs.
  [[nodiscard]] std::vector<Index> open_columns(double tolerance, bool keep_guards) const {
    const bool needs_guards = keep_guards || 2 * rest_ > values_[count_ - 1];
    std::vector<Index> open;
    for (Index k = 0; k < (needs_guards ? values_.size() : count_); ++k) {
      const double residual = norms_[k] * (keep_guards ? 1 : shrinkage(k));
      if (residual > std::max(tolerance * std::abs(values_[k]), rounding_)) open.push_back(k);
    }
    return open;
  }

  /// The logarithm of how many times the worst wanted pair's residual is too large.
  [[nodiscard]] double shortfall(double tolerance) const {
    return std::log(
        (norms_.head(count_).array() / (tolerance * values_.head(count_).array().abs()).max(rounding_))
            .maxCoeff());
  }

  [[nodiscard]] MatrixXd residuals(const std::vector<Index>& columns) const {
    return residuals_(AllIndices(), columns);
  }

  /// M v / g = v + r / g is known without a product, and its residual is smaller by shrinkage().
  [[nodiscard]] Eigenpairs polished() {
    for (Index k = 0; k < count_; ++k) {
      if (shrinkage(k) < 1) vectors_.col(k) += residuals_.col(k) / values_[k];
    }
    return {values_.head(count_), vectors_.leftCols(count_)};
  }

 private:
  /// A step of the power method shrinks the residual by rest / g. That is relied on only for a pair that
  /// has nearly converged, and, as `rest_` is an estimate, for no more than a factor of 50.
  [[nodiscard]] double shrinkage(Index k) const {
    return values_[k] > rest_ && norms_[k] < 1e-6 * values_[k] ? std::max(rest_ / values_[k], 0.02) : 1;
  }

  VectorXd values_;
  MatrixXd vectors_;
  MatrixXd residuals_;
  VectorXd norms_;
  Index count_;
  /// The residual that rounding alone leaves: errors of epsilon |M| in a sum of n terms grow as the root of
  /// n, and 16 is a margin.
  double rounding_;
  /// A generous estimate of the largest magnitude among the eigenvalues that are not wanted.
  double rest_ = infinity;
};

MatrixXd random_columns(Index rows, Index cols, Random& random) {
  MatrixXd block(rows, cols);
  for (double& value : block.reshaped()) value = random.uniform() - 0.5;
  return block;
}

}  // namespace

Eigenpairs leading(const Eigenpairs& pairs, Index count) {
  return {pairs.values.head(count), pairs.vectors.leftCols(count)};
}

TopEigenpairs block_eigenpairs(const SymmetricOperator& matrix, Index count, const BlockOptions& options) {
  const Index size = matrix.size();
  const Index width = std::min(size, count + n_guards);
  // Long columns get a short basis, so that memory stays a small multiple of the result's. A longer one saves
  // a third of the steps on a flat spectrum, and is taken where its Ritz problem is small beside a product.
  const Index n_blocks = size > 10'000 ? 3 : (size >= 100 * width ? 8 : 5);
  const Index capacity = std::min(size, width * n_blocks);
  const Index kept = width * (n_blocks == 8 ? 3 : 2);
  require_memory(3.0 * static_cast<double>(size * capacity), "the eigenvectors");
  Subspace subspace(matrix, capacity);
  Random random(0);
  MatrixXd first = random_columns(size, width, random);
  const Index guessed = std::min(options.start.cols(), count);
  if (guessed > 0) first.leftCols(guessed) = options.start.leftCols(guessed);
  Index n_columns = subspace.extend(std::move(first));
  while (subspace.size() < width)
    n_columns += subspace.extend(random_columns(size, width - subspace.size(), random));

  for (Index step = 0;; ++step) {
    checkpoint();
    const Eigenpairs ritz = subspace.ritz();
    Approximation current(subspace, ritz, width, count);
    // Guesses may be exact eigenvectors but not the top ones: the guards get time to overtake them.
    const bool is_early = step < 3;
    const std::vector<Index> open = current.open_columns(options.tolerance, is_early);
    const bool converged = open.empty() || (open.front() >= count && !(guessed > 0 && is_early));
    if (!converged && options.has_alternative && step >= 2 && subspace.size() > width) {
      // The residuals fall at about the rate of Chebyshev's polynomials, which the gap after the block sets.
      const double rate = std::acosh((2 * ritz.values[count - 1] / ritz.values[width]) - 1);
      const double affordable = static_cast<double>(options.max_columns) / static_cast<double>(open.size());
      if (current.shortfall(options.tolerance) > rate * affordable) return {current.polished(), false};
    }
    if (!converged && n_columns < options.max_columns) {
      if (subspace.room() < std::ssize(open) && capacity < size) subspace.restart(ritz, kept);
      const Index added = subspace.extend(current.residuals(open));
      n_columns += added;
      if (added > 0) continue;
    }
    return {current.polished(), converged};
  }
}

Eigenpairs top_eigenpairs(In matrix, Index count, BlockOptions options) {
  if (!prefers_full(matrix, count)) {
    // About the cost of a full decomposition. At small orders the Ritz problems cost more than the products.
    options.max_columns = std::min(matrix.size() / (25 * (count + n_guards)), 3 * matrix.rows());
    options.has_alternative = true;
    TopEigenpairs top = block_eigenpairs(DenseOperator(matrix), count, options);
    if (top.converged) return {std::move(top.values), std::move(top.vectors)};
  }
  return by_full_decomposition(matrix, count);
}

TopEigenpairs top_eigenpairs(const SymmetricOperator& matrix, Index count, const BlockOptions& options) {
  const Index size = matrix.size();
  if (!prefers_forming(size, count)) return block_eigenpairs(matrix, count, options);
  require_memory(3.0 * static_cast<double>(size * size), "the eigenvectors");
  const MatrixXd identity = MatrixXd::Identity(size, size);
  MatrixXd formed(size, size);
  matrix.apply(identity, formed);
  return {by_full_decomposition(formed, count), true, true};
}

}  // namespace efakit
