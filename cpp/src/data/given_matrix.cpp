#include "data/given_matrix.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "data/refusals.hpp"
#include "efakit/errors.hpp"
#include "runtime/checks.hpp"
#include "runtime/message.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

constexpr Message like_reliabilities{
    "reliabilities_on_diagonal", Kind::data,
    "The diagonal runs from {lowest} to {highest}, as reliabilities do, but was read as variances, which "
    "enlarges every correlation. If the other values are correlations, put ones on the diagonal, or add it "
    "if the table has none.",
    "对角线的取值在 {lowest} 至 {highest} "
    "之间，像是信度系数，但已按方差读入，各相关系数因此偏大。若其余数值是相关系数，请将对角线改为 "
    "1；若表中没有对角线，请补上。"};

// A scale with less is seldom published.
constexpr double lowest_reliability = 0.35;
// A published table may have so many rows or columns of means, deviations and the like.
constexpr Index most_extra_lines = 5;
// The halves of a published matrix may differ in their second decimal.
constexpr double misprint = 0.02;

// On the scale of correlations. It admits the rounding of matrices computed in single precision.
constexpr double tolerance = 2e-6;
constexpr Index tile = 64;

enum class Filled : unsigned char { both, lower, upper };

bool is_blank_above_diagonal(DataView matrix) {
  for (Index j = 1; j < matrix.cols(); ++j) {
    for (Index i = 0; i < j; ++i) {
      if (std::abs(matrix(i, j)) > 0) return false;
    }
  }
  return true;
}

Filled filled_part(DataView matrix) {
  const bool lower_alone = is_blank_above_diagonal(matrix);
  const bool upper_alone = is_blank_above_diagonal(matrix.transposed());
  if (lower_alone && upper_alone && matrix.rows() > 1) {
    return std::isnan(matrix(1, 0)) ? Filled::upper : Filled::lower;
  }
  if (lower_alone) return Filled::lower;
  return upper_alone ? Filled::upper : Filled::both;
}

// Two views whose lower triangles should agree.
struct Halves {
  DataView first;
  DataView second;
};

Halves halves_of(DataView matrix, Filled filled) {
  return {.first = filled == Filled::upper ? matrix.transposed() : matrix,
          .second = filled == Filled::lower ? matrix : matrix.transposed()};
}

Vector read_diagonal(DataView matrix) {
  const Index p = matrix.rows();
  Vector std_dev(static_cast<std::size_t>(p), 1.0);
  const auto unusable = columns_where(p, [&](Index j) {
    const double variance = matrix(j, j);
    if (variance != 1) std_dev.data()[j] = std::sqrt(variance);
    return !(variance > 0) || std::isinf(variance);
  });
  if (unusable.empty()) return std_dev;
  if (std::ssize(columns_where(p, [&](Index j) { return std::isnan(matrix(j, j)); })) == p) {
    return Vector(static_cast<std::size_t>(p), 1.0);
  }
  throw InputError("The diagonal of the matrix must be positive and finite, and is not in {columns}.",
                   unusable);
}

// Writes the mean of the two halves to both triangles of one tile. False if some pair is at fault.
template <class T>
bool fill_tile(const T* values, const Halves& halves, const double* scale, Index top, Index left,
               Matrix& corr) {
  const Index p = corr.rows();
  const Index down = halves.first.row_stride();
  const Index across = halves.second.row_stride();
  double* const out = corr.data();
  bool valid = true;
  for (Index j = left; j < std::min(left + tile, p); ++j) {
    const T* first = values + (j * halves.first.col_stride());
    const T* second = values + (j * halves.second.col_stride());
    const double half = scale[j] / 2;
    for (Index i = std::max(top, j + 1); i < std::min(top + tile, p); ++i) {
      const double a = first[i * down] * half;
      const double b = second[i * across] * half;
      double r = (a + b) * scale[i];
      const bool symmetric = std::abs(a - b) * scale[i] <= tolerance / 2;
      if (!symmetric || std::abs(r) > 1) [[unlikely]] {
        valid = valid && symmetric && std::abs(r) <= 1 + tolerance;
        r = std::copysign(1.0, r);
      }
      out[i + (j * p)] = out[j + (i * p)] = r;
    }
  }
  return valid;
}

[[noreturn]] void refuse_pair(const Halves& halves, const Vector& std_dev) {
  for (Index j = 0; j < halves.first.cols(); ++j) {
    for (Index i = j + 1; i < halves.first.rows(); ++i) {
      const double a = halves.first(i, j);
      const double b = halves.second(i, j);
      const double unit = std_dev.data()[i] * std_dev.data()[j];
      if (!std::isfinite(a) || !std::isfinite(b)) {
        throw InputError("The matrix has a missing or infinite value for {columns}.", {j, i});
      }
      if (std::abs(a - b) / unit > tolerance * 0.99) {
        throw InputError(
            "The matrix is not symmetric: it has both " + text(a) + " and " + text(b) + " for {columns}.",
            {j, i});
      }
      if (std::abs(a) / unit > 1 + (tolerance / 2)) {
        throw InputError(
            "The matrix gives {columns} a correlation of " + text(a / unit) + ", which is beyond 1 in size." +
                (unit == 1
                     ? ""
                     : " Its diagonal was read as variances: a table of correlations needs ones there."),
            {j, i});
      }
    }
  }
  throw InputError(Kind::scale,
                   "The values of the matrix are too large or too small to compute with. Rescale them.");
}

bool is_exact_matrix(DataView data) {
  const Index p = data.rows();
  for (Index j = 0; j < p; ++j) {
    for (Index i = j; i < p; ++i) {
      const double unit = std::sqrt(data(i, i)) * std::sqrt(data(j, j));
      if (!(unit > 0 && std::abs(data(i, j) - data(j, i)) <= tolerance * unit)) return false;
      if (!(std::abs(data(i, j)) <= (1 + tolerance) * unit)) return false;
    }
  }
  return true;
}

// Observations are all but never bounded by their diagonal and also have ones there, an empty triangle or two
// triangles that agree. Sparse counts can be, so most of the values must have fractions.
bool is_near_matrix(DataView square) {
  const Index p = square.rows();
  const auto root = [&](Index j) { return square(j, j) > 1 ? std::sqrt(square(j, j)) : 1.0; };
  Index n_fractions = 0;
  Index n_agreeing = 0;
  Index n_ones = 0;
  for (Index j = 0; j < p; ++j) {
    n_ones += std::abs(square(j, j) - 1) <= tolerance || std::isnan(square(j, j)) ? 1 : 0;
    for (Index i = 0; i < j; ++i) {
      const double size = std::fmax(std::abs(square(i, j)), std::abs(square(j, i)));
      if (size > (1 + misprint) * root(i) * root(j)) return false;
      if (!(size > std::floor(size))) continue;
      ++n_fractions;
      const double unit = std::sqrt(square(i, i)) * std::sqrt(square(j, j));
      n_agreeing += size < unit && std::abs(square(i, j) - square(j, i)) <= misprint * unit ? 1 : 0;
    }
  }
  const Index n_pairs = p * (p - 1) / 2;
  if (2 * n_fractions <= n_pairs) return false;
  return n_ones == p || (p > 3 && (filled_part(square) != Filled::both || 5 * n_agreeing >= 4 * n_pairs));
}

}  // namespace

Matrix read_matrix(DataView matrix, Vector& std_dev) {
  const Index p = matrix.rows();
  if (p == 0 || matrix.cols() != p) {
    throw InputError("A correlation or covariance matrix must be square and not empty, and this one is " +
                     std::to_string(p) + " x " + std::to_string(matrix.cols()) +
                     ". Leave out any means and deviations, or pass rows of observations to Sample(data).");
  }
  require_memory(static_cast<double>(p) * static_cast<double>(p), "a copy of the matrix");
  std_dev = read_diagonal(matrix);
  Vector scale(std_dev.size());
  std::ranges::transform(std_dev, scale.begin(), [](double value) { return 1 / value; });
  const Halves halves = halves_of(matrix, filled_part(matrix));
  Matrix corr(p, p);
  for (Index left = 0; left < p; left += tile) {
    if (left > 0) checkpoint();
    for (Index top = left; top < p; top += tile) {
      const bool valid = matrix.visit(
          [&](const auto* values) { return fill_tile(values, halves, scale.data(), top, left, corr); });
      if (!valid) refuse_pair(halves, std_dev);
    }
  }
  for (Index j = 0; j < p; ++j) corr(j, j) = 1;
  return corr;
}

Findings diagonal_findings(DataView matrix) {
  double lowest = 1;
  double highest = 0;
  bool is_typed = true;
  for (Index j = 0; j < matrix.rows(); ++j) {
    const double value = matrix(j, j);
    if (!(value >= lowest_reliability && value <= 1)) return {};
    lowest = std::min(lowest, value);
    highest = std::max(highest, value);
    is_typed = is_typed && std::abs(std::remainder(value, 0.001)) < tolerance / 10;
  }
  // Computed variances have more than three decimals, and come in a whole matrix.
  if (lowest > 1 - tolerance || (!is_typed && filled_part(matrix) == Filled::both)) return {};
  return {like_reliabilities({{"lowest", lowest}, {"highest", highest}})};
}

bool resembles_matrix(DataView data) {
  const Index longer = std::max(data.rows(), data.cols());
  if (data.rows() == data.cols() && longer > 1 && is_exact_matrix(data)) return true;
  if (longer - std::min(data.rows(), data.cols()) > most_extra_lines) return false;
  // The matrix starts in the first row or the first column, and may lack its empty last line.
  for (Index shift = -most_extra_lines; shift <= most_extra_lines; ++shift) {
    const Index top = std::max<Index>(-shift, 0);
    const Index left = std::max<Index>(shift, 0);
    const Index size = std::min(data.rows() - top, data.cols() - left);
    const bool is_most_of_table =
        size >= (longer == 2 ? 2 : 3) && 2 * size >= longer && std::min(data.rows(), data.cols()) - size <= 1;
    if (is_most_of_table && is_near_matrix(data.block(top, left, size, size))) return true;
  }
  return false;
}

}  // namespace efakit
