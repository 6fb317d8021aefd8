#include "scoring/completion.hpp"

#include <cmath>
#include <vector>

#include "linalg/cholesky.hpp"
#include "linalg/indexing.hpp"
#include "linalg/products.hpp"

namespace efakit {

Completion::Completion(const ScoringModel& model, bool unbiased) : unbiased_(unbiased) {
  if (!unbiased && model.items() != nullptr) {
    precision_ = model.items()->precision;
  } else if (!unbiased && has_rows_to_fill_gaps(model.sample())) {
    if (const std::optional<CorrelationInverse>& inverse = model.inverse()) precision_ = inverse->matrix();
  }
  if (precision_.size() > 0) return;
  loadings_ = model.loadings();
  weighted_ = model.weighted_loadings();
  information_ = cross(loadings_, weighted_);
}

void Completion::complete(VectorXd& row) const {
  std::vector<Index> gaps;
  for (Index i = 0; i < row.size(); ++i) {
    if (std::isnan(row[i])) gaps.push_back(i);
  }
  if (std::ssize(gaps) == row.size()) return;
  for (const Index gap : gaps) row[gap] = 0;
  precision_.size() > 0 ? predict_from_correlations(row, gaps) : predict_from_factors(row, gaps);
}

// E(x_m | x_o) = -K_mm^-1 K_mo x_o, for K = R^-1
void Completion::predict_from_correlations(VectorXd& row, const std::vector<Index>& gaps) const {
  const MatrixXd columns = precision_(AllIndices(), gaps);
  MatrixXd inner = columns(gaps, AllIndices());
  (void)invert_definite(inner);
  row(gaps) = -multiply(inner, cross(columns, row));
}

// x_m = A_m f, where f = (A_o'Psi^-1 A_o + I)^-1 A_o'Psi^-1 x_o. Bartlett's f has no I, if the answers
// determine it without.
void Completion::predict_from_factors(VectorXd& row, const std::vector<Index>& gaps) const {
  const MatrixXd absent = loadings_(gaps, AllIndices());
  const MatrixXd absent_weighted = weighted_(gaps, AllIndices());
  MatrixXd observed = information_;
  cross(absent, absent_weighted, observed, Into::subtract);
  MatrixXd inner = observed;
  if (!unbiased_ || std::isnan(invert_definite(inner)) || inner.diagonal().maxCoeff() > 1e8) {
    inner = observed;
    inner.diagonal().array() += 1;
    (void)invert_definite(inner);
  }
  row(gaps) = multiply(absent, multiply(inner, cross(weighted_, row)));
}

}  // namespace efakit
