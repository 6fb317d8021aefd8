// A descent from the last window's solution takes a fraction of a search, but stays at its optimum when a
// rival has become better. So some windows, the anchors, get the whole search. Between two of them the
// optima of both are followed, and each window keeps the better.
#include "efakit/rolling.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numbers>
#include <optional>
#include <utility>
#include <vector>

#include "efakit/conventions.hpp"
#include "extraction/traits.hpp"
#include "model/alignment.hpp"
#include "runtime/crew.hpp"
#include "runtime/parallel.hpp"
#include "study/policy.hpp"
#include "study/stacks.hpp"

namespace efakit {
namespace {

// The share of a window's weight that is replaced from one anchor to the next. On daily stock returns, 1/8
// left a tenth of the windows over 2 above a default fit in chi-square, and 1/32 gained little on this.
constexpr double turnover = 1.0 / 16;
// Two descents to one optimum end far closer than this, relative to 1 plus its value.
constexpr double same_objective = 1e-9;

/// Whether the method minimises, so that a start changes only which optimum it finds, and optima compare.
bool can_follow(Method method, const FitOptions& options) {
  const MethodTraits& traits = traits_of(method);
  return traits.iterates && traits.weighting != ResidualWeighting::none && !traits.has_textbook_form &&
         !rules_of(options.convention).has_single_start;
}

Index anchor_spacing(const WindowOptions& options) {
  auto span = static_cast<double>(options.window);
  if (options.halflife) {
    const double life = *options.halflife / std::numbers::ln2;
    span = std::min(span, -life * std::expm1(-span / life));
  }
  return std::max(static_cast<Index>(turnover * span) / options.step, Index{1});
}

/// Gives `options` the solution of `neighbour` as the start of `variables`, in the units of `sample`. A new
/// variable starts with no loadings.
void start_at_neighbour(const StackedItem& neighbour, const Positions& variables, const Sample& sample,
                        FitOptions& options) {
  const Extraction& known = neighbour.extraction;
  const VectorXd deviations = implied_deviations(known, options);
  const Index p = sample.n_variables();
  options.n_starts = 1;
  options.start.resize(static_cast<std::size_t>(p));
  options.start_loadings = Matrix(p, known.loadings.cols());
  for (Index i = 0; i < p; ++i) {
    const double unit = options.standardize ? 1 : map(sample.std_dev())[i];
    const Index own = neighbour.variables.find(variables[i]);
    map(options.start)[i] = unit * unit;
    if (own >= known.loadings.rows() || neighbour.variables[own] != variables[i]) continue;
    const double scale = options.standardize ? 1 : unit / deviations[own];
    map(options.start)[i] = scale * scale * map(known.uniquenesses)[own];
    map(options.start_loadings).row(i) = scale * map(known.loadings).row(own);
  }
}

/// How a solution compared with what its window had.
enum class Trial : unsigned char { failed, worse, same, better };

/// The windows' unrotated solutions. Different windows may be worked on at once.
class Extractions {
 public:
  Extractions(const Windows& windows, const FactorCount& n_factors, const FitOptions& options)
      : windows_(windows),
        n_factors_(n_factors),
        fits_(allocate(windows.samples().size(), windows.samples().n_variables(),
                       n_factors.number() != nullptr ? *n_factors.number() : 1, options)),
        waiting_(n_factors.number() != nullptr ? 0 : fits_.outcomes.size()) {
    fits_.options.rotation = {.method = RotationMethod::none};
    fits_.is_rolling = true;
  }

  [[nodiscard]] const Fits& fits() const { return fits_; }
  [[nodiscard]] Fits finished() && { return waiting_.empty() ? std::move(fits_) : widened(fits_, waiting_); }

  /// As fit() would. Returns whether that is better than what the window had.
  bool fit_afresh(Index item, Minimizer& minimizer) {
    const Positions variables{windows_.variables(item)};
    try {
      const Sample sample = windows_.samples()(item);
      const RowsInUse in_use(sample, true);
      Fit fit = fit_or_refuse(sample, n_factors_, options_for(fits_.options, variables), minimizer);
      if (compared(fit, outcome(item)) != Trial::better) return false;
      keep(item, variables, sample, std::move(fit));
      return true;
    } catch (const InputError& error) {
      const std::scoped_lock lock(mutex_);
      if (outcome(item).status == Status::invalid)
        fits_.errors.emplace(item, InputError(in_batch(error.finding(), variables)));
      return false;
    }
  }

  /// Whether the descent to this window was so much longer than the last that its optimum may have given way.
  [[nodiscard]] bool has_struggled(Index item) const {
    return outcome(item).n_iterations >= 2 * outcome(item - 1).n_iterations;
  }

  /// Keeps a better solution, unless it is only a `test`.
  Trial follow(Index from, Index item, Minimizer& minimizer, bool is_test = false) {
    const Outcome& source = outcome(from);
    if (source.status != Status::ok || !can_follow(source.method, fits_.options)) return Trial::failed;
    if (has_failed(item)) return Trial::failed;
    const Positions variables{windows_.variables(item)};
    try {
      const Sample sample = windows_.samples()(item);
      const RowsInUse in_use(sample, true);
      FitOptions options = fits_.options;
      start_at_neighbour(take(fits_, from), variables, sample, options);
      Fit fit = fit_or_refuse(sample, n_factors_, options, minimizer);
      if (!fit.converged() || fit.options.method != source.method) return Trial::failed;
      const Trial trial = compared(fit, outcome(item));
      if (trial == Trial::better && !is_test) keep(item, variables, sample, std::move(fit));
      return trial;
    } catch (const InputError&) {
      return Trial::failed;
    }
  }

  /// Follows an optimum from a window, a step of 1 or -1 at a time and at most to `last`, while it is better.
  /// Returns the window that it got to.
  Index spread(Index from, Index step, Index last, Minimizer& minimizer) {
    while (from != last && follow(from, from + step, minimizer) == Trial::better) from += step;
    return from;
  }

 private:
  [[nodiscard]] const Outcome& outcome(Index item) const {
    return fits_.outcomes[static_cast<std::size_t>(item)];
  }

  bool has_failed(Index item) {
    const std::scoped_lock lock(mutex_);
    return fits_.errors.contains(item);
  }

  static Trial compared(const Fit& fit, const Outcome& rival) {
    if (rival.status == Status::invalid) return Trial::better;
    if (rival.method != fit.options.method) return Trial::failed;
    const double gain = rival.objective - fit.extraction.objective;
    if (std::abs(gain) <= same_objective * (1 + std::abs(rival.objective))) return Trial::same;
    return gain > 0 ? Trial::better : Trial::worse;
  }

  void keep(Index item, const Positions& variables, const Sample& sample, Fit fit) {
    store_extras(fits_, item, fit, mutex_, variables);
    StackedItem stacked = item_of(std::move(fit), sample);
    stacked.variables = variables;
    if (waiting_.empty()) {
      store(fits_, item, stacked);
    } else {
      waiting_[static_cast<std::size_t>(item)] = std::move(stacked);
    }
  }

  const Windows& windows_;
  const FactorCount& n_factors_;
  Fits fits_;
  /// Under a rule the results wait here until it is known how wide the stacks must be.
  std::vector<std::optional<StackedItem>> waiting_;
  std::mutex mutex_;
};

/// Each anchor's optimum, followed up to the next anchor. The last window is an anchor too.
void fit_forward(Extractions& extractions, const std::vector<Index>& anchors, int n_workers) {
  const auto fit_run = [&](Index run, int /*worker*/) {
    Minimizer minimizer;
    const Index first = anchors[static_cast<std::size_t>(run)];
    const Index end = run + 1 < std::ssize(anchors) ? anchors[static_cast<std::size_t>(run + 1)] : first + 1;
    for (Index item = first; item < end; ++item) {
      checkpoint();
      if (item == first || extractions.follow(item - 1, item, minimizer) == Trial::failed) {
        extractions.fit_afresh(item, minimizer);
      } else if (extractions.has_struggled(item) && extractions.fit_afresh(item, minimizer)) {
        extractions.spread(item, -1, first, minimizer);
      }
    }
  };
  parallel_for(std::ssize(anchors), n_workers, fit_run, Progress::counted);
}

/// Where a run does not arrive at the next anchor's optimum, the better of the two spreads to the other side.
void reconcile(Extractions& extractions, const std::vector<Index>& anchors, int n_workers) {
  // Threads leave the anchors as they are. What has to cross one waits, and goes in a fixed order.
  struct Crossing {
    bool forward = false;
    bool backward = false;
  };
  std::vector<Crossing> crossings(anchors.size() - 1);
  parallel_for(std::ssize(crossings), n_workers, [&](Index index, int /*worker*/) {
    const auto run = static_cast<std::size_t>(index);
    const Index first = anchors[run] + 1;
    const Index next = anchors[run + 1];
    Minimizer minimizer;
    const Trial trial = extractions.follow(next - 1, next, minimizer, true);
    crossings[run].forward = trial == Trial::better;
    if (trial == Trial::better || trial == Trial::same) return;
    Index reached = extractions.spread(next, -1, first, minimizer);
    // Where two optima are level, a third is likeliest to lead.
    if (trial == Trial::worse && reached > first && extractions.fit_afresh(reached - 1, minimizer)) {
      crossings[run].forward = extractions.spread(reached - 1, 1, next - 1, minimizer) == next - 1;
      reached = extractions.spread(reached - 1, -1, first, minimizer);
    }
    crossings[run].backward = reached == first;
  });
  Minimizer minimizer;
  for (std::size_t run = 0; run < crossings.size(); ++run) {
    if (crossings[run].forward) extractions.spread(anchors[run + 1] - 1, 1, anchors.back(), minimizer);
    if (crossings[run].backward) extractions.spread(anchors[run] + 1, -1, 0, minimizer);
  }
}

}  // namespace

Fits fit_rolling(const Windows& windows, const FactorCount& n_factors, const FitOptions& options) {
  const Samples& samples = windows.samples();
  validate_request(n_factors, options, samples.n_variables());
  const Crew crew;
  Extractions extractions(windows, n_factors, options);
  // A rule has to see each window anew, and costs more than any fit.
  const bool follows = n_factors.number() != nullptr;
  const Index spacing = follows ? anchor_spacing(windows.options()) : 1;
  std::vector<Index> anchors;
  for (Index item = 0; item + 1 < samples.size(); item += spacing) anchors.push_back(item);
  anchors.push_back(samples.size() - 1);
  const int n_workers =
      static_cast<int>(std::min<Index>(workers_for(extractions.fits(), 1e6), std::ssize(anchors)));
  fit_forward(extractions, anchors, n_workers);
  if (follows) reconcile(extractions, anchors, n_workers);
  return rotate(std::move(extractions).finished(), options.rotation, samples);
}

}  // namespace efakit
