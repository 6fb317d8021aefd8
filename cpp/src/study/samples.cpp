#include <mutex>
#include <string>
#include <unordered_map>
#include <utility>

#include "correlation/state.hpp"
#include "efakit/batch.hpp"
#include "efakit/storage.hpp"
#include "kernels/prefetch.hpp"
#include "study/stacks.hpp"

namespace efakit {
namespace {

// About 40,000 samples of 12 items. Beyond that, a sample is measured again when it is needed.
constexpr Index most_bytes_kept = Index{256} << 20U;

/// One pass gives the Pearson correlations of complete rows, which takes about as long as checking kept ones.
bool is_costly(const Sample& sample) {
  return sample.has_rows() &&
         (sample.summary().method != Correlation::pearson || sample.summary().incomplete);
}

/// Its correlations and their weights, what it has for each variable and row, and any copy of the rows.
Index bytes_of(const Sample& sample) {
  const Sample::State& state = sample.state();
  const SampleOptions& options = sample.options();
  const Index p = sample.n_variables();
  const auto of_rows = static_cast<Index>(options.weights.size() + options.frequencies.size() +
                                          (2 * options.clusters.size()) + (2 * options.strata.size()) +
                                          state.rows.positions.size() + state.rows.root_weights.size());
  Index values =
      (sample.is_deferred() ? 0 : 2 * p * p) + (32 * p) + of_rows + (sample.n_data_rows() / 8) + 128;
  for (const Ranks& ranks : sample.summary().ranks) values += 2 * std::ssize(ranks.values);
  return 8 * (values + (state.own_data ? p * state.own_data->rows() : 0));
}

}  // namespace

struct Samples::Store {
  Index n_variables;
  std::function<Sample(Index)> make;
  /// In place of `make`.
  std::vector<std::string> saved;
  /// No thread waits for it, since a child that was forked meanwhile would wait for ever.
  std::mutex mutex;
  std::unordered_map<Index, Sample> kept;
  Index bytes = 0;

  std::optional<Sample> find(Index item) {
    const std::unique_lock lock(mutex, std::try_to_lock);
    const auto found = lock ? kept.find(item) : decltype(kept)::iterator();
    return lock && found != kept.end() ? std::optional(found->second) : std::nullopt;
  }

  void offer(Index item, const Sample& sample) {
    const Index size = bytes_of(sample);
    const std::unique_lock lock(mutex, std::try_to_lock);
    if (lock && bytes + size <= most_bytes_kept && kept.emplace(item, sample).second) bytes += size;
  }
};

Samples::Samples(Index count, Index n_variables, std::function<Sample(Index)> make)
    : store_(std::make_shared<Store>()), count_(count) {
  store_->n_variables = n_variables;
  store_->make = std::move(make);
}

Samples::Samples(const DataStack& datasets, SampleOptions options)
    : Samples(datasets.count, datasets.first.cols(),
              [datasets, own = std::move(options)](Index item) { return Sample(datasets[item], own); }) {}

Samples Samples::from_matrices(const DataStack& matrices, std::span<const double> n_obs) {
  if (matrices.first.rows() != matrices.first.cols()) {
    throw InputError("The matrices must be square, not " + std::to_string(matrices.first.rows()) + " x " +
                     std::to_string(matrices.first.cols()) + ". For data sets, use fit_many.");
  }
  if (n_obs.size() > 1 && std::ssize(n_obs) != matrices.count) {
    throw InputError(Kind::option, "n_obs must be one number, or one for each of the " +
                                       std::to_string(matrices.count) + " matrices.");
  }
  return {matrices.count, matrices.first.cols(),
          [matrices, sizes = Vector(n_obs.begin(), n_obs.end())](Index item) {
            // The next small matrix arrives from memory while this one is read.
            if (item + 1 < matrices.count) Prefetcher(matrices[item + 1]).advance(64);
            if (sizes.empty()) return Sample::from_matrix(matrices[item]);
            return Sample::from_matrix(matrices[item], map(sizes)[sizes.size() == 1 ? 0 : item]);
          }};
}

Samples Samples::from_saved(std::vector<std::string> items, Index n_variables) {
  Samples samples(std::ssize(items), n_variables, {});
  samples.store_->saved = std::move(items);
  return samples;
}

Index Samples::n_variables() const { return store_->n_variables; }

Index Samples::position_of(Index item) const {
  check_items({&item, 1}, count_);
  return positions_ ? (*positions_)[static_cast<std::size_t>(item)] : item;
}

std::optional<Fit> Samples::saved(Index item) const {
  if (store_->make) return {};
  return load(store_->saved[static_cast<std::size_t>(position_of(item))], Encoding::msgpack).value;
}

Sample Samples::operator()(Index item) const {
  if (const std::optional<Fit> fit = saved(item)) return fit->sample;
  const Index position = position_of(item);
  if (std::optional<Sample> kept = store_->find(position)) {
    check_rows(kept->state());
    return *std::move(kept);
  }
  Sample sample = store_->make(position);
  if (is_costly(sample)) store_->offer(position, sample);
  return sample;
}

Samples Samples::select(std::span<const Index> items) const {
  std::vector<Index> positions(items.begin(), items.end());
  for (Index& position : positions) position = position_of(position);
  Samples chosen = *this;
  chosen.count_ = std::ssize(items);
  chosen.positions_ = std::make_shared<const std::vector<Index>>(std::move(positions));
  return chosen;
}

}  // namespace efakit
