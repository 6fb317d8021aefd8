// Block Lanczos with full reorthogonalisation and thick restarts (Wu and Simon 2000). For as many multiplied
// columns, a narrow block gives a polynomial of higher degree, which is what a flat spectrum needs.
#include "linalg/narrow_lanczos.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "runtime/checks.hpp"
#include "runtime/parallel.hpp"
#include "runtime/random.hpp"

namespace efakit {
namespace {

// One cache line of doubles.
constexpr Index narrow = 8;
// Far more than any spectrum needs. The wide solver takes over from there.
constexpr Index most_narrow_steps = 5000;

/// Makes the columns orthonormal, and returns S with old = new S. Empty if some direction is under
/// `shortest`, or under 1e-6 of the longest, where the Gram matrix has lost all but four of its digits.
std::optional<MatrixXd> orthonormalize(Out block, double shortest) {
  MatrixXd factor = MatrixXd::Identity(block.cols(), block.cols());
  for (int pass = 0; pass < 2; ++pass) {
    const auto [squares, axes] = eigenpairs(cross(block, block));
    if (!(squares.minCoeff() > std::max(1e-12 * squares[0], pass == 0 ? shortest * shortest : 0))) return {};
    const VectorXd lengths = squares.cwiseSqrt();
    block = multiply(block, (axes * lengths.cwiseInverse().asDiagonal()).eval());
    factor = cross((axes * lengths.asDiagonal()).eval(), factor);
  }
  return factor;
}

class NarrowBasis {
 public:
  NarrowBasis(const SymmetricOperator& matrix, Index capacity)
      : matrix_(matrix), basis_(matrix.size(), capacity + narrow), projected_(capacity, capacity) {
    Random random(0);
    for (double& value : basis_.leftCols(narrow).reshaped()) value = random.uniform() - 0.5;
    static_cast<void>(orthonormalize(basis_.leftCols(narrow), 0));
  }

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] bool is_full() const { return size_ + narrow > projected_.rows(); }
  [[nodiscard]] Eigenpairs ritz() const { return eigenpairs(projected_.topLeftCorner(size_, size_)); }
  [[nodiscard]] MatrixXd vectors(const Eigenpairs& ritz, Index count) const {
    return multiply(basis_.leftCols(size_), ritz.vectors.leftCols(count));
  }
  /// The norms of the first residuals, which all lie in the next block.
  [[nodiscard]] VectorXd residuals(const Eigenpairs& ritz, Index count) const {
    return multiply(coupling_, ritz.vectors.bottomLeftCorner(narrow, count)).colwise().norm();
  }

  /// Takes the next block in, and finds the one after. False if the Krylov space has no full block left.
  bool extend() {
    const Index newest = size_;
    size_ += narrow;
    const Out next = basis_.middleCols(size_, narrow);
    matrix_.apply(basis_.middleCols(newest, narrow), next);
    const double length = next.norm();
    auto row = projected_.block(newest, 0, narrow, size_);
    row.setZero();
    // The first pass takes out the recurrence's terms, and the second what rounding left.
    for (const Index first : {std::exchange(first_coupled_, newest), Index{0}}) {
      const In part = basis_.middleCols(first, size_ - first);
      const MatrixXd along = cross(part, next);
      multiply(part, along, next, Into::subtract);
      row.rightCols(part.cols()) += along.transpose();
    }
    // What is left has errors of epsilon times what was taken out, so 1e-10 leaves it a direction.
    std::optional<MatrixXd> factor = orthonormalize(next, 1e-10 * length);
    if (factor) coupling_ = std::move(*factor);
    return factor.has_value();
  }

  void restart(const Eigenpairs& ritz, Index kept) {
    basis_.leftCols(kept) = vectors(ritz, kept);
    basis_.middleCols(kept, narrow) = basis_.middleCols(size_, narrow);
    projected_.topLeftCorner(kept, kept) = ritz.values.head(kept).asDiagonal();
    size_ = kept;
    first_coupled_ = 0;
  }

 private:
  const SymmetricOperator& matrix_;
  /// V, and after it the next block Q, with M V = V projected + Q [0 coupling].
  MatrixXd basis_;
  MatrixXd projected_;
  MatrixXd coupling_;
  Index size_ = 0;
  /// The image of the next block has no part along the columns before this one.
  Index first_coupled_ = 0;
};

/// A block finds no more copies of an eigenvalue than it has columns, and indicator variables give many.
bool may_lack_copies(const VectorXd& values, Index count, double tolerance) {
  for (Index k = 0; k + narrow < count; ++k) {
    if (values[k] - values[k + narrow - 1] <= 2 * tolerance * values[k]) return true;
  }
  return false;
}

}  // namespace

Eigenpairs narrow_lanczos(const SymmetricOperator& matrix, Index count, double tolerance, Index most_values) {
  const Index order = matrix.size();
  // A longer basis than this saves few steps, and each costs more.
  const Index ample = (8 * count) + (16 * narrow);
  const Index capacity = std::min(std::clamp(most_values / order, 3 * (count + narrow), ample), order / 2);
  require_memory(1.5 * static_cast<double>(order) * static_cast<double>(capacity), "the eigenvectors");
  std::optional<NarrowBasis> basis(std::in_place, matrix, capacity);
  Index next_check = count + narrow;
  for (Index step = 1;; ++step) {
    checkpoint();
    const bool goes_on = basis->extend() && step < most_narrow_steps;
    if (goes_on && basis->size() < next_check && !basis->is_full()) continue;
    const Eigenpairs ritz = basis->ritz();
    // The floor is that of block_eigenpairs.
    const double rounding = 16 * epsilon * std::sqrt(static_cast<double>(order)) * ritz.values[0];
    const double shortfall = goes_on ? (basis->residuals(ritz, count).array() /
                                        (tolerance * ritz.values.head(count).array()).max(rounding))
                                           .maxCoeff()
                                     : 0;
    if (shortfall <= 1) {
      if (goes_on && !may_lack_copies(ritz.values, count, std::min(tolerance, 1e-6)))
        return {ritz.values.head(count), basis->vectors(ritz, count)};
      basis.reset();
      TopEigenpairs top = block_eigenpairs(matrix, count, {.tolerance = tolerance, .start = {}});
      return {std::move(top.values), std::move(top.vectors)};
    }
    if (basis->is_full()) basis->restart(ritz, count + ((capacity - count) / 4));
    // A check costs a decomposition, and a step seldom gains more than a factor of ten.
    next_check = basis->size() + (narrow * static_cast<Index>(1 + std::min(std::log10(shortfall), 10.0)));
  }
}

}  // namespace efakit
