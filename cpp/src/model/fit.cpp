#include "model/fit.hpp"

#include "extraction/methods.hpp"
#include "extraction/together.hpp"
#include "model/kept.hpp"
#include "rotation/rotate.hpp"
#include "runtime/crew.hpp"

namespace efakit {
namespace {

Rotated rotated(const Sample& sample, const Matrix& loadings, const FitOptions& options) {
  Rotation rotation = options.rotation;
  if (options.n_starts == 1 && rotation.n_starts == automatic) rotation.n_starts = 1;
  const bool rescales = !options.standardize && is_scale_free(options.method);
  Rotated turned =
      rotate(loadings, rotation, options.convention, options.seed, rescales ? sample.std_dev() : Vector());
  // In the final order of the factors, so that a batch, which keeps no structure, finds the same bits.
  if (is_oblique(rotation.method)) multiply(turned.loadings, turned.factor_correlations, turned.structure);
  return turned;
}

}  // namespace

void validate_all(const FitOptions& options, Index n_variables, Index n_factors) {
  validate(options, n_variables, n_factors);
  validate(options.rotation, n_variables, n_factors);
}

std::vector<std::optional<Prepared>> prepare_together(std::span<const Sample* const> samples, Index n_factors,
                                                      const FitOptions& options) {
  std::vector<std::optional<Prepared>> prepared(samples.size());
  for (std::size_t place = 0;
       std::optional<Extraction>& each : extract_together(samples, n_factors, options)) {
    if (each) {
      orient(each->loadings);
      prepared[place] = {.method = options.method, .extraction = std::move(*each)};
    }
    ++place;
  }
  return prepared;
}

Fit estimate(const Sample& sample, Index n_factors, const FitOptions& options, Minimizer& minimizer,
             Prepared* prepared) {
  if (prepared != nullptr && prepared->method == options.method) {
    if (!prepared->rotated) prepared->rotated = rotated(sample, prepared->extraction.loadings, options);
    return {sample, options, std::move(prepared->extraction), std::move(*prepared->rotated)};
  }
  validate_all(options, sample.n_variables(), n_factors);
  Extraction extraction = extract(sample, n_factors, options, minimizer);
  orient(extraction.loadings);
  Rotated turned = rotated(sample, extraction.loadings, options);
  return {sample, options, std::move(extraction), std::move(turned)};
}

Fit estimate(const Sample& sample, Index n_factors, const FitOptions& options) {
  const Crew crew;
  const RowsInUse in_use(sample);
  Minimizer minimizer;
  return estimate(sample, n_factors, options, minimizer);
}

Fit rotate(const Fit& fit, const Rotation& rotation) {
  FitOptions options = fit.options;
  options.rotation = rotation;
  Rotated turned = rotated(fit.sample, fit.extraction.loadings, options);
  std::shared_ptr<const Kept> kept = fit.kept;
  if (kept && kept->errors) kept = std::make_shared<const Kept>(Kept{kept->statistics, {}, kept->of_matrix});
  return {fit.sample, std::move(options), fit.extraction, std::move(turned), fit.choices, std::move(kept)};
}

MatrixXd standardized(const Fit& fit, const Matrix& loadings) {
  if (fit.options.standardize) return map(loadings);
  return map(loadings).array().colwise() / map(fit.sample.std_dev()).array();
}

VectorXd standardized_uniquenesses(const Fit& fit) {
  if (fit.options.standardize) return map(fit.uniquenesses());
  return map(fit.uniquenesses()).cwiseQuotient(map(fit.sample.std_dev()).cwiseAbs2());
}

}  // namespace efakit
