// The products and inverses of kernels/blocks.hpp.
#include <algorithm>
#include <limits>
#include <utility>

#include "kernels/blocks.hpp"
#include "kernels/packet.hpp"

namespace efakit {
namespace {

/// An operand's steps to the next row or column of the result, and to the next term of the sum.
struct Strides {
  Index across;
  Index along;
};

struct Layout {
  Strides a;
  Strides b;
  Index depth;
  Index rows;
  Into into;
};

/// `n_tiles` tiles of the result, one under another. Each is summed in registers.
template <int Rows, int Cols, class Element, class Real>
void tiles(const Layout& layout, const Element* a, const Real* b, Real* out, Index n_tiles) {
  const Strides of_a = layout.a;
  const Strides of_b = layout.b;
  const Index depth = layout.depth;
  const Index stride = layout.rows;
  for (Index tile = 0; tile < n_tiles; ++tile, a += Rows * of_a.across, out += Rows) {
    Real sums[Rows * Cols];
    EFAKIT_UNROLL
    for (Real& sum : sums) sum = 0;
    const Element* left = a;
    const Real* right = b;
    for (Index term = 0; term < depth; ++term, left += of_a.along, right += of_b.along) {
      Real factors[Cols];
      EFAKIT_UNROLL
      for (int j = 0; j < Cols; ++j) factors[j] = right[j * of_b.across];
      EFAKIT_UNROLL
      for (int i = 0; i < Rows; ++i) {
        const Real element = left[i * of_a.across];
        EFAKIT_UNROLL
        for (int j = 0; j < Cols; ++j)
          sums[i + (j * Rows)] = mul_add(element, factors[j], sums[i + (j * Rows)]);
      }
    }
    const auto place = [&](int k) -> Real& { return out[(k % Rows) + ((k / Rows) * stride)]; };
    if (layout.into == Into::assign) {
      EFAKIT_UNROLL
      for (int k = 0; k < Rows * Cols; ++k) place(k) = sums[k];
    } else {
      const Real sign = layout.into == Into::add ? 1 : -1;
      EFAKIT_UNROLL
      for (int k = 0; k < Rows * Cols; ++k) place(k) = mul_add(sign, sums[k], place(k));
    }
  }
}

template <int Cols, class Element, class Real>
void panel(const Layout& layout, const Element* a, const Real* b, Real* out) {
  const Index whole = layout.rows / 4;
  const Index left = layout.rows % 4;
  if (whole > 0) tiles<4, Cols>(layout, a, b, out, whole);
  a += 4 * whole * layout.a.across;
  out += 4 * whole;
  if (left == 1) tiles<1, Cols>(layout, a, b, out, 1);
  if (left == 2) tiles<2, Cols>(layout, a, b, out, 1);
  if (left == 3) tiles<3, Cols>(layout, a, b, out, 1);
}

/// Tiles of 4 x 3 and their operands fill the sixteen registers of AVX2.
template <class Element, class Real>
void product(const Layout& layout, const Element* a, const Real* b, Real* out, Index cols) {
  while (cols > 0) {
    const Index count = cols == 4 ? 2 : std::min<Index>(cols, 3);
    if (count == 1) panel<1>(layout, a, b, out);
    if (count == 2) panel<2>(layout, a, b, out);
    if (count == 3) panel<3>(layout, a, b, out);
    b += count * layout.b.across;
    out += count * layout.rows;
    cols -= count;
  }
}

/// The sum of term(i, sum), in four chains so that none waits for the last.
template <class Real, class Term>
EIGEN_ALWAYS_INLINE Real in_four_chains(Index count, const Term& term) {
  Real sums[4] = {0, 0, 0, 0};
  Index i = 0;
  for (; i + 4 <= count; i += 4) {
    EFAKIT_UNROLL
    for (int k = 0; k < 4; ++k) sums[k] = term(i + k, sums[k]);
  }
  for (; i < count; ++i) sums[0] = term(i, sums[0]);
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

/// The sum over the elements of one problem, where term(row, sum) adds those of a row of blocks.hpp.
template <class Term>
EIGEN_ALWAYS_INLINE double over_elements(Index count, const Term& term) {
  using Wide = Lanes<double>;
  Index i = 0;
  FourRows strips = 0;
  if (count >= 4 * Wide::width) {
    i = count / Wide::width * Wide::width;
    strips = FourRows::folded(in_four_chains<Wide>(count / Wide::width, [&](Index k, Wide sum) {
      return term(SeveralRows<Wide>{k * Wide::width}, sum);
    }));
  }
  for (; i + FourRows::width <= count; i += FourRows::width) strips = term(SeveralRows<FourRows>{i}, strips);
  double rest = 0;
  for (; i < count; ++i) rest = term(OneRow<double>{i}, rest);
  return sum(strips) + rest;
}

// Five factors between 1e-7 and 1e7 stay within single precision, and twenty from 1e-15 within double.
constexpr Index factors_for_each_log = 5;

}  // namespace

template <class Element, class T>
void multiply(const Block<Element>& a, const Block<Lanes<T>>& b, const Block<Lanes<T>>& out, Into into) {
  product({{1, a.rows}, {b.rows, 1}, a.cols, out.rows, into}, a.data, b.data, out.data, out.cols);
}

template <class T>
void cross(const Block<Lanes<T>>& a, const Block<Lanes<T>>& b, const Block<Lanes<T>>& out) {
  product({{a.rows, 1}, {b.rows, 1}, a.rows, out.rows, Into::assign}, a.data, b.data, out.data, out.cols);
}

template <class T>
void outer(const Block<Lanes<T>>& a, const Block<Lanes<T>>& b, const Block<Lanes<T>>& out, Into into) {
  product({{1, a.rows}, {1, b.rows}, a.cols, out.rows, into}, a.data, b.data, out.data, out.cols);
}

template <class T>
Lanes<T> dot(const Block<Lanes<T>>& a, const Block<Lanes<T>>& b) {
  return in_four_chains<Lanes<T>>(a.size(),
                                  [&](Index i, Lanes<T> sum) { return mul_add(a.data[i], b.data[i], sum); });
}

template <class T>
Lanes<T> add_multiple(Lanes<T> factor, const Block<Lanes<T>>& from, const Block<Lanes<T>>& to,
                      const Block<Lanes<T>>& next) {
  // A store to a vector may alias anything, so the pointers are copied.
  const auto add = [factor, x = from.data, y = to.data](Index i) {
    return y[i] = mul_add(factor, x[i], y[i]);
  };
  const Lanes<T>* const other = next.data;
  if (other == nullptr) {
    return in_four_chains<Lanes<T>>(to.size(), [&](Index i, Lanes<T> sum) {
      add(i);
      return sum;
    });
  }
  return in_four_chains<Lanes<T>>(to.size(),
                                  [&](Index i, Lanes<T> sum) { return mul_add(add(i), other[i], sum); });
}

double dot(const Block<double>& a, const Block<double>& b) {
  using namespace lanewise;
  return over_elements(a.size(), [a, b](auto row, auto sum) { return mul_add(row(a), row(b), sum); });
}

double add_multiple(double factor, const Block<double>& from, const Block<double>& to,
                    const Block<double>& next) {
  using namespace lanewise;
  const Block<double> other = next.data != nullptr ? next : from;
  return over_elements(to.size(), [factor, from, to, other](auto row, auto sum) {
    const auto moved = mul_add(factor, row(from), row(to));
    row.set(to, 0, moved);
    return mul_add(moved, row(other), sum);
  });
}

/// The sweep operator (Goodnight 1979) on the lower triangle, which leaves minus the inverse.
template <class T>
Lanes<T> invert_definite(const Block<Lanes<T>>& given) {
  using Real = Lanes<T>;
  const Block<Real> square = given;
  const Index order = square.rows;
  Real log_determinant = 0;
  Real product = 1;
  Real least = 1;
  for (Index k = 0; k < order; ++k) {
    const Real pivot = square(k, k);
    const Real reciprocal = 1 / pivot;
    least = min(least, pivot);
    product *= pivot;
    if ((k + 1) % factors_for_each_log == 0 || k + 1 == order)
      log_determinant += log(std::exchange(product, 1));
    // Column k is made whole, and the sweep goes around it.
    for (Index j = 0; j < k; ++j) square(j, k) = square(k, j);
    const Real* column = &square(0, k);
    for (Index j = 0; j < order; ++j) {
      if (j == k) continue;
      const Real share = -column[j] * reciprocal;
      Real* target = &square(0, j);
      for (Index i = j; i < order; ++i) target[i] = mul_add(share, column[i], target[i]);
      if (j < k) target[k] = -share;
    }
    for (Index i = k + 1; i < order; ++i) square(i, k) *= reciprocal;
    square(k, k) = -reciprocal;
  }
  for (Index j = 0; j < order; ++j) {
    for (Index i = j; i < order; ++i) square(j, i) = square(i, j) = -square(i, j);
  }
  return select(least > 0, log_determinant, std::numeric_limits<T>::quiet_NaN());
}

template <class T>
Lanes<T> sum_of_logs(const Block<Lanes<T>>& values) {
  constexpr Index group = (sizeof(T) / sizeof(float)) * (sizeof(T) / sizeof(float)) * factors_for_each_log;
  Lanes<T> total = 0;
  for (Index first = 0; first < values.size(); first += group) {
    Lanes<T> product = 1;
    for (Index i = first; i < std::min(first + group, values.size()); ++i) product *= values.data[i];
    total += log(product);
  }
  return total;
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define EFAKIT_INSTANTIATE(T)                                                                           \
  template void multiply(const Block<T>&, const Block<Lanes<T>>&, const Block<Lanes<T>>&, Into);        \
  template void multiply(const Block<Lanes<T>>&, const Block<Lanes<T>>&, const Block<Lanes<T>>&, Into); \
  template void cross(const Block<Lanes<T>>&, const Block<Lanes<T>>&, const Block<Lanes<T>>&);          \
  template void outer(const Block<Lanes<T>>&, const Block<Lanes<T>>&, const Block<Lanes<T>>&, Into);    \
  template Lanes<T> dot(const Block<Lanes<T>>&, const Block<Lanes<T>>&);                                \
  template Lanes<T> add_multiple(Lanes<T>, const Block<Lanes<T>>&, const Block<Lanes<T>>&,              \
                                 const Block<Lanes<T>>&);                                               \
  template Lanes<T> invert_definite(const Block<Lanes<T>>&);                                            \
  template Lanes<T> sum_of_logs(const Block<Lanes<T>>&);
// NOLINTEND(bugprone-macro-parentheses)
EFAKIT_INSTANTIATE(double)
EFAKIT_INSTANTIATE(float)

}  // namespace efakit
