#include "efakit/batch.hpp"

#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/each.hpp"
#include "study/policy.hpp"
#include "study/stacks.hpp"

namespace efakit {
namespace {

/// Workers' buffers on cache lines of their own.
struct alignas(128) Workspace {
  Minimizer minimizer;
};

}  // namespace

Fits fit_each(Index count, Index n_variables, const std::function<Sample(Index)>& sample_of,
              const FactorCount& n_factors, const FitOptions& options) {
  validate_request(n_factors, options, n_variables);
  const Index* number = n_factors.number();
  Fits fits = allocate(count, n_variables, number != nullptr ? *number : 1, options);
  // Under a rule the results wait here until it is known how wide the stacks must be.
  std::vector<std::optional<StackedItem>> waiting(number != nullptr ? 0 : static_cast<std::size_t>(count));
  const int n_workers = workers_for(fits, number != nullptr ? 1e5 : 1e6);
  std::vector<Workspace> workspaces(static_cast<std::size_t>(n_workers));
  std::mutex maps_mutex;
  const auto make = [&](Index item) {
    Sample sample = sample_of(item);
    if (sample.n_variables() == n_variables) return sample;
    throw InputError(Kind::mismatch, "This item has " + std::to_string(sample.n_variables()) +
                                         " variables, but the batch has " + std::to_string(n_variables) +
                                         ".");
  };
  const auto use = [&](Index item, const Sample& sample, Prepared* prepared, int worker) {
    const RowsInUse in_use(sample);
    Minimizer& minimizer = workspaces[static_cast<std::size_t>(worker)].minimizer;
    Fit fit = fit_or_refuse(sample, n_factors, options, minimizer, prepared);
    store_extras(fits, item, fit, maps_mutex);
    if (number != nullptr) {
      store(fits, item, item_of(std::move(fit), sample));
    } else {
      waiting[static_cast<std::size_t>(item)] = item_of(std::move(fit), sample);
    }
  };
  const auto refuse = [&](Index item, const InputError& error) {
    const std::scoped_lock lock(maps_mutex);
    fits.errors.emplace(item, error);
  };
  for_each_sample({count, n_variables, number != nullptr ? *number : 0,
                   first_settled(n_factors, options, n_variables), make, use, refuse},
                  n_workers);
  return number != nullptr ? std::move(fits) : widened(fits, waiting);
}

Fits fit_many(const Samples& samples, const FactorCount& n_factors, const FitOptions& options) {
  return fit_each(samples.size(), samples.n_variables(), samples, n_factors, options);
}

Fits fit_many(const DataStack& datasets, const FactorCount& n_factors, const FitOptions& options,
              const SampleOptions& sample_options) {
  const auto sample_of = [&](Index item) { return Sample(datasets[item], sample_options); };
  return fit_each(datasets.count, datasets.first.cols(), sample_of, n_factors, options);
}

Fits fit_matrices(const DataStack& matrices, const FactorCount& n_factors, std::span<const double> n_obs,
                  const FitOptions& options) {
  return fit_many(Samples::from_matrices(matrices, n_obs), n_factors, options);
}

}  // namespace efakit
