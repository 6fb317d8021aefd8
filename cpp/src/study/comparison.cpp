#include "efakit/comparison.hpp"

#include <algorithm>
#include <utility>

#include "efakit/solution.hpp"
#include "efakit/subscales.hpp"
#include "model/fit.hpp"
#include "runtime/crew.hpp"
#include "runtime/parallel.hpp"
#include "study/policy.hpp"

namespace efakit {
namespace {

Compared fitted(const Sample& sample, Index n_factors, const FitOptions& options) {
  Fit model = fit(sample, n_factors, options);
  const Shares parts = shares(model.rotated.variance, sample, options.standardize);
  const MatrixXd pattern = standardized(model, model.loadings());
  std::vector<WeakestFactor> factors;
  for (Index k = 0; const ScaleKey& key : scale_keys(model)) {
    factors.push_back({k, std::ssize(key.items), pattern.col(k).cwiseAbs().maxCoeff(), parts.proportion[k]});
    ++k;
  }
  Statistics indices = statistics(model);
  const auto strength = [](const WeakestFactor& each) { return std::pair(each.n_items, each.proportion); };
  return {.n_factors = n_factors,
          .fit = std::move(model),
          .statistics = std::move(indices),
          .weakest = std::ranges::min(factors, {}, strength)};
}

}  // namespace

std::vector<Compared> compare(const Sample& sample, const std::vector<Index>& counts,
                              const FitOptions& options) {
  if (counts.empty()) throw InputError(Kind::option, "There are no numbers of factors to compare.");
  validate_request(RetentionRule::automatic, options, sample.n_variables());
  const Crew crew;
  const RowsInUse in_use(sample);
  // Rows that were edited are a fault of the whole call, not of one count.
  static_cast<void>(sample.data());
  std::vector<Compared> all;
  for (const Index n_factors : counts) {
    checkpoint();
    try {
      all.push_back(fitted(sample, n_factors, options));
    } catch (const InputError& error) {
      all.push_back({.n_factors = n_factors, .reason = error.finding()});
    }
  }
  return all;
}

}  // namespace efakit
