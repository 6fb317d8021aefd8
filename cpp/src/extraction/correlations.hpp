#pragma once

#include <memory>

#include "efakit/sample.hpp"
#include "linalg/operator.hpp"

namespace efakit {

/// The correlation matrix R of a sample: stored, or for wide data known only through the rows.
class Correlations final : public SymmetricOperator {
 public:
  explicit Correlations(const Sample& sample);
  ~Correlations() override;

  [[nodiscard]] Index size() const override { return sample_.n_variables(); }
  void apply(In block, Out image) const override;

  void column(Index j, Out out) const;

  [[nodiscard]] const Sample& sample() const { return sample_; }
  /// Null for wide data.
  [[nodiscard]] const Matrix* dense() const { return dense_; }
  /// tr(K R K R) for K = diag(weights).
  [[nodiscard]] double squared_norm(const VectorXd& weights) const;

 private:
  const Sample& sample_;
  const Matrix* dense_ = nullptr;
  std::unique_ptr<SymmetricOperator> through_rows_;
};

/// D (R - Psi) D - A A' for a diagonal D. Every method's loadings are D^-1 V sqrt(lambda), from the
/// top eigenpairs of this reduced matrix with nothing taken out.
class Reduced final : public SymmetricOperator {
 public:
  Reduced(const SymmetricOperator& correlations, const VectorXd& scale, const In& uniquenesses,
          const MatrixXd* taken_out = nullptr);
  ~Reduced() override;

  [[nodiscard]] Index size() const override { return scale_.size(); }
  void apply(In block, Out image) const override;

  [[nodiscard]] const VectorXd& scale() const { return scale_; }
  /// The mean of D^2 Psi: how large eigenvalues of pure noise were before Psi was subtracted.
  [[nodiscard]] double noise_level() const;

 private:
  const SymmetricOperator& correlations_;
  const VectorXd& scale_;
  In uniquenesses_;
  const MatrixXd* taken_out_;
  mutable MatrixXd scaled_;
};

}  // namespace efakit
