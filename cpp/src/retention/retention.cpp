#include "efakit/retention.hpp"

#include <type_traits>

#include "correlation/dimensions.hpp"
#include "efakit/fit.hpp"
#include "retention/parallel_analysis.hpp"

namespace efakit {
namespace {

template <class Rule>
Verdict<std::invoke_result_t<Rule>> verdict_of(const Rule& rule) {
  try {
    return {.result = rule(), .reason = {}};
  } catch (const InputError& error) {
    return {.result = {}, .reason = error};
  }
}

Index empirical_kaiser_of(const Sample& sample, const Vector& eigenvalues) {
  const std::optional<double> n_obs = sample.n_obs();
  if (!n_obs)
    throw InputError("The empirical Kaiser criterion needs the number of observations: give n_obs.");
  const Correlation method = sample.summary().method;
  if (method == Correlation::polychoric || method == Correlation::mixed) {
    throw InputError("The empirical Kaiser limits are too low for " + std::string(name_of(method)) +
                     " correlations, which vary more than Pearson's. Use parallel analysis.");
  }
  if (sample.summary().incomplete && sample.summary().missing == Missing::fiml) {
    throw InputError(
        "The empirical Kaiser limits are too low under FIML, where they would count incomplete rows as whole "
        "ones. Use parallel analysis.");
  }
  return empirical_kaiser(eigenvalues, *n_obs / design_effect(sample));
}

}  // namespace

Retention retention(const Sample& sample, const ParallelOptions& options, std::optional<Index> most_factors) {
  validate(options);
  if (most_factors && *most_factors < 1) throw InputError(Kind::option, "max_factors must be 1 or more.");
  Retention all;
  all.eigenvalues = eigenvalues(sample);
  all.kaiser = kaiser(all.eigenvalues);
  all.empirical_kaiser = verdict_of([&] { return empirical_kaiser_of(sample, all.eigenvalues); });
  all.parallel = verdict_of([&] { return parallel_analysis(sample, options); });
  all.map = verdict_of([&] { return minimum_average_partial(sample); });
  all.bic = verdict_of([&] { return minimum_bic(sample, most_factors, options.seed); });
  return all;
}

}  // namespace efakit
