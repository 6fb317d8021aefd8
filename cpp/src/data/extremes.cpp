#include "data/extremes.hpp"

#include <algorithm>
#include <array>

#include "runtime/parallel.hpp"

namespace efakit {
namespace {

// A column is read as lines of this many values, so that the comparisons of a line are independent.
constexpr Index n_lanes = 16;

// Widens low[k] and high[k] by element k of each line. The comparisons pass over NaN, in the form that
// the processor's vector instructions have.
template <class T>
void widen(const T* values, Index n_lines, Index line_stride, Index length, double* __restrict low,
           double* __restrict high) {
  for (Index first = 0; first < n_lines; first += 4) {
    const auto line = [&](Index i) { return values + (std::min(first + i, n_lines - 1) * line_stride); };
    const std::array lines{line(0), line(1), line(2), line(3)};
    for (Index k = 0; k < length; ++k) {
      double least = low[k];
      double most = high[k];
      for (const T* each : lines) {
        const double value = each[k];
        least = value < least ? value : least;
        most = value > most ? value : most;
      }
      low[k] = least;
      high[k] = most;
    }
  }
}

template <class T>
void widen_by_column(const T* values, Index n_rows, double& low, double& high) {
  Eigen::Array<double, n_lanes, 1> lows = Eigen::Array<double, n_lanes, 1>::Constant(low);
  Eigen::Array<double, n_lanes, 1> highs = Eigen::Array<double, n_lanes, 1>::Constant(high);
  widen(values, n_rows / n_lanes, n_lanes, n_lanes, lows.data(), highs.data());
  widen(values + n_rows - n_lanes, 1, 0, n_lanes, lows.data(), highs.data());
  low = lows.minCoeff();
  high = highs.maxCoeff();
}

}  // namespace

Extremes extremes_of(DataView data) {
  const Index n = data.rows();
  const Index p = data.cols();
  Extremes found{.lowest = ArrayXd::Constant(p, infinity), .highest = ArrayXd::Constant(p, -infinity)};
  double* const low = found.lowest.data();
  double* const high = found.highest.data();
  data.visit([&](const auto* values) {
    if (data.col_stride() == 1) {
      widen(values, n, data.row_stride(), p, low, high);
      return;
    }
    for (Index j = 0; j < p; ++j) {
      if (j % 1024 == 1023) checkpoint();
      const auto* column = values + (j * data.col_stride());
      if (data.row_stride() == 1 && n >= n_lanes) {
        widen_by_column(column, n, low[j], high[j]);
      } else {
        double least = infinity;
        double most = -infinity;
        for (Index i = 0; i < n; ++i) {
          least = std::min<double>(least, column[i * data.row_stride()]);
          most = std::max<double>(most, column[i * data.row_stride()]);
        }
        low[j] = least;
        high[j] = most;
      }
    }
  });
  return found;
}

}  // namespace efakit
