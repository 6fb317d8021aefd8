// The tiles hold T, where Z = (T - 1 c') D for centres c and a diagonal D of scales. Both are applied to
// the thin side of a product, where they cost little:
//
//   scores   S = Z B = T W - 1 c'W,  with weights W = D B;
//   and      Z'S = D (T'S - c 1'S).
//
// W, S and the sums T'S are held transposed, with rows of zeros up to whole packets. W has c'W in a last
// column, and the sums have 1'S in theirs.
#include "correlation/pearson/thin_products.hpp"

#include <algorithm>

#include "data/segments.hpp"
#include "kernels/streamed.hpp"

namespace efakit {
namespace {

// A panel of 48 to 104 such rows takes 2 to 4 MB. A longer one would leave the cache between its two
// products.
constexpr Index longest_fused_row = 5000;

Span all_rows(const DataTiles& t) { return {.first = 0, .size = t.n_rows()}; }
Span all_cols(const DataTiles& t) { return {.first = 0, .size = t.n_cols()}; }

/// The cost of one pass over T.
double flops(const DataTiles& t, Index n_thin) {
  return static_cast<double>(t.n_rows()) * static_cast<double>(t.n_cols()) *
         std::max(flops_per_read, 2 * static_cast<double>(n_thin));
}

/// W for the variables `cols`.
MatrixXd weights_of(const DataTiles& t, const In& block, Span cols) {
  const Index n_thin = block.cols();
  MatrixXd weights(whole_packets(n_thin), cols.size + 1);
  weights.bottomRows(weights.rows() - n_thin).setZero();
  weights.col(cols.size).setZero();
  for (Index j = 0; j < cols.size; ++j) {
    const double scale = t.scale()[cols.first + j];
    for (Index i = 0; i < n_thin; ++i) weights(i, j) = scale * block(cols.first + j, i);
  }
  const StridedBlock centre{.values = &t.centre()[cols.first], .rows = cols.size, .cols = 1, .row_stride = 1};
  add_thin_product(weights.leftCols(cols.size), centre, weights.col(cols.size));
  return weights;
}

/// Adds to the scores of `rows` what the variables `cols` give.
void add_scores(const DataTiles& t, Span rows, Span cols, const MatrixXd& weights, Out scores,
                MatrixXd& buffer) {
  scores.colwise() -= weights.col(cols.size);
  t.for_each(rows, cols, buffer, [&](const StridedBlock& tile, Index row, Index col) {
    add_thin_product(weights.middleCols(col, tile.cols), tile.transposed(),
                     scores.middleCols(row, tile.rows));
  });
}

/// Adds to the sums of the variables `cols` what `rows` give.
void add_sums(const DataTiles& t, Span rows, Span cols, const In& scores, Out sums, MatrixXd& buffer) {
  sums.col(cols.size) += scores.rowwise().sum();
  t.for_each(rows, cols, buffer, [&](const StridedBlock& tile, Index row, Index col) {
    add_thin_product(scores.middleCols(row, tile.rows), tile, sums.middleCols(col, tile.cols));
  });
}

/// Writes the rows `cols` of Z'S, from the complete sums of those variables.
void centre_and_scale(const DataTiles& t, Span cols, const MatrixXd& sums, Out out) {
  // This transposes, so it takes few enough variables at a time for their sums to stay in the cache.
  for_each_piece(cols, 64, [&](Span piece) {
    for (Index i = 0; i < out.cols(); ++i) {
      const double total = sums(i, cols.size);
      for (Index j = piece.first; j < piece.first + piece.size; ++j) {
        out(j, i) = (sums(i, j - cols.first) - (total * t.centre()[j])) * t.scale()[j];
      }
    }
  });
}

/// S = Z B. Threads share the variables.
MatrixXd scores_of(const DataTiles& t, const In& block) {
  const Index height = whole_packets(block.cols());
  return sum_segments(t.n_cols(), flops(t, height), height, t.n_rows(), [&](Span cols, Out scores) {
    MatrixXd buffer;
    add_scores(t, all_rows(t), cols, weights_of(t, block, cols), scores, buffer);
  });
}

/// out = Z'S. Threads share the variables.
void cross_scores(const DataTiles& t, const MatrixXd& scores, Out out) {
  for_each_segment(t.n_cols(), flops(t, out.cols()), [&](Span cols) {
    MatrixXd buffer;
    MatrixXd sums = MatrixXd::Zero(scores.rows(), cols.size + 1);
    add_sums(t, all_rows(t), cols, scores, sums, buffer);
    centre_and_scale(t, cols, sums, out);
  });
}

/// out = Z'Z B in one pass over memory: each panel of whole rows serves both products while it is in the
/// cache. Threads share the rows.
void fused_gram_times(const DataTiles& t, const In& block, Out out) {
  const MatrixXd weights = weights_of(t, block, all_cols(t));
  const Index height = weights.rows();
  const auto add_segment = [&](Span segment, Out sums) {
    MatrixXd buffer;
    MatrixXd scores;
    for_each_piece(segment, t.tile_rows(), [&](Span rows) {
      scores.setZero(height, rows.size);
      add_scores(t, rows, all_cols(t), weights, scores, buffer);
      add_sums(t, rows, all_cols(t), scores, sums, buffer);
    });
  };
  const MatrixXd sums = sum_segments(t.n_rows(), 2 * flops(t, height), height, t.n_cols() + 1, add_segment);
  centre_and_scale(t, all_cols(t), sums, out);
}

}  // namespace

void ThinProducts::cross(In block, Out out) const {
  if (block.cols() == 0) return;
  MatrixXd scores = MatrixXd::Zero(whole_packets(block.cols()), block.rows());
  scores.topRows(block.cols()) = block.transpose();
  cross_scores(tiles_, scores, out);
}

void ThinProducts::gram_times(In block, Out out) const {
  if (block.cols() == 0) return;
  if (n_cols() <= longest_fused_row) {
    fused_gram_times(tiles_, block, out);
  } else {
    cross_scores(tiles_, scores_of(tiles_, block), out);
  }
}

}  // namespace efakit
