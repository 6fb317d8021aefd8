#include "sample/standardized.hpp"

#include <algorithm>
#include <string>

#include "linalg/products.hpp"
#include "runtime/checks.hpp"
#include "sample/scaled.hpp"
#include "sample/segments.hpp"

namespace efakit {
namespace {

constexpr double flops_per_read = 20;
// A packed tile stays in the second-level cache.
constexpr Index tile_values = 1 << 15;

// A block of Z, packed in the order in which the data lie in memory.
class Tile {
 public:
  Tile(const ScaledData& z, Index most_rows, Index most_cols)
      : z_(z),
        transposed_(is_row_major(z.data)),
        buffer_(padded(transposed_ ? most_cols : most_rows), transposed_ ? most_rows : most_cols) {}

  void load(Span rows, Span cols) {
    checkpoint();
    length_ = transposed_ ? cols.size : rows.size;
    n_lines_ = transposed_ ? rows.size : cols.size;
    transposed_ ? z_.pack_transposed(rows, cols, buffer_) : z_.pack(rows, cols, buffer_);
  }
  /// out += Z block
  void add_product(In block, Out out) const {
    transposed_ ? cross(values(), block, out, Into::add) : multiply(values(), block, out, Into::add);
  }
  /// out += Z' block
  void add_cross(In block, Out out) const {
    transposed_ ? multiply(values(), block, out, Into::add) : cross(values(), block, out, Into::add);
  }
  /// out += Z Z', in the lower triangle
  void add_row_gram(Out out) const {
    transposed_ ? cross_lower(values(), out, Into::add) : outer_lower(values(), out, Into::add);
  }

 private:
  // An odd number of cache lines, so that the lines of the tile do not compete for one cache set.
  static Index padded(Index length) { return ((length + 7) / 8 | 1) * 8; }
  [[nodiscard]] In values() const { return buffer_.topLeftCorner(length_, n_lines_); }

  const ScaledData& z_;
  bool transposed_;
  MatrixXd buffer_;
  Index length_ = 0;
  Index n_lines_ = 0;
};

double product_flops(const ScaledData& z, Index k) {
  return static_cast<double>(z.n_rows()) * static_cast<double>(z.n_cols()) *
         (flops_per_read + (2 * static_cast<double>(k)));
}

// Calls use(tile, rows, cols) for tiles that cover some columns of Z.
template <class Use>
void for_each_tile(const ScaledData& z, Span columns, const Use& use) {
  const Index most_rows = std::min<Index>(z.n_rows(), is_row_major(z.data) ? 48 : 512);
  const Index most_cols = std::min(columns.size, tile_values / most_rows);
  Tile tile(z, most_rows, most_cols);
  for_each_piece(columns, most_cols, [&](Span cols) {
    for_each_piece({.first = 0, .size = z.n_rows()}, most_rows, [&](Span rows) {
      tile.load(rows, cols);
      use(tile, rows, cols);
    });
  });
}

MatrixXd times(const ScaledData& z, In block) {
  return sum_segments(
      z.n_cols(), product_flops(z, block.cols()), z.n_rows(), block.cols(), [&](Span columns, Out sum) {
        for_each_tile(z, columns, [&](const Tile& tile, Span rows, Span cols) {
          tile.add_product(block.middleRows(cols.first, cols.size), sum.middleRows(rows.first, rows.size));
        });
      });
}

void cross_into(const ScaledData& z, In block, Out out) {
  for_each_segment(z.n_cols(), product_flops(z, block.cols()), [&](Span columns) {
    out.middleRows(columns.first, columns.size).setZero();
    for_each_tile(z, columns, [&](const Tile& tile, Span rows, Span cols) {
      tile.add_cross(block.middleRows(rows.first, rows.size), out.middleRows(cols.first, cols.size));
    });
  });
}

// Z'Z block in one pass: each panel of whole rows serves both products while it is in the cache.
MatrixXd fused_product(const ScaledData& z, In block) {
  const Index p = z.n_cols();
  const Index k = block.cols();
  const Index panel_rows = is_row_major(z.data) ? 48 : 192;
  return sum_segments(z.n_rows(), product_flops(z, 2 * k), p, k, [&](Span segment, Out sum) {
    Tile tile(z, panel_rows, p);
    MatrixXd scores(panel_rows, k);
    for_each_piece(segment, panel_rows, [&](Span rows) {
      tile.load(rows, {.first = 0, .size = p});
      scores.setZero();
      tile.add_product(block, scores.topRows(rows.size));
      tile.add_cross(scores.topRows(rows.size), sum);
    });
  });
}

class DataOperator final : public SymmetricOperator {
 public:
  explicit DataOperator(const Sample& sample) : sample_(sample), z_(standardized(sample_.state())) {}

  [[nodiscard]] Index size() const override { return z_.n_cols(); }
  void apply(In block, Out image) const override {
    constexpr Index longest_cached_row = 5000;
    if (z_.n_cols() <= longest_cached_row) {
      image = fused_product(z_, block);
    } else {
      cross_into(z_, times(z_, block), image);
    }
  }

 private:
  Sample sample_;
  ScaledData z_;
};

}  // namespace

std::unique_ptr<SymmetricOperator> data_operator(const Sample& sample) {
  return std::make_unique<DataOperator>(sample);
}

MatrixXd row_gram(const Sample& sample, const VectorXd& scale) {
  ScaledData z = standardized(sample.state());
  z.scale.array() *= scale.array();
  const Index n = z.n_rows();
  const auto n_all = static_cast<double>(z.data.rows());
  require_memory(2 * n_all * n_all, "the products of " + text(n_all) + " rows");
  const Index most_cols = std::min<Index>(z.n_cols(), 192);
  MatrixXd gram = sum_segments(z.n_cols(), product_flops(z, n / 2), n, n, [&](Span columns, Out sum) {
    Tile tile(z, n, most_cols);
    for_each_piece(columns, most_cols, [&](Span cols) {
      tile.load({.first = 0, .size = n}, cols);
      tile.add_row_gram(sum);
    });
  });
  mirror_lower(gram);
  if (n == z.data.rows()) return gram;
  MatrixXd spread = MatrixXd::Zero(z.data.rows(), z.data.rows());
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < n; ++i) spread(z.rows->position(i), z.rows->position(j)) = gram(i, j);
  }
  return spread;
}

MatrixXd cross_with_data(const Sample& sample, In block) {
  const ScaledData z = standardized(sample.state());
  MatrixXd used(z.n_rows(), block.cols());
  for (Index i = 0; i < z.n_rows(); ++i) used.row(i) = block.row(z.rows->position(i));
  MatrixXd out(z.n_cols(), block.cols());
  cross_into(z, used, out);
  return out;
}

}  // namespace efakit
