// Thin matrices whose elements are a `Real`: double for one problem, or Lanes for one in each lane. One
// problem is vectorised down its rows, and several across the lanes, by the same source.
#pragma once

#include <cstddef>
#include <limits>
#include <memory>

#include "kernels/lanes.hpp"
#include "kernels/products.hpp"

namespace efakit {

template <class Real>
inline constexpr bool is_single_problem = std::is_same_v<Real, double>;

template <class Real>
inline constexpr double epsilon_of = std::numeric_limits<ScalarOf<Real>>::epsilon();

/// A view of contiguous columns. Like a pointer, it lends no constness to the elements.
template <class T>
struct Block {
  T* data = nullptr;
  Index rows = 0;
  Index cols = 0;

  T& operator()(Index i, Index k = 0) const { return data[i + (k * rows)]; }
  [[nodiscard]] Index size() const { return rows * cols; }
  [[nodiscard]] Block col(Index k) const { return {data + (k * rows), rows, 1}; }
  [[nodiscard]] Block left(Index count) const { return {data, rows, count}; }
  [[nodiscard]] Block flat() const { return {data, size(), 1}; }
  void fill(T value) const { std::fill_n(data, size(), value); }
  void copy(Block from) const { std::copy_n(from.data, size(), data); }
};

template <class Dense>
Block<double> block_of(const Dense& dense) {
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): one view type serves inputs and outputs
  return {const_cast<double*>(dense.data()), dense.rows(), dense.cols()};
}
inline Out map(Block<double> block) { return {block.data, block.rows, block.cols, block.rows}; }

/// Blocks in one allocation, which the next problem uses again. They start unset.
template <class Real>
class Arena {
 public:
  /// `assign` must take() every block. It is called twice, first to measure.
  template <class Assign>
  void lay_out(const Assign& assign) {
    first_ = nullptr;
    used_ = 0;
    assign();
    std::size_t room = (used_ * sizeof(Real)) + line;
    if (room > capacity_) {
      bytes_.reset();
      capacity_ = 0;
      bytes_.reset(new std::byte[room]);  // NOLINT(modernize-make-unique): it would fill them
      capacity_ = room;
      prefer_huge_pages(bytes_.get(), room);
    }
    void* start = bytes_.get();
    first_ = static_cast<Real*>(std::align(line, room - line, start, room));
    used_ = 0;
    assign();
  }

  Block<Real> take(Index rows, Index cols = 1) {
    constexpr std::size_t step = line / sizeof(Real);
    Real* data = first_ != nullptr ? first_ + used_ : nullptr;
    used_ += (static_cast<std::size_t>(rows * cols) + step - 1) / step * step;
    return {data, rows, cols};
  }

 private:
  static constexpr std::size_t line = 64;
  std::unique_ptr<std::byte[]> bytes_;
  std::size_t capacity_ = 0;
  std::size_t used_ = 0;
  Real* first_ = nullptr;
};

// Row-wise formulas. The body of for_each_row gets `row`, reads with row(block, k), writes with row.set, and
// accumulates in row.of(totals).

/// Running sums, or maxima of numbers that are not negative.
template <class Real>
struct Totals {
  Real each = 0;
  [[nodiscard]] Real total() const { return each; }
  [[nodiscard]] Real maximum() const { return each; }
};

using FourRows = Lanes<double, 4>;

template <>
struct Totals<double> {
  FourRows strips = 0;
  double each = 0;
  [[nodiscard]] double total() const { return sum(strips) + each; }
  [[nodiscard]] double maximum() const { return std::max(largest(strips), each); }
};

/// One row. An element that the lanes share is spread over them.
template <class Real>
struct OneRow {
  using Value = Real;
  Index index;
  template <class T>
  EIGEN_ALWAYS_INLINE Real operator()(const Block<T>& block, Index k = 0) const {
    return block(index, k);
  }
  EIGEN_ALWAYS_INLINE void set(const Block<Real>& block, Index k, Real value) const {
    block(index, k) = value;
  }
  EIGEN_ALWAYS_INLINE Real& of(Totals<Real>& totals) const { return totals.each; }
};

/// Neighbouring rows of one problem.
template <class Rows>
struct SeveralRows {
  using Value = Rows;
  Index index;
  EIGEN_ALWAYS_INLINE Rows operator()(const Block<double>& block, Index k = 0) const {
    return Rows::load(&block(index, k));
  }
  EIGEN_ALWAYS_INLINE void set(const Block<double>& block, Index k, Rows value) const {
    value.store(&block(index, k));
  }
  EIGEN_ALWAYS_INLINE static FourRows& of(Totals<double>& totals) { return totals.strips; }
};

/// Blocks that are local variables stay in registers.
template <class Real, class Body>
EIGEN_ALWAYS_INLINE void for_each_row(Index rows, const Body& body) {
  Index i = 0;
  if constexpr (is_single_problem<Real>) {
    for (; i + FourRows::width <= rows; i += FourRows::width) body(SeveralRows<FourRows>{i});
  }
  for (; i < rows; ++i) body(OneRow<Real>{i});
}

/// Copies in the lanes of the mask alone.
template <class Real>
void copy_where(MaskOf<Real> mask, const Block<Real> from, const Block<Real> to) {
  using namespace lanewise;
  if (!any(mask)) return;
  for (Index i = 0; i < to.size(); ++i) to.data[i] = select(mask, from.data[i], to.data[i]);
}

// Products, as in products.hpp. Those of lanes are in lane_*.cpp, where A may be shared by the lanes. They
// take references: the copy of a Block that was just made waits until all earlier work has ended.

inline void multiply(Block<double> a, Block<double> b, Block<double> out, Into into = Into::assign) {
  multiply(map(a), map(b), map(out), into);
}
inline void cross(Block<double> a, Block<double> b, Block<double> out) { cross(map(a), map(b), map(out)); }
inline void outer(Block<double> a, Block<double> b, Block<double> out, Into into = Into::assign) {
  outer(map(a), map(b), map(out), into);
}

template <class Element, class T>
void multiply(const Block<Element>& a, const Block<Lanes<T>>& b, const Block<Lanes<T>>& out,
              Into into = Into::assign);
template <class T>
void cross(const Block<Lanes<T>>& a, const Block<Lanes<T>>& b, const Block<Lanes<T>>& out);
template <class T>
void outer(const Block<Lanes<T>>& a, const Block<Lanes<T>>& b, const Block<Lanes<T>>& out,
           Into into = Into::assign);

/// The sum of the products of the elements.
double dot(const Block<double>& a, const Block<double>& b);
template <class T>
Lanes<T> dot(const Block<Lanes<T>>& a, const Block<Lanes<T>>& b);

/// to += factor from. Returns dot(to, next), if there is a `next`.
double add_multiple(double factor, const Block<double>& from, const Block<double>& to,
                    const Block<double>& next = {});
template <class T>
Lanes<T> add_multiple(Lanes<T> factor, const Block<Lanes<T>>& from, const Block<Lanes<T>>& to,
                      const Block<Lanes<T>>& next = {});

/// As in linalg/cholesky.hpp.
template <class T>
Lanes<T> invert_definite(const Block<Lanes<T>>& given);
template <class T>
Lanes<T> sum_of_logs(const Block<Lanes<T>>& values);

[[nodiscard]] MaskOf<Lanes<double>> cholesky(Block<Lanes<double>> square);
void invert_lower(Block<Lanes<double>> lower);

/// Leaves a symmetric matrix's eigenvalues on its diagonal, in no order, and its eigenvectors in `axes`.
void diagonalize(Block<Lanes<double>> square, Block<Lanes<double>> axes);

/// Fills each lane from its own array.
void interleave(const double* const* sources, Block<Lanes<double>> block);

}  // namespace efakit
