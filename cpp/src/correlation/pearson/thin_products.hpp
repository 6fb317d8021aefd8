// Products of scaled data Z with matrices of few columns.
#pragma once

#include "data/blocks.hpp"

namespace efakit {

/// Thin matrices are held transposed, with rows of zeros up to whole packets.
///
/// Where it loses nothing, the data X are multiplied where they lie and Z = (X - 1 centre') diag(scale)
/// is applied to the thin side. Otherwise each tile of Z is packed first.
class ThinProducts {
 public:
  explicit ThinProducts(ScaledData z);

  [[nodiscard]] Index n_cols() const { return z_.n_cols(); }
  /// out = Z' block, for a block with one row for each used row.
  void cross(In block, Out out) const;
  /// out = Z'Z block
  void gram_times(In block, Out out) const;

 private:
  /// Some rows of a block as weights of the columns `cols`, with a constant term in a last column.
  [[nodiscard]] MatrixXd weights_of(In block, Span cols) const;
  /// scores += weights Z(rows, cols)'
  void add_scores(const MatrixXd& weights, Span rows, Span cols, MatrixXd& buffer, Out scores) const;
  /// sums += scores Z(rows, cols), with the total of the scores in a last column.
  void add_sums(In scores, Span rows, Span cols, MatrixXd& buffer, Out sums) const;
  void write_sums(const MatrixXd& sums, Span cols, Out out) const;
  void cross_scores(const MatrixXd& scores, Out out) const;

  template <class Use>
  void for_each_tile(Span rows, Span cols, MatrixXd& buffer, const Use& use) const;
  [[nodiscard]] double flops(Index n_thin) const;

  ScaledData z_;
  /// The data, if they are read in place.
  const double* in_place_;
};

}  // namespace efakit
