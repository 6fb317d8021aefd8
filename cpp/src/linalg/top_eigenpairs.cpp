#include "linalg/top_eigenpairs.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/checks.hpp"
#include "runtime/parallel.hpp"
#include "runtime/random.hpp"

namespace efakit {
namespace {

constexpr Index n_guards = 2;

bool prefers_full(Index size, Index count) { return size < 24 + (8 * count); }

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
    auto [lengths, mixes] = eigenpairs(cross(directions, directions));
    const Index rank = (lengths.array() > 1e-13).count();
    for (Index k = 0; k < rank; ++k) mixes.col(k) /= std::sqrt(lengths[k]);
    return multiply(directions, mixes.leftCols(rank));
  }

  const SymmetricOperator& matrix_;
  MatrixXd basis_;
  MatrixXd image_;
  MatrixXd projected_;
  Index size_ = 0;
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
  // Long columns get a short basis, so that memory stays a small multiple of the result's.
  const Index capacity = std::min(size, width * (size > 10'000 ? 3 : 5));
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
    const MatrixXd vectors = multiply(subspace.basis(), ritz.vectors.leftCols(width));
    MatrixXd residuals = multiply(subspace.image(), ritz.vectors.leftCols(width));
    const double rounding =
        16 * epsilon * std::sqrt(static_cast<double>(size)) * ritz.values.cwiseAbs().maxCoeff();
    bool converged = true;
    Index n_open = 0;
    for (Index k = 0; k < width; ++k) {
      residuals.col(n_open) = residuals.col(k) - ritz.values[k] * vectors.col(k);
      const double residual = residuals.col(n_open).norm();
      if (residual <= std::max(options.tolerance * std::abs(ritz.values[k]), rounding)) continue;
      ++n_open;
      // Guesses may be exact eigenvectors but not the top ones: the guards get time to overtake them.
      if (k < count || (guessed > 0 && step < 3)) converged = false;
    }
    if (!converged && n_columns < options.max_columns) {
      if (subspace.room() < n_open && capacity < size) subspace.restart(ritz, 2 * width);
      const Index added = subspace.extend(residuals.leftCols(n_open));
      n_columns += added;
      if (added > 0) continue;
    }
    return {{ritz.values.head(count), vectors.leftCols(count)}, converged};
  }
}

Eigenpairs top_eigenpairs(In matrix, Index count, BlockOptions options) {
  if (!prefers_full(matrix.rows(), count)) {
    options.max_columns = 3 * matrix.rows();  // about the cost of a full decomposition
    TopEigenpairs top = block_eigenpairs(DenseOperator(matrix), count, options);
    if (top.converged) return {std::move(top.values), std::move(top.vectors)};
  }
  return leading(eigenpairs(matrix), count);
}

TopEigenpairs top_eigenpairs(const SymmetricOperator& matrix, Index count, const BlockOptions& options) {
  const Index size = matrix.size();
  if (!prefers_full(size, count)) return block_eigenpairs(matrix, count, options);
  require_memory(3.0 * static_cast<double>(size * size), "the eigenvectors");
  const MatrixXd identity = MatrixXd::Identity(size, size);
  MatrixXd formed(size, size);
  matrix.apply(identity, formed);
  return {leading(eigenpairs(formed), count), true, true};
}

}  // namespace efakit
