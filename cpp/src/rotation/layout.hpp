// How loadings lie in vectors of T, float or double. If `Real` is double there is one problem, and each
// vector holds neighbouring rows. If it is Lanes<T> each vector holds one loading of several problems, or of
// several starts. Rows of zeros pad the end. Every pass over loadings is written once for both.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "kernels/blocks.hpp"
#include "linalg/dense.hpp"

namespace efakit::rotation {

/// One start in each lane. Single precision is enough to come near an optimum.
using Scout = Lanes<float>;
/// One item of a batch in each lane.
using Item = Lanes<double>;

/// Views one p x m matrix that all lanes share, or one for each lane of an Item.
class Sources {
 public:
  Sources(const MatrixXd& shared) { each_.fill(&shared); }
  /// Spare lanes repeat the first.
  explicit Sources(std::span<const MatrixXd* const> matrices) : Sources(*matrices[0]) {
    std::ranges::copy(matrices, each_.begin());
  }

  [[nodiscard]] const MatrixXd& operator[](int index) const { return *each_[index]; }
  [[nodiscard]] Index rows() const { return each_[0]->rows(); }
  [[nodiscard]] Index cols() const { return each_[0]->cols(); }

 private:
  std::array<const MatrixXd*, Item::width> each_{};
};

template <class Real, class T>
inline constexpr Index rows_in_vector = is_single_problem<Real> ? Lanes<T>::width : 1;

/// How many vectors hold a column of so many rows.
template <class Real, class T>
Index length_of(Index rows) {
  return (rows + rows_in_vector<Real, T> - 1) / rows_in_vector<Real, T>;
}

/// Each problem's share of a sum over vectors.
template <class Real, class T>
EIGEN_ALWAYS_INLINE Real total_of(Lanes<T> sums) {
  if constexpr (is_single_problem<Real>) {
    return sum(sums);
  } else {
    return sums;
  }
}

/// One problem's vectors as a plain matrix.
template <class T>
Block<T> scalars_of(Block<Lanes<T>> block) {
  return {reinterpret_cast<T*>(block.data), block.rows * Lanes<T>::width, block.cols};
}

/// Fills one problem's `out` with as many rows as it holds.
template <class T>
void lay_across(const In& rows, const Block<Lanes<T>> out, T padding = 0) {
  const Block<T> scalars = scalars_of(out);
  const Index count = std::min(rows.rows(), scalars.rows);
  for (Index j = 0; j < out.cols; ++j) {
    for (Index i = count / Lanes<T>::width; i < out.rows; ++i) out(i, j) = padding;
    const double* const from = rows.data() + (j * rows.outerStride());
    T* const to = &scalars(0, j);
    for (Index i = 0; i < count; ++i) to[i] = static_cast<T>(from[i]);
  }
}

/// Fills `out` with the rows from `first` on.
template <class Real, class T>
void lay_out(const Sources& sources, Index first, const Block<Lanes<T>> out, T padding = 0) {
  const Index count = std::max<Index>(sources.rows() - first, 0);
  if constexpr (is_single_problem<Real>) {
    lay_across(sources[0].bottomRows(count), out, padding);
  } else {
    for (Index j = 0; j < out.cols; ++j) {
      for (Index i = 0; i < out.rows; ++i) {
        out(i, j) = i < count ? static_cast<T>(sources[0](first + i, j)) : padding;
        if constexpr (std::is_same_v<Real, Item>) {
          for (int index = 1; index < Item::width && i < count; ++index)
            set_lane(out(i, j), index, sources[index](first + i, j));
        }
      }
    }
  }
}

template <class Real>
void set_identity(const Block<Real> square) {
  square.fill(0);
  for (Index j = 0; j < square.cols; ++j) square(j, j) = 1;
}

/// Copies the matrix of one lane.
template <class Real>
void read_lane(const Block<Real> block, int index, MatrixXd& out) {
  using namespace lanewise;
  out.resize(block.rows, block.cols);
  for (Index i = 0; i < block.size(); ++i) out.data()[i] = lane(block.data[i], index);
}

}  // namespace efakit::rotation
