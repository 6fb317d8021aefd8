#include "scoring/row_scorer.hpp"

#include <algorithm>
#include <array>
#include <type_traits>
#include <utility>

#include "kernels/centred_product.hpp"

namespace efakit {
namespace {

// A tile takes 16 kB of the stack.
constexpr Index packed_rows = 16;
constexpr Index packed_cols = 128;
constexpr Index fewest_rows_by_columns = 8;

}  // namespace

RowScorer::RowScorer(Standardizer by, const MatrixXd& weights)
    : by_(std::move(by)),
      weights_(weights),
      scaled_(MatrixXd::Zero(whole_packets(weights.rows()), weights.cols())) {
  scaled_.topRows(weights.rows()) = weights.array().colwise() * by_.scale().array();
}

void RowScorer::apply(const DataView& rows, double* out) const {
  const double* const doubles = rows.visit([](const auto* values) -> const double* {
    if constexpr (std::is_same_v<decltype(values), const double*>) return values;
    return nullptr;
  });
  if (doubles == nullptr || by_.recodes()) return apply_packed(rows, out);
  CentredProduct product{doubles,        rows.row_stride(), rows.rows(),
                         rows.cols(),    scaled_.cols(),    by_.centre().data(),
                         scaled_.data(), scaled_.rows(),    out};
  if (rows.col_stride() == 1) return multiply_by_rows(product);
  if (rows.row_stride() != 1 || rows.rows() < fewest_rows_by_columns) return apply_packed(rows, out);
  product.stride = rows.col_stride();
  multiply_by_columns(product);
}

void RowScorer::apply_packed(const DataView& rows, double* out) const {
  alignas(64) static constexpr std::array<double, packed_cols> zeros{};
  alignas(64) std::array<double, packed_rows * packed_cols> buffer;
  const Index m = scaled_.cols();
  for (Index top = 0; top < rows.rows(); top += packed_rows) {
    const Index n = std::min(packed_rows, rows.rows() - top);
    for (Index first = 0; first < rows.cols(); first += packed_cols) {
      const Index p = std::min(packed_cols, rows.cols() - first);
      by_.pack_transposed(rows.block(top, first, n, p), first, Out(buffer.data(), p, n, packed_cols));
      multiply_by_rows({buffer.data(), packed_cols, n, p, m, zeros.data(), weights_.data() + first,
                        weights_.rows(), out + (top * m)},
                       first == 0 ? Into::assign : Into::add);
    }
  }
}

}  // namespace efakit
