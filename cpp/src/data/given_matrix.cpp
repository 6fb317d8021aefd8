#include "data/given_matrix.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "data/refusals.hpp"
#include "efakit/errors.hpp"
#include "runtime/checks.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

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
            "The matrix gives {columns} a correlation of " + text(a / unit) + ", which is beyond 1 in size.",
            {j, i});
      }
    }
  }
  throw InputError(Kind::scale,
                   "The values of the matrix are too large or too small to compute with. Rescale them.");
}

}  // namespace

Matrix read_matrix(DataView matrix, Vector& std_dev) {
  const Index p = matrix.rows();
  if (p == 0 || matrix.cols() != p) {
    throw InputError("A correlation or covariance matrix must be square and not empty, and this one is " +
                     std::to_string(p) + " x " + std::to_string(matrix.cols()) +
                     ". Pass rows of observations to Sample(data).");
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

bool resembles_matrix(DataView data) {
  const Index p = data.rows();
  if (p != data.cols() || p < 2) return false;
  const Filled filled = filled_part(data);
  const Halves halves = halves_of(data, filled);
  for (Index j = 0; j < p; ++j) {
    if (!(data(j, j) > 0) || (filled != Filled::both && std::abs(data(j, j) - 1) > tolerance)) return false;
    for (Index i = j + 1; i < p; ++i) {
      const double unit = std::sqrt(data(i, i)) * std::sqrt(data(j, j));
      const double value = halves.first(i, j);
      if (!(std::abs(value - halves.second(i, j)) <= tolerance * unit)) return false;
      if (!(std::abs(value) <= (1 + tolerance) * unit)) return false;
    }
  }
  return true;
}

}  // namespace efakit
