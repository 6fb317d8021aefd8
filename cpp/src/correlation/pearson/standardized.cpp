#include "correlation/pearson/standardized.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "correlation/pearson/thin_products.hpp"
#include "correlation/scaled.hpp"
#include "correlation/sparse/rows.hpp"
#include "data/segments.hpp"
#include "kernels/streamed.hpp"
#include "linalg/products.hpp"
#include "runtime/checks.hpp"

namespace efakit {
namespace {

class DataOperator final : public SymmetricOperator {
 public:
  explicit DataOperator(Sample sample)
      : sample_(std::move(sample)), products_(standardized(sample_.state())) {}

  [[nodiscard]] Index size() const override { return products_.n_cols(); }
  void apply(In block, Out image) const override { products_.gram_times(block, image); }

 private:
  Sample sample_;
  ThinProducts products_;
};

class SparseOperator final : public SymmetricOperator {
 public:
  explicit SparseOperator(Sample sample) : sample_(std::move(sample)) { check_rows(sample_.state()); }

  [[nodiscard]] Index size() const override { return sample_.n_variables(); }
  void apply(In block, Out image) const override { sample_.state().sparse->gram_times(block, image); }

 private:
  Sample sample_;
};

/// Null unless the sample is sparse.
const SparseRows* sparse_rows(const Sample& sample) {
  if (sample.state().sparse) check_rows(sample.state());
  return sample.state().sparse.get();
}

// With this many rows a block and its sum take under 400 kB each, and share a second-level cache of 1 MB.
// More take the general product, which is threaded even if the columns are too few to share out.
constexpr Index most_streamed_rows = 224;

/// Adds the lower triangle of Z Z' over a segment of the columns.
void add_row_gram(const ScaledData& z, Span segment, Out sum) {
  const Span rows{.first = 0, .size = z.n_rows()};
  const bool transposed = is_row_major(z.data);
  const bool streamed = rows.size <= most_streamed_rows;
  // As in sums.cpp, with rows and columns exchanged: a short block for outer products that stay in the
  // cache, and otherwise a long one. 184 doubles are an odd number of cache lines.
  const Index block_cols = std::min<Index>(segment.size, transposed || !streamed ? 184 : 64);
  MatrixXd buffer = transposed ? MatrixXd(padded_length(block_cols), rows.size)
                               : MatrixXd(padded_length(rows.size), block_cols);
  for_each_piece(segment, block_cols, [&](Span cols) {
    checkpoint();
    const Prefetcher next(z.upcoming(rows, following(cols)));
    if (transposed) {
      z.pack_transposed(rows, cols, buffer);
      const In block = buffer.topRows(cols.size);
      streamed ? add_cross_lower(block, sum, next) : cross_lower(block, sum, Into::add);
    } else {
      z.pack(rows, cols, buffer);
      const In block = buffer.topLeftCorner(rows.size, cols.size);
      streamed ? add_outer_lower(block, sum, next) : outer_lower(block, sum, Into::add);
    }
  });
}

}  // namespace

std::unique_ptr<SymmetricOperator> data_operator(const Sample& sample) {
  if (sample.state().sparse) return std::make_unique<SparseOperator>(sample);
  return std::make_unique<DataOperator>(sample);
}

MatrixXd row_gram(const Sample& sample, const VectorXd& scale) {
  if (const SparseRows* sparse = sparse_rows(sample)) return sparse->row_gram(scale);
  ScaledData z = standardized(sample.state());
  z.scale.array() *= scale.array();
  const Index n = z.n_rows();
  const auto n_all = static_cast<double>(z.data.rows());
  require_memory(2 * n_all * n_all, "the products of " + text(n_all) + " rows");
  const double flops = n_all * static_cast<double>(z.n_cols()) * (n_all + flops_per_read);
  MatrixXd gram =
      sum_segments(z.n_cols(), flops, n, n, [&](Span cols, Out sum) { add_row_gram(z, cols, sum); });
  mirror_lower(gram);
  if (n == z.data.rows()) return gram;
  MatrixXd spread = MatrixXd::Zero(z.data.rows(), z.data.rows());
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < n; ++i) spread(z.rows->position(i), z.rows->position(j)) = gram(i, j);
  }
  return spread;
}

MatrixXd cross_with_data(const Sample& sample, In block) {
  if (const SparseRows* sparse = sparse_rows(sample)) return sparse->cross(block);
  const ScaledData z = standardized(sample.state());
  MatrixXd used(z.n_rows(), block.cols());
  for (Index i = 0; i < z.n_rows(); ++i) used.row(i) = block.row(z.rows->position(i));
  MatrixXd out(z.n_cols(), block.cols());
  ThinProducts(z).cross(used, out);
  return out;
}

}  // namespace efakit
