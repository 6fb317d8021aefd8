#include "model/fit.hpp"

#include "efakit/conventions.hpp"
#include "extraction/incomplete/fit.hpp"
#include "extraction/methods.hpp"
#include "model/kept.hpp"
#include "rotation/rotate.hpp"
#include "runtime/crew.hpp"

namespace efakit {
namespace {

/// In the final order of the factors, so that a batch, which keeps no structure, finds the same bits.
void renew_structure(Rotated& turned, RotationMethod method) {
  if (is_oblique(method)) multiply(turned.loadings, turned.factor_correlations, turned.structure);
}

Rotated rotated(const Sample& sample, const Matrix& loadings, const FitOptions& options) {
  Rotated turned = rotate(loadings, rotation_of(options), options.convention, options.seed,
                          rescales_rotation(options) ? sample.std_dev() : Vector());
  renew_structure(turned, options.rotation.method);
  return turned;
}

}  // namespace

void validate_all(const FitOptions& options, Index n_variables, Index n_factors) {
  validate(options, n_variables, n_factors);
  validate(options.rotation, n_variables, n_factors);
}

std::vector<std::optional<Prepared>> prepare_together(std::span<std::optional<Extraction>> extractions,
                                                      const FitOptions& options, const Matrix* reference) {
  std::vector<std::optional<Prepared>> prepared(extractions.size());
  std::vector<const Matrix*> loadings(extractions.size());
  for (std::size_t place = 0; place < extractions.size(); ++place) {
    if (!extractions[place]) continue;
    Prepared& each = prepared[place].emplace(Prepared{options.method, *std::move(extractions[place])});
    orient(each.extraction.loadings);
    loadings[place] = &each.extraction.loadings;
  }
  if (rescales_rotation(options)) return prepared;
  auto turned = rotate_together(loadings, rotation_of(options), options.convention, options.seed, reference);
  for (std::size_t place = 0; place < extractions.size(); ++place) {
    if (!prepared[place] || !turned[place]) continue;
    renew_structure(prepared[place]->rotated.emplace(*std::move(turned[place])), options.rotation.method);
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
  Fit fit = sample.has_correlations() ? Fit{sample, options, extract(sample, n_factors, options, minimizer)}
                                      : extract_from_rows(sample, n_factors, options);
  orient(fit.extraction.loadings);
  fit.rotated = rotated(fit.sample, fit.extraction.loadings, options);
  return fit;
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

Rotation rotation_of(const FitOptions& options) {
  Rotation rotation = options.rotation;
  if (options.n_starts == 1 && rotation.n_starts == automatic) rotation.n_starts = 1;
  return rotation;
}

bool rescales_rotation(const FitOptions& options) {
  // Unrotated loadings are those of the matrix that was analysed.
  const bool is_asked = rules_of(options.convention).arranges_standardized_loadings &&
                        options.rotation.method != RotationMethod::none;
  return !options.standardize && (is_scale_free(options.method) || is_asked);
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
