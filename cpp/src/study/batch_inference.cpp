// The tests, standard errors and intervals of a batch.
#include <algorithm>
#include <atomic>
#include <cmath>
#include <functional>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "correlation/design.hpp"
#include "efakit/memory.hpp"
#include "efakit/storage.hpp"
#include "efakit/uncertainty.hpp"
#include "inference/chi_square.hpp"
#include "inference/distributions.hpp"
#include "inference/robust/estimator.hpp"
#include "runtime/message.hpp"
#include "runtime/parallel.hpp"
#include "study/stacks.hpp"

namespace efakit {
namespace {

constexpr Message items_without_errors{
    "items_without_errors", Kind::data,
    "{count} of {n_items} items have NaN for their standard errors, apart from any that are invalid, "
    "unconverged or Heywood cases. Item {item}: {reason}",
    "除无效、未收敛或出现 Heywood 现象者外，{n_items} 项中另有 {count} 项的标准误为 NaN。第 {item} "
    "项：{reason}"};

/// An item as a whole fit, and where it stands in the stacks.
struct Placed {
  Index item;
  Positions variables;
  Positions places;
  Fit fit;
};

Placed placed(const Fits& fits, Index item, const Samples& samples) {
  StackedItem stacked = take(fits, item);
  return {item, stacked.variables, stacked.places, fit_of(fits, item, std::move(stacked), samples)};
}

bool is_fitted(const Outcome& outcome) { return outcome.status != Status::invalid; }

void for_each_fit(const Fits& fits, const Samples& samples, const std::function<void(const Placed&)>& use) {
  if (samples.size() != fits.size()) throw InputError(Kind::mismatch, "Each item needs its data.");
  const auto visit = [&](Index item, int /*worker*/) {
    if (!is_fitted(fits.outcomes[static_cast<std::size_t>(item)])) return;
    const Placed each = placed(fits, item, samples);
    const RowsInUse rows(each.fit.sample, true);
    const SharedInfluences influences(each.fit.sample);
    use(each);
  };
  parallel_for(fits.size(), workers_for(fits, 1e6), visit, Progress::counted);
}

/// Lets the other items go on where one has no standard errors, and keeps the first reason.
class Refusals {
 public:
  template <class Work>
  void attempt(const Placed& each, const Work& work) {
    try {
      work();
      has_any_ = true;
    } catch (const InputError& error) {
      // Those have been warned of already.
      if (!each.fit.converged() || !each.fit.extraction.heywood.empty()) return;
      const std::scoped_lock lock(mutex_);
      if (count_++ > 0 && each.item > first_) return;
      first_ = each.item;
      reason_ = in_batch(error.finding(), each.variables);
    }
  }

  [[nodiscard]] bool are_all() const { return count_ > 0 && !has_any_; }

  void require_some() const {
    if (are_all()) throw InputError(reason_);
  }

  [[nodiscard]] Findings findings(Index n_items) const {
    if (count_ == 0) return {};
    return {items_without_errors(
        {{"count", count_}, {"n_items", n_items}, {"item", first_}, {"reason", reason_}})};
  }

 private:
  std::mutex mutex_;
  std::atomic<bool> has_any_ = false;
  Index count_ = 0;
  Index first_ = 0;
  Finding reason_;
};

Matrix blank_like(const Matrix& stack) {
  require_memory(static_cast<double>(stack.rows()) * static_cast<double>(stack.cols()), "the results");
  return {stack.rows(), stack.cols(), not_a_number};
}

/// Whether the rows' influences, which the test and the errors both rest on, are much of the work. The first
/// valid item stands for all.
bool share_their_work(const Fits& fits, const Samples& samples) {
  const auto first = std::ranges::find_if(fits.outcomes, is_fitted);
  if (first == fits.outcomes.end() || samples.size() != fits.size()) return false;
  const Fit fit = placed(fits, first - fits.outcomes.begin(), samples).fit;
  return is_robust(fit) && !fit.sample.has_normal_theory() && errors_are_cheap(fit);
}

/// An item that has none at all costs the others nothing.
Statistics statistics_of(const Placed& each) {
  Statistics found;
  try {
    found = statistics(each.fit);
  } catch (const InputError& error) {
    found.notes = {error.finding()};
  }
  for (Finding& note : found.notes) note = in_batch(std::move(note), each.variables);
  found.note = text_of(found.notes);
  return found;
}

enum class Wanted : unsigned char { statistics, standard_errors };

Inferences infer(const Fits& fits, const Samples& samples, Wanted wanted) {
  const bool gives_both = share_their_work(fits, samples);
  Inferences result;
  if (gives_both || wanted == Wanted::statistics) {
    require_memory(static_cast<double>(fits.size()) * 128, "the statistics");
    result.statistics.emplace(fits.outcomes.size());
  }
  if (gives_both || wanted == Wanted::standard_errors) {
    result.standard_errors = {blank_like(fits.loadings), blank_like(fits.factor_correlations),
                              blank_like(fits.uniquenesses)};
  }
  Refusals refusals;
  for_each_fit(fits, samples, [&](const Placed& each) {
    if (result.statistics) (*result.statistics)[static_cast<std::size_t>(each.item)] = statistics_of(each);
    if (!result.standard_errors) return;
    refusals.attempt(each, [&, &stacks = *result.standard_errors] {
      const StandardErrors own = standard_errors(each.fit);
      put(stacks.loadings, each.item, fits.n_factors, own.loadings, each.variables, each.places);
      put(stacks.factor_correlations, each.item, fits.n_factors, own.factor_correlations, each.places,
          each.places);
      put(stacks.uniquenesses, each.item, own.uniquenesses, each.variables);
    });
  });
  if (wanted == Wanted::standard_errors) refusals.require_some();
  if (refusals.are_all()) result.standard_errors.reset();
  if (result.standard_errors) result.standard_errors->findings = refusals.findings(fits.size());
  return result;
}

}  // namespace

Inferences statistics(const Fits& fits, const Samples& samples) {
  return infer(fits, samples, Wanted::statistics);
}

Inferences standard_errors(const Fits& fits, const Samples& samples) {
  return infer(fits, samples, Wanted::standard_errors);
}

std::pair<Matrix, Matrix> factor_correlation_interval(const Fits& fits, const Samples& samples,
                                                      double level) {
  check_level(level);
  std::pair limits(blank_like(fits.factor_correlations), blank_like(fits.factor_correlations));
  Refusals refusals;
  for_each_fit(fits, samples, [&](const Placed& each) {
    refusals.attempt(each, [&] {
      const auto [lower, upper] = factor_correlation_interval(each.fit, level);
      put(limits.first, each.item, fits.n_factors, lower, each.places, each.places);
      put(limits.second, each.item, fits.n_factors, upper, each.places, each.places);
    });
  });
  refusals.require_some();
  return limits;
}

std::vector<std::string> save_items(const Fits& fits, const Samples& samples) {
  std::vector<std::string> saved(fits.outcomes.size());
  for_each_fit(fits, samples, [&](const Placed& each) {
    saved[static_cast<std::size_t>(each.item)] = save(each.fit, {}, Encoding::msgpack);
  });
  return saved;
}

Matrix Fits::tests(const std::function<Sample(Index)>& sample_of) const {
  Matrix result(size(), 2, not_a_number);
  const double flops_each = sample_of ? 1e3 * std::pow(static_cast<double>(n_variables), 2) : 1e3;
  const auto test = [&](Index item, int /*worker*/) {
    const Outcome& outcome = outcomes[static_cast<std::size_t>(item)];
    double chi2 = outcome.chi2;
    if (std::isnan(chi2) && sample_of && is_fitted(outcome))
      chi2 = statistics(at(item, sample_of(item))).chi2.value_or(not_a_number);
    if (std::isnan(chi2)) return;
    const Index p = n_variables - map(uniquenesses).col(item).array().isNaN().count();
    result(item, 0) = chi2;
    result(item, 1) =
        chi_square_upper_tail(chi2, static_cast<double>(degrees_of_freedom(p, outcome.n_factors)));
  };
  parallel_for(size(), worker_count(size(), static_cast<double>(size()) * flops_each), test);
  return result;
}

}  // namespace efakit
