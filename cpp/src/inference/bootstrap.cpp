#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "efakit/conventions.hpp"
#include "efakit/uncertainty.hpp"
#include "extraction/traits.hpp"
#include "inference/resampling.hpp"
#include "linalg/indexing.hpp"
#include "model/each.hpp"
#include "rotation/rotate.hpp"
#include "runtime/checks.hpp"
#include "runtime/message.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

constexpr Message failed_resamples{
    "failed_resamples", Kind::convergence,
    "{n_failed} of {n_replications} resamples could not be fitted or did not converge, and are left out. If "
    "they are many, the standard errors are too small.",
    "{n_replications} 个重抽样本中有 {n_failed} 个无法拟合或未收敛，已被略去。若数量较多，标准误会偏小。"};

enum class Refit : unsigned char { failed, proper, heywood };

/// Whether the method runs to a fixed point, so that a start nearby changes only the time it takes.
bool can_start_warm(const Fit& fit) {
  const FitOptions& options = fit.options;
  return traits_of(options.method).iterates && !rules_of(options.convention).communality_tolerance &&
         options.max_iter > 1 && fit.extraction.converged;
}

/// Follows the full sample's solution into each resample. If the extraction met rival optima, another may win
/// in a resample, so each is searched as the full sample was.
class Refitter {
 public:
  explicit Refitter(const Fit& fit)
      : fit_(fit), options_(fit.options), rescales_(rescales_rotation(options_)) {
    options_.rotation = {};
    options_.rotation.method = RotationMethod::none;
    if (fit.extraction.n_optima > 1) return;
    options_.n_starts = 1;
    if (can_start_warm(fit)) {
      options_.start = fit.uniquenesses();
      map(options_.start) = map(options_.start).cwiseMax(0);
      options_.start_loadings = fit.extraction.loadings;
    }
  }

  [[nodiscard]] FitOptions options_with_rotation() const {
    FitOptions options = options_;
    options.rotation = fit_.options.rotation;
    return options;
  }

  Refit refit(const Sample& resample, Prepared* prepared, Index column, Replicates& replicates) const {
    const Extraction extraction = prepared != nullptr
                                      ? std::move(prepared->extraction)
                                      : estimate(resample, fit_.n_factors(), options_).extraction;
    const Rotated rotated = prepared != nullptr && prepared->rotated
                                ? *std::move(prepared->rotated)
                                : rotate_near(extraction.loadings, fit_.loadings(), fit_.options.rotation,
                                              options_.convention, rescales_ ? resample.std_dev() : Vector());
    // Where max_iter stopped the full fit too, the stopped solution is the estimate in question.
    if (!rotated.converged || (!extraction.converged && fit_.extraction.converged)) return Refit::failed;
    map(replicates.loadings).col(column) = map(rotated.loadings).reshaped();
    map(replicates.factor_correlations).col(column) = map(rotated.factor_correlations).reshaped();
    map(replicates.uniquenesses).col(column) = map(extraction.uniquenesses);
    return extraction.heywood.empty() ? Refit::proper : Refit::heywood;
  }

 private:
  const Fit& fit_;
  FitOptions options_;
  bool rescales_;
};

Replicates room_for(Index n_replications, Index p, Index m) {
  if (n_replications < 2) throw InputError(Kind::option, "n_replications must be 2 or more.");
  require_memory(2.0 * static_cast<double>(n_replications) * static_cast<double>((p * m) + (m * m) + p + 4),
                 "the replicates");
  return {.loadings = Matrix(p * m, n_replications),
          .factor_correlations = Matrix(m * m, n_replications),
          .uniquenesses = Matrix(p, n_replications)};
}

void drop_failures(Replicates& replicates, const std::vector<Refit>& outcomes) {
  std::vector<Index> kept;
  for (Index column = 0; const Refit outcome : outcomes) {
    if (outcome != Refit::failed) kept.push_back(column);
    ++column;
  }
  if (kept.size() == outcomes.size()) return;
  for (Matrix* each : {&replicates.loadings, &replicates.factor_correlations, &replicates.uniquenesses}) {
    *each = to_matrix(map(*each)(AllIndices(), kept));
  }
}

/// Of each row.
VectorXd standard_deviations(const Matrix& replicates) {
  const auto count = static_cast<double>(replicates.cols());
  VectorXd means = VectorXd::Zero(replicates.rows());
  for (Index j = 0; j < replicates.cols(); ++j) means += map(replicates).col(j);
  means /= count;
  VectorXd squares = VectorXd::Zero(replicates.rows());
  for (Index j = 0; j < replicates.cols(); ++j) squares += (map(replicates).col(j) - means).cwiseAbs2();
  return (squares / (count - 1)).cwiseSqrt();
}

StandardErrors spread_of(const Replicates& replicates, Index p, Index m) {
  return {
      .loadings = to_matrix(standard_deviations(replicates.loadings).reshaped(p, m)),
      .factor_correlations = to_matrix(standard_deviations(replicates.factor_correlations).reshaped(m, m)),
      .uniquenesses = to_vector(standard_deviations(replicates.uniquenesses))};
}

}  // namespace

Bootstrap bootstrap(const Fit& fit, Index n_replications, std::uint64_t seed) {
  const Index p = fit.sample.n_variables();
  const Index m = fit.n_factors();
  Replicates replicates = room_for(n_replications, p, m);
  const RowsInUse in_use(fit.sample);
  const Resampler resampler(fit.sample, !fit.options.standardize);
  const Refitter refitter(fit);
  std::vector<Refit> outcomes(static_cast<std::size_t>(n_replications), Refit::failed);
  InputError first_refusal(Kind::undefined, "It did not converge.");
  const auto draw = [&](Index index) {
    Random random(seed, static_cast<std::uint64_t>(index));
    return resampler.draw(random);
  };
  const auto refit = [&](Index index, const Sample& resample, Prepared* prepared, int /*worker*/) {
    outcomes[static_cast<std::size_t>(index)] = refitter.refit(resample, prepared, index, replicates);
  };
  const auto refuse = [&](Index index, const InputError& error) {
    if (index == 0) first_refusal = error;
  };
  const double flops = static_cast<double>(n_replications) * (3e5 + (300 * static_cast<double>(p * p * m)));
  for_each_sample(
      {n_replications, p, m, refitter.options_with_rotation(), draw, refit, refuse, &fit.loadings()},
      worker_count(n_replications, flops));

  const Index n_failed = std::ranges::count(outcomes, Refit::failed);
  if (n_replications - n_failed < 2) {
    throw InputError(
        Kind::undefined,
        "The bootstrap failed in " + std::to_string(n_failed) + " of " + std::to_string(n_replications) +
            " resamples. A resample repeats some rows and leaves out about a third. The first failure: " +
            first_refusal.pattern(),
        first_refusal.columns());
  }
  drop_failures(replicates, outcomes);
  StandardErrors errors = spread_of(replicates, p, m);
  return {.fit = fit,
          .replicates = std::move(replicates),
          .standard_errors = std::move(errors),
          .n_failed = n_failed,
          .n_heywood = std::ranges::count(outcomes, Refit::heywood),
          .is_parametric = resampler.is_parametric(),
          .findings =
              n_failed == 0
                  ? Findings()
                  : Findings{failed_resamples({{"n_failed", n_failed}, {"n_replications", n_replications}})}};
}

}  // namespace efakit
