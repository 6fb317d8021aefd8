#include "efakit/description.hpp"

#include <algorithm>

#include "correlation/dimensions.hpp"
#include "correlation/inverse.hpp"
#include "data/blocks.hpp"
#include "efakit/solution.hpp"
#include "extraction/sparse_components.hpp"
#include "extraction/traits.hpp"
#include "model/kept.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

/// As many as a table of the scree shows.
Index n_leading(Index n_factors) { return std::max<Index>(n_factors + 5, 10); }

}  // namespace

Vector value_counts(const Sample& sample) {
  const std::optional<DataView> data = sample.data();
  if (!data) return {};
  Vector weights = sample.row_weights();
  const Vector& frequencies = sample.options().frequencies;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] > 0) weights[i] = frequencies.empty() ? 1 : frequencies[i];
  }
  if (!sample.summary().incomplete) return to_vector(VectorXd::Constant(data->cols(), map(weights).sum()));
  VectorXd counts = VectorXd::Zero(data->cols());
  const VectorXd ones = VectorXd::Ones(data->cols());
  VectorXd row(data->cols());
  for (Index i = 0; i < data->rows(); ++i) {
    if (i % 1024 == 0) checkpoint();
    pack_transposed(data->block(i, 0, 1, data->cols()), ones.data(), ones.data(), row);
    counts.array() += map(weights)[i] * (!row.array().isNaN()).cast<double>();
  }
  return to_vector(counts);
}

std::optional<Vector> initial_communalities(const Fit& fit) {
  const ArrayXd variances = units_of(fit.sample, fit.options.standardize).array().square();
  if (traits_of(fit.options.method).is_components) return to_vector(variances);
  VectorXd diagonal;
  if (const ScoreBasis* kept = kept_score_basis(fit)) {
    diagonal = map(kept->inverse_diagonal);
  } else if (const std::optional<CorrelationInverse> inverse = try_invert(fit.sample)) {
    diagonal = inverse->diagonal;
  }
  if (diagonal.size() == 0) return {};
  return to_vector(variances * (1 - diagonal.array().inverse()));
}

Vector eigenvalues(const Fit& fit) {
  const KeptOfMatrix* kept = kept_of_matrix(fit);
  if (kept != nullptr && std::ssize(kept->eigenvalues) == fit.sample.n_variables()) return kept->eigenvalues;
  return eigenvalues(fit.sample, fit.options.standardize);
}

Vector eigenvalues_to_report(const Sample& sample, bool standardize, Index n_factors) {
  if (has_spectrum(sample)) return eigenvalues(sample, standardize);
  if (!sample.has_row_products()) return {};
  const Index count = std::min(n_leading(n_factors), max_components(sample));
  return to_vector(sparse_components(sample, units_of(sample, standardize), count, 1e-4).values);
}

Vector eigenvalues_to_report(const Fit& fit) {
  if (has_spectrum(fit.sample)) return eigenvalues(fit);
  const KeptOfMatrix* kept = kept_of_matrix(fit);
  if (kept == nullptr) return eigenvalues_to_report(fit.sample, fit.options.standardize, fit.n_factors());
  const Vector& known = kept->eigenvalues;
  return to_vector(map(known).head(std::min<Index>(n_leading(fit.n_factors()), std::ssize(known))));
}

Vector sums_of_squares(const Matrix& loadings) {
  return to_vector(map(loadings).colwise().squaredNorm().transpose());
}

}  // namespace efakit
