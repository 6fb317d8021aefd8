// Between an item's numbers and its whole Fit, which has a sample too.
#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <string>
#include <utility>

#include "correlation/pearson/standardized.hpp"
#include "extraction/correlations.hpp"
#include "inference/chi_square.hpp"
#include "inference/robust/estimator.hpp"
#include "linalg/cholesky.hpp"
#include "rotation/alignment.hpp"
#include "study/stacks.hpp"

namespace efakit {
namespace {

/// Sums that give each variable another weight, so that an exchange of two shows as well.
double fingerprint(const Sample& sample) {
  const Index p = sample.n_variables();
  const VectorXd weights = VectorXd::LinSpaced(p, 1, 2).cwiseAbs2() / 4;
  VectorXd terms = VectorXd::Zero(p);
  if (sample.has_row_products()) {
    data_operator(sample)->apply(weights, terms);
  } else if (!sample.is_deferred()) {
    Correlations(sample).apply(weights, terms);
  }
  const auto deviations = map(sample.std_dev()).array();
  terms.array() += deviations / (deviations + deviations[0]);
  if (!sample.mean().empty())
    terms.array() += map(sample.mean()).array() / (map(sample.mean()).array().abs() + deviations);
  return weights.dot(terms) + sum_of_logs(sample.std_dev().data(), p);
}

Sample as_fitted(const Fits& fits, Index item, const Sample& sample) {
  const auto found = fits.moments.find(item);
  if (found == fits.moments.end()) return sample;
  const auto moments = map(found->second);
  return sample.with_moments(to_vector(moments.col(0)), to_vector(moments.col(1)));
}

Fit assembled(const Fits& fits, Index item, StackedItem stacked, const Sample& sample) {
  Fit fit{sample, options_for(fits.options, stacked.variables), std::move(stacked.extraction),
          std::move(stacked.rotated)};
  fit.options.method = stacked.outcome.method;
  if (!stacked.target_columns.empty()) {
    Arrangement of_target;
    for (const double column : map(stacked.target_columns).reshaped())
      of_target.push_back({static_cast<Index>(std::abs(column)) - 1, column < 0});
    rotation::rearrange_columns(fit.options.rotation.target, of_target);
  }
  if (const auto found = fits.findings.find(item); found != fits.findings.end()) {
    std::ranges::copy_if(found->second, std::back_inserter(fit.choices),
                         [](const Finding& each) { return each.kind == Kind::fallback; });
  }
  for (Finding& choice : fit.choices) {
    for (Index& variable : choice.variables) variable = stacked.variables.find(variable);
  }
  return fit;
}

Fit with_sample(const Fits& fits, Index item, StackedItem stacked, const Sample& sample) {
  const Outcome& outcome = stacked.outcome;
  // Another processor, or another release, may round the sum otherwise.
  const double rounding = 1e-11 * (static_cast<double>(fits.n_variables) + std::abs(outcome.fingerprint));
  if (sample.n_variables() != stacked.extraction.loadings.rows() ||
      !(std::abs(fingerprint(sample) - outcome.fingerprint) < rounding)) {
    throw InputError(Kind::mismatch, "The data of item " + std::to_string(item) +
                                         " have changed since the batch was fitted.");
  }
  return assembled(fits, item, std::move(stacked), as_fitted(fits, item, sample));
}

StackedItem valid_item(const Fits& fits, Index item) {
  if (fits.outcomes.at(static_cast<std::size_t>(item)).status == Status::invalid) throw fits.errors.at(item);
  return take(fits, item);
}

}  // namespace

StackedItem item_of(Fit fit, const Sample& given) {
  const Extraction& extraction = fit.extraction;
  const Outcome outcome{
      .objective = extraction.objective,
      .gradient_norm = extraction.gradient_norm,
      .chi2 = is_robust(fit) ? not_a_number : classical_chi_square(fit).value_or(not_a_number),
      .fingerprint = fingerprint(given),
      .n_factors = static_cast<int>(fit.n_factors()),
      .n_iterations = extraction.n_iterations,
      .n_extraction_optima = extraction.n_optima,
      .extraction_converged = extraction.converged,
      .method = fit.options.method};
  return {std::move(fit.extraction), std::move(fit.rotated), outcome};
}

Fit fit_of(const Fits& fits, Index item, StackedItem stacked, const Samples& samples) {
  const std::optional<Fit> saved = samples.saved(item);
  if (!saved) return with_sample(fits, item, std::move(stacked), samples(item));
  Fit fit = assembled(fits, item, std::move(stacked), saved->sample);
  // Its standard errors hold if the batch has since been aligned, but not if it has been rotated.
  const Fit aligned = align(*saved, fit);
  const bool is_same = map(aligned.loadings()) == map(fit.loadings());
  fit.kept = is_same ? aligned.kept : rotate(*saved, {.method = RotationMethod::none}).kept;
  return fit;
}

Fit Fits::at(Index item, const Sample& sample) const {
  return with_sample(*this, item, valid_item(*this, item), sample);
}

Fit Fits::at(Index item, const Samples& samples) const {
  return fit_of(*this, item, valid_item(*this, item), samples);
}

}  // namespace efakit
