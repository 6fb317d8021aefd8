#include "retention/candidates.hpp"

#include <algorithm>

#include "efakit/errors.hpp"
#include "model/fit.hpp"

namespace efakit {
namespace {

// Uniquenesses are then right to about four decimals, which is far inside their sampling error.
constexpr double tolerance_for_counting = 1e-5;

// A factor too few can drive a uniqueness to its bound, and a start there would hold it in a poor optimum.
constexpr double least_start = 0.1;

FitOptions unrotated(Method method) {
  FitOptions options{.method = method};
  options.rotation.method = RotationMethod::none;
  return options;
}

}  // namespace

Method candidate_method(const Sample& sample) {
  if (!sample.has_correlations()) return Method::ml;
  const bool suits_ml = !sample.is_ordinal() && !sample.is_indefinite() && !sample.summary().smoothed;
  return suits_ml ? Method::ml : Method::uls;
}

Fit candidate(const Sample& sample, Index n_factors, std::uint64_t seed) {
  FitOptions options = unrotated(candidate_method(sample));
  options.seed = seed;
  return estimate(sample, n_factors, options);
}

Fit next_candidate(const Sample& sample, Index n_factors, Method method, const Vector& start) {
  FitOptions options = unrotated(method);
  options.n_starts = 1;
  options.tol = tolerance_for_counting;
  for (const double uniqueness : start) options.start.push_back(std::clamp(uniqueness, least_start, 1.0));
  try {
    return estimate(sample, n_factors, options);
  } catch (const InputError& error) {
    if (method == Method::uls || error.kind() != Kind::singular) throw;
  }
  options.method = Method::uls;
  return estimate(sample, n_factors, options);
}

Index most_candidates(const Sample& sample) { return max_factors(sample, unrotated(Method::ml)); }

void check_most_factors(std::optional<Index> most_factors) {
  if (most_factors && *most_factors < 1) throw InputError(Kind::option, "max_factors must be 1 or more.");
}

}  // namespace efakit
