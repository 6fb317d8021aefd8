#pragma once

#include <functional>
#include <optional>

#include "data/blocks.hpp"
#include "extraction/correlations.hpp"
#include "kernels/streamed.hpp"

namespace efakit::large {

/// A uniqueness is a difference from 1, so in single precision this one keeps three digits.
inline constexpr double least_floor = 1e-4;

/// A matrix Z with Z'Z = R: the standardised rows of wide data, or else R's Cholesky factor. Products go
/// through it a panel of variables at a time, in float or in double.
class Root {
 public:
  /// Gets X'Z for a panel: a column for each variable, with zeros below up to padded() rows.
  template <class T>
  using Visit = std::function<void(Span variables, Columns<Eigen::MatrixX<T>> images)>;

  /// Empty for sparse rows, and for a matrix that is nearly singular, or singular with a high rank.
  [[nodiscard]] static std::optional<Root> of(const Correlations& correlations, Index n_factors);

  Root(ScaledData rows, Index n_factors);

  /// ln|R|, if R is definite.
  [[nodiscard]] std::optional<double> log_determinant() const;
  [[nodiscard]] Index n_rows() const { return rows_ ? rows_->n_rows() : factor_.cols(); }
  [[nodiscard]] Index n_variables() const { return rows_ ? rows_->n_cols() : factor_.rows(); }
  [[nodiscard]] VectorXd column(Index variable) const;
  /// `count` rounded up to whole packets of floats.
  [[nodiscard]] static Index padded(Index count);

  /// Shows X'Z to `visit`, on this thread.
  void scan(const In& block, const Visit<float>& visit) const;
  /// out = Z'X, to single precision.
  void cross(const In& block, Out out) const;
  /// Z V, where `weigh` has turned X'Z into V'. One pass over Z serves both products, and threads share it.
  template <class T>
  [[nodiscard]] MatrixXd round_trip(const In& block, const Visit<T>& weigh) const;

 private:
  /// Z is the transpose of `factor`, which is lower triangular if it is square.
  explicit Root(MatrixXd factor);

  /// Room for a panel that is not stored.
  struct Buffers {
    MatrixXd doubles;
    Eigen::VectorXf floats;
  };

  [[nodiscard]] bool is_triangular() const { return !rows_ && factor_.rows() == factor_.cols(); }
  [[nodiscard]] Index n_panels() const;
  [[nodiscard]] Span variables_of(Index panel) const;
  [[nodiscard]] Index offset_of(Index panel) const;
  /// A panel leaves out the rows of zeros under a triangle.
  [[nodiscard]] Index height_of(Index panel) const;
  [[nodiscard]] Strided<double> exact(Index panel, Buffers& buffers) const;
  [[nodiscard]] Strided<float> rounded(Index panel, Buffers& buffers) const;
  [[nodiscard]] Strided<float> layout(Index panel, const float* values) const;
  void round_off(Index panel, Buffers& buffers, float* to) const;
  void keep_copy();
  template <class T, class Use>
  void for_each_panel(Span panels, const Eigen::MatrixX<T>& thin, Index count, const Use& use) const;

  std::optional<ScaledData> rows_;
  MatrixXd factor_;
  /// Whether a panel holds its rows together, or else its columns.
  bool by_rows_ = true;
  /// Z in single precision, panel after panel. Empty if that would take too much memory.
  Eigen::VectorXf copy_;
};

}  // namespace efakit::large
