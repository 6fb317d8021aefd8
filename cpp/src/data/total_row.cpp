#include "data/total_row.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/message.hpp"

namespace efakit {
namespace {

constexpr Message totals{
    "total_row", Kind::data,
    "Row {row} holds the sums of the other rows, as a totals row does. It outweighs them all in the "
    "correlations: unless it is an observation, drop it.",
    "行 {row} 的取值是其余各行之和，像是合计行。它会主导相关系数：若它不是个案，请将其去掉。"};

// A totals row may have a row of means, or the like, beside it.
constexpr Index n_end_rows = 3;
// Of a wider table, so many evenly spaced columns are read.
constexpr Index most_columns = 64;
// A sum of parts with shares s has z^2 / n = 1 / (1 + sum s^2), which is 2/3 for two equal parts.
constexpr double least_share_of_variance = 0.6;
// A sum differs from its parts by their rounding. A national figure may differ from its provinces' by more.
constexpr double rounding = 0.005;
constexpr double discrepancy = 0.1;

bool is_total(const MeasuredRows& measured, Index row) {
  const DataView data = measured.data;
  const Index step = ((data.cols() - 1) / most_columns) + 1;
  const Index n_columns = data.cols() / step;
  const double least_z = std::sqrt(least_share_of_variance * static_cast<double>(measured.rows.count - 1));
  const auto stands_out = [&](Index j) {
    return std::abs(data(row, j) - measured.mean.data()[j]) > least_z * measured.std_dev.data()[j];
  };
  // The other columns may hold rates or means.
  const Index fewest = std::max<Index>(2, n_columns / 5);
  Index n_outlying = 0;
  for (Index j = 0; j < data.cols(); j += step) n_outlying += stands_out(j) ? 1 : 0;
  if (n_outlying < fewest) return false;
  Index n_exact = 0;
  Index n_near = 0;
  for (Index j = 0; j < data.cols(); j += step) {
    if (!stands_out(j)) continue;
    double sum = 0;
    for (Index i = 0; i < data.rows(); ++i) sum += i == row || std::isnan(data(i, j)) ? 0 : data(i, j);
    const double error = std::abs((sum / data(row, j)) - 1);
    n_exact += error < rounding ? 1 : 0;
    n_near += error < discrepancy ? 1 : 0;
  }
  // With few rows, chance brings many a large value near the sum of the others.
  return n_exact >= fewest || (data.rows() >= 10 && n_near >= std::max<Index>(3, n_columns / 2));
}

}  // namespace

Findings total_findings(const MeasuredRows& measured) {
  const Index n = measured.rows.count;
  for (Index k = 0; k < std::min(2 * n_end_rows, n) && n > 3; ++k) {
    const Index row = measured.rows.position(k % 2 == 0 ? n - 1 - (k / 2) : k / 2);
    if (is_total(measured, row)) return {totals({{"row", row}})};
  }
  return {};
}

}  // namespace efakit
