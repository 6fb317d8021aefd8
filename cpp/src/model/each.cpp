#include "model/each.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

#include "correlation/state.hpp"
#include "extraction/together.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

// Descents differ in length, so the lanes stay full only if there are several items for each.
constexpr Index shortest_run = 8;
constexpr Index longest_run = 64;
// So many fill the widest vector. They are rotated and used while their buffers are still in the cache.
constexpr std::size_t group_size = 8;
// A sample may keep a few numbers for each row. No more rows than this wait at a time.
constexpr Index most_rows = 250'000;

template <class Work>
void attempt(const EachSample& each, Index item, const Work& work) {
  try {
    work();
  } catch (const InputError& error) {
    each.refuse(item, error);
  }
}

/// Returns how many items it took.
Index take_together(const EachSample& each, Index first, Index most, int worker) {
  std::vector<std::optional<Sample>> samples(static_cast<std::size_t>(most));
  std::vector<const Sample*> made;
  made.reserve(samples.size());
  for (Index n_rows = 0; made.size() < samples.size() && n_rows < most_rows;) {
    // A matrix takes hardly longer than a look at the clock.
    if (made.empty() || n_rows > 0) checkpoint();
    const Index item = first + std::ssize(made);
    std::optional<Sample>& sample = samples[made.size()];
    attempt(each, item, [&] { sample = each.make(item); });
    made.push_back(sample ? &*sample : nullptr);
    if (sample) n_rows += sample->state().rows.count;
  }
  std::vector<std::optional<Extraction>> extractions = extract_together(made, each.n_factors, each.options);
  std::vector<std::optional<Prepared>> group;
  for (std::size_t k = 0; k < made.size(); ++k) {
    if (k % group_size == 0) {
      group.clear();
      group = prepare_together(std::span(extractions).subspan(k, std::min(group_size, made.size() - k)),
                               each.options, each.reference);
    }
    if (made[k] == nullptr) continue;
    std::optional<Prepared>& prepared = group[k % group_size];
    if (!prepared || !prepared->rotated) checkpoint();
    const Index item = first + static_cast<Index>(k);
    attempt(each, item, [&] { each.use(item, *made[k], prepared ? &*prepared : nullptr, worker); });
  }
  return std::ssize(made);
}

}  // namespace

void for_each_sample(const EachSample& each, int n_workers) {
  const bool are_together =
      each.n_factors > 0 && gains_together(each.n_variables, each.n_factors, each.options);
  const Index run = std::clamp(each.count / (4 * Index{n_workers}), shortest_run, longest_run);
  const auto take = [&](Index item, int worker) {
    if (!are_together) return attempt(each, item, [&] { each.use(item, each.make(item), nullptr, worker); });
    // The first item of a run does the work of all.
    if (item % run != 0) return;
    for (const Index end = std::min(item + run, each.count); item < end;)
      item += take_together(each, item, end - item, worker);
  };
  parallel_for(each.count, n_workers, take, Progress::counted);
}

}  // namespace efakit
