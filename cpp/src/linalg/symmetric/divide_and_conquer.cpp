// Cuppen's (1981) method: T is two tridiagonal halves plus z z', and the halves' eigenvectors make that a
// diagonal matrix plus z z'. The tear and the tests for deflation follow the size of the elements that
// they touch, not the norm of T, so a graded matrix keeps its small eigenvalues.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "linalg/products.hpp"
#include "linalg/symmetric/secular.hpp"
#include "linalg/symmetric/tridiagonal.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

using Indices = std::vector<Index>;
using Values = Eigen::Map<VectorXd>;

// Leaves go to Eigen's QR solver. The size changes the speed alone.
constexpr Index largest_leaf = 12;
// Deflation changes the matrix by no more than a few roundings of the elements that it touches.
constexpr double tolerance = 4 * epsilon;

/// The floor keeps the secular equation clear of underflow. T is scaled to about 1, so it is far below
/// rounding.
double positive_size(double value) { return std::abs(value) + 1e-40; }

/// Ties stay in the order of their positions.
Indices ascending(const Values& values) {
  Indices order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [&](Index a, Index b) { return values[a] < values[b] || (values[a] == values[b] && a < b); });
  return order;
}

/// The rows in which an eigenvector of the halves is not zero.
enum class Rows : unsigned char { upper, both, lower };

/// Turns the eigenpairs of two halves into those of the whole, in no order.
class Merge {
 public:
  Merge(const Values& values, Out vectors, Index half, VectorXd z)
      : values_(values), vectors_(vectors), half_(half), z_(std::move(z)), rows_(z_.size(), Rows::lower) {
    std::fill_n(rows_.begin(), half, Rows::upper);
  }

  /// Only the `wanted` largest eigenvalues are sure to get their vectors.
  void run(Index wanted, MatrixXd& scratch) {
    deflate();
    if (kept_.empty()) return;
    const SecularEquation equation(values_(kept_), z_(kept_));
    const Out old(scratch.data(), z_.size(), std::ssize(kept_), z_.size());
    const Indices places = set_aside(old);
    for (Index i = 0; i < old.cols(); ++i) values_[i] = equation.eigenvalue(i);
    combine(equation, old, places, std::max<Index>(old.cols() - wanted, 0));
  }

 private:
  /// Leaves in `kept_`, by ascending value, the pairs that z z' changes (Dongarra and Sorensen 1987).
  void deflate() {
    kept_.reserve(z_.size());
    for (const Index j : ascending(values_)) {
      if (z_[j] * z_[j] <= tolerance * tolerance * positive_size(values_[j])) continue;
      if (!kept_.empty() && absorb(kept_.back(), j)) kept_.pop_back();
      kept_.push_back(j);
    }
  }

  /// Rotates z_i into z_j, if the two values are so close that the matrix stays diagonal.
  bool absorb(Index i, Index j) {
    const double squared_length = (z_[i] * z_[i]) + (z_[j] * z_[j]);
    const double gap = values_[j] - values_[i];
    const double coupling = gap * z_[i] * z_[j] / squared_length;
    if (coupling * coupling > tolerance * tolerance * positive_size(values_[i]) * positive_size(values_[j])) {
      return false;
    }
    const double length = std::sqrt(squared_length);
    const double cosine = z_[j] / length;
    const double sine = z_[i] / length;
    for (Index row = 0; row < vectors_.rows(); ++row) {
      const double first = vectors_(row, i);
      vectors_(row, i) = (cosine * first) - (sine * vectors_(row, j));
      vectors_(row, j) = (sine * first) + (cosine * vectors_(row, j));
    }
    // Each new value is reached from the nearer old one, and so stays between the two.
    const bool exchanges = std::abs(sine) > std::abs(cosine);
    const double move = gap * std::min(sine * sine, cosine * cosine);
    values_[i] += move;
    values_[j] -= move;
    if (exchanges) std::swap(values_[i], values_[j]);
    z_[j] = length;
    if (rows_[i] != rows_[j]) rows_[j] = Rows::both;
    return true;
  }

  /// Copies the kept vectors to `old`, grouped by their Rows, and returns each column's place in `kept_`.
  /// Then moves the deflated pairs behind the room that the new ones need.
  Indices set_aside(Out old) {
    Indices places;
    places.reserve(kept_.size());
    std::vector<bool> is_kept(z_.size());
    for (const Rows rows : {Rows::upper, Rows::both, Rows::lower}) {
      for (Index place = 0; place < old.cols(); ++place) {
        if (rows_[kept_[place]] != rows) continue;
        old.col(std::ssize(places)) = vectors_.col(kept_[place]);
        places.push_back(place);
        is_kept[kept_[place]] = true;
      }
    }
    Index vacant = old.cols();
    for (Index j = 0; j < old.cols(); ++j) {
      if (is_kept[j]) continue;
      while (!is_kept[vacant]) ++vacant;
      values_[vacant] = values_[j];
      vectors_.col(vacant++) = vectors_.col(j);
    }
    return places;
  }

  /// Multiplies the old vectors by the equation's, from root `first` on, and skips the blocks of zeros.
  void combine(const SecularEquation& equation, const In& old, const Indices& places, Index first) {
    // Four panels of a product at a time, so that the equation's vectors need no square of memory.
    constexpr Index most_columns = 576;
    const auto reaching = [&](Rows other) {
      return std::count_if(kept_.begin(), kept_.end(), [&](Index j) { return rows_[j] != other; });
    };
    const Index n_upper = reaching(Rows::lower);
    const Index n_lower = reaching(Rows::upper);
    const Index rest = old.rows() - half_;
    MatrixXd mixes(old.cols(), std::min(most_columns, old.cols() - first));
    ArrayXd vector(old.cols());
    for (; first < old.cols(); first += most_columns) {
      const Index count = std::min(most_columns, old.cols() - first);
      for (Index c = 0; c < count; ++c) {
        equation.eigenvector(first + c, vector);
        for (Index row = 0; row < old.cols(); ++row) mixes(row, c) = vector[places[row]];
      }
      multiply(old.topLeftCorner(half_, n_upper), mixes.topLeftCorner(n_upper, count),
               vectors_.block(0, first, half_, count));
      multiply(old.bottomRightCorner(rest, n_lower), mixes.bottomLeftCorner(n_lower, count),
               vectors_.block(half_, first, rest, count));
    }
  }

  Values values_;
  Out vectors_;
  Index half_;
  VectorXd z_;
  std::vector<Rows> rows_;
  Indices kept_;
};

void solve_leaf(Values diagonal, const double* couplings, Out vectors) {
  vectors.diagonal() = diagonal;
  for (Index i = 0; i + 1 < diagonal.size(); ++i) vectors(i + 1, i) = couplings[i];
  const Eigenpairs pairs = eigenpairs(vectors);
  diagonal = pairs.values;
  vectors = pairs.vectors;
}

/// Replaces the diagonal by the eigenvalues. `vectors` arrives as zeros.
void solve(Values diagonal, const double* couplings, Out vectors, Index wanted, MatrixXd& scratch) {
  const Index size = diagonal.size();
  if (size <= largest_leaf) return solve_leaf(diagonal, couplings, vectors);
  if (size > 64) checkpoint();
  const Index half = size / 2;
  const Index rest = size - half;
  // z has two elements, whose product is the coupling. The larger diagonal element gives up more.
  const double coupling = couplings[half - 1];
  const double even = positive_size(coupling);
  const double graded = even * std::sqrt(positive_size(diagonal[half - 1]) / positive_size(diagonal[half]));
  const double share = std::clamp(graded, even, std::max(even, std::abs(diagonal[half - 1])));
  const double above = coupling == 0 ? 0 : std::sqrt(share);
  const double below = coupling / std::sqrt(share);
  diagonal[half - 1] -= above * above;
  diagonal[half] -= below * below;
  solve({diagonal.data(), half}, couplings, vectors.topLeftCorner(half, half), half, scratch);
  solve({&diagonal[half], rest}, couplings + half, vectors.bottomRightCorner(rest, rest), rest, scratch);
  VectorXd z = ((above * vectors.row(half - 1)) + (below * vectors.row(half))).transpose();
  Merge(diagonal, vectors, half, std::move(z)).run(wanted, scratch);
}

}  // namespace

Eigenpairs divide_and_conquer(Tridiagonal matrix, Index count) {
  const Index size = matrix.diagonal.size();
  const Values values(matrix.diagonal.data(), size);
  MatrixXd vectors = MatrixXd::Zero(size, size);
  MatrixXd scratch(size, size);
  solve(values, matrix.couplings.data(), vectors, count, scratch);
  const Indices order = ascending(values);
  scratch.resize(size, count);
  Eigenpairs pairs{VectorXd(count), std::move(scratch)};
  for (Index k = 0; k < count; ++k) {
    pairs.values[k] = values[order[size - 1 - k]];
    pairs.vectors.col(k) = vectors.col(order[size - 1 - k]);
  }
  return pairs;
}

}  // namespace efakit
