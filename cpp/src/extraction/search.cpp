#include "extraction/search.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "efakit/fit.hpp"
#include "extraction/spectrum.hpp"
#include "extraction/start.hpp"
#include "extraction/textbook_path.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

// A further start first descends only this far. The value is then within about the square of the gradient,
// over the curvature, of its minimum; one that is not within `promising` of the best is not worth converging.
constexpr Stopping loose_stopping{.tolerance = 1e-4, .max_iterations = 500};
constexpr double promising = 1e-3;
// A converged optimum replaces an unconverged point even if it is higher by the error of a loose descent.
constexpr double loose_error = 1e-7;
// Leaving a saddle lowers the value, so it cannot cycle but by rounding. This limit covers that case.
constexpr int max_exchanges = 8;
constexpr int max_rounds = 3;
// The textbook iteration can creep for thousands of steps. After 25, SPSS's limit, a search costs less than
// going on. Where there may be no search, it is followed further.
constexpr int textbook_steps_before_search = 25;
constexpr int textbook_steps = 500;
// A random start draws each uniqueness from 0 up to this multiple of the classical one, which the optimum
// seldom exceeds, since psi_i <= 1 / (R^-1)_ii wherever the model holds.
constexpr double random_reach = 1.2;
// Correlations under this are no common variance: their squares are lost in the rounding of the criterion.
constexpr double no_correlation = 1e-7;

/// How many starts of each kind a round of the search makes.
struct Round {
  Index pins;
  Index exchanges;
  Index mixtures;
};

/// A start costs O(p^2 m), and one variable matters less the more there are.
Round first_round(Index n_variables) {
  if (n_variables > 1000) return {0, 1, 0};
  return n_variables > 150 ? Round{3, 2, 0} : Round{8, 4, 0};
}

Round second_round(Index n_variables) {
  if (n_variables > 1000) return {1, 1, 0};
  return n_variables > 150 ? Round{3, 2, 0} : Round{12, 6, 6};
}

class Search {
 public:
  Search(Minimizer& minimizer, const Criterion& criterion, Bounds& bounds, const SearchOptions& options,
         const Parameters& start)
      : minimizer_(minimizer),
        criterion_(criterion),
        bounds_(bounds),
        options_(options),
        classical_(start.uniquenesses()),
        n_factors_(start.n_factors()),
        random_(options.seed) {}

  BestOptimum run(Parameters start) {
    bool is_exact = false;
    std::optional<Neighbourhood> around;
    std::optional<Destination> textbook;
    best_ = descend(std::move(start), 0, [&](const Optimum& optimum, Spectrum& spectrum) {
      is_exact = spectrum.is_exact();
      if (is_exact) return;
      if (options_.follows_textbook && optimum.converged) {
        const int most_steps = options_.n_starts == automatic ? textbook_steps_before_search : textbook_steps;
        textbook = textbook_destination(criterion_, bounds_, classical_, n_factors_, spectrum, most_steps);
      }
      if (wants_more_starts(optimum, spectrum, textbook)) around = spectrum.neighbourhood();
    });
    if (is_exact) drop_idle_factors();
    if (best_.converged && (around || textbook))
      known_optima_.push_back({best_.point.uniquenesses(), best_.value});
    if (textbook) keep_if_new(descend(std::move(textbook->point), 0));
    if (around) explore(*around);
    return {std::move(best_), std::max(static_cast<int>(known_optima_.size()), 1)};
  }

 private:
  /// Descends to a minimum, leaving any saddle that holds the wrong eigenvectors, and shows it to `inspect`.
  template <class Inspect>
  Optimum descend(Parameters start, int n_iterations, const Inspect& inspect) {
    for (int n_exchanges = 0;; ++n_exchanges) {
      const Stopping stopping{options_.stopping.tolerance, options_.stopping.max_iterations - n_iterations};
      Optimum optimum = minimizer_.minimize(criterion_, bounds_, std::move(start), stopping);
      n_iterations = optimum.n_iterations += n_iterations;
      Spectrum spectrum(criterion_, optimum.point);
      const bool is_saddle = optimum.converged && !spectrum.is_top();
      if (is_saddle && n_exchanges < max_exchanges) {
        start = spectrum.exchanged();
        continue;
      }
      optimum.converged = optimum.converged && !is_saddle;
      inspect(optimum, spectrum);
      return optimum;
    }
  }

  Optimum descend(Parameters start, int n_iterations) {
    return descend(std::move(start), n_iterations, [](const Optimum&, Spectrum&) {});
  }

  [[nodiscard]] bool wants_more_starts(const Optimum& optimum, Spectrum& spectrum,
                                       const std::optional<Destination>& textbook) const {
    if (options_.n_starts != automatic) return options_.n_starts > 1;
    if (options_.follows_textbook) return textbook && !textbook->has_slowed;
    const bool on_bound = bounds_.is_reached(optimum.point.uniquenesses());
    return !optimum.converged || on_bound || !spectrum.has_clear_gap();
  }

  [[nodiscard]] bool may_start() const {
    return options_.n_starts == automatic || n_starts_made_ < options_.n_starts;
  }

  /// An exact fit with factors to spare is not unique. The fewest factors that fit are.
  void drop_idle_factors() {
    if (map(*criterion_.correlations().dense()).isIdentity(no_correlation)) {
      best_.point.loadings().setZero();
      best_.point.uniquenesses().setOnes();
      return;
    }
    for (Index count = n_factors_ - 1; count > 0; --count) {
      bool is_exact = false;
      Optimum fewer = descend(start_at(criterion_, classical_, count), 0,
                              [&](const Optimum& optimum, Spectrum& spectrum) {
                                is_exact = optimum.converged && spectrum.is_exact();
                              });
      if (!is_exact) return;
      MatrixXd padded = MatrixXd::Zero(classical_.size(), n_factors_);
      padded.leftCols(count) = fewer.point.loadings();
      fewer.point = parameters(padded, fewer.point.uniquenesses());
      best_ = std::move(fewer);
    }
  }

  /// One round around the first optimum. If that shows others, the surface is rough, and further rounds
  /// follow around the best one for as long as they improve on it.
  void explore(const Neighbourhood& around) {
    const Index size = classical_.size();
    const Round first = first_round(size);
    try_round(around, classical_, first, 0);
    if (options_.n_starts == automatic && known_optima_.size() <= 1) return;

    const Round later = second_round(size);
    try_round(around, classical_, {later.pins, 0, 0}, first.pins);
    double before = infinity;
    for (int round = 0; round < max_rounds && best_.value < before && may_start(); ++round) {
      before = best_.value;
      Parameters point = best_.point;
      try_round(Spectrum(criterion_, point).neighbourhood(), point.uniquenesses(), later, 0);
    }
    // A given number of starts is made up with random ones.
    while (n_starts_made_ < options_.n_starts) {
      VectorXd uniquenesses = classical_;
      for (double& psi : uniquenesses) psi = psi * random_reach * random_.uniform();
      bounds_.enforce(uniquenesses);
      try_start(start_at(criterion_, uniquenesses, n_factors_));
    }
  }

  void try_round(const Neighbourhood& around, const VectorXd& uniquenesses, const Round& round,
                 Index first_pin) {
    for (Index rank = first_pin; rank < std::min(first_pin + round.pins, uniquenesses.size()); ++rank) {
      if (may_start()) try_start(around.pinned(criterion_, bounds_, uniquenesses, rank));
    }
    for (Index choice = 0; choice < std::min(round.exchanges, around.n_exchanges()); ++choice) {
      if (may_start()) try_start(around.exchanged(choice));
    }
    for (Index count = 0; count < round.mixtures && may_start(); ++count) try_start(around.mixed(random_));
  }

  /// Descends loosely, and converges only where that leads somewhere new and promising.
  void try_start(Parameters start) {
    checkpoint();
    ++n_starts_made_;
    const Stopping loosely{std::max(loose_stopping.tolerance, options_.stopping.tolerance),
                           std::min(loose_stopping.max_iterations, options_.stopping.max_iterations)};
    Optimum found = minimizer_.minimize(criterion_, bounds_, std::move(start), loosely, known_optima_);
    if (!found.converged || is_near(known_optima_, bounds_, found.point.uniquenesses(), found.value)) return;
    if (found.value < best_.value + promising || !best_.converged) {
      keep_if_new(descend(std::move(found.point), found.n_iterations));
    } else {
      known_optima_.push_back({found.point.uniquenesses(), found.value});
    }
  }

  void keep_if_new(Optimum found) {
    const auto ties = [&](const KnownOptimum& known) {
      return std::abs(known.value - found.value) < same_value + found.rounding;
    };
    if (!found.converged || std::ranges::any_of(known_optima_, ties)) return;
    known_optima_.push_back({found.point.uniquenesses(), found.value});
    if (found.value < best_.value + (best_.converged ? 0 : loose_error)) best_ = std::move(found);
  }

  Minimizer& minimizer_;
  const Criterion& criterion_;
  Bounds& bounds_;
  const SearchOptions& options_;
  VectorXd classical_;
  Index n_factors_;
  int n_starts_made_ = 1;
  Random random_;
  Optimum best_;
  std::vector<KnownOptimum> known_optima_;
};

}  // namespace

BestOptimum find_optimum(Minimizer& minimizer, const Criterion& criterion, Bounds& bounds, Parameters start,
                         const SearchOptions& options) {
  bounds.enforce(start.uniquenesses());
  Search search(minimizer, criterion, bounds, options, start);
  return search.run(std::move(start));
}

}  // namespace efakit
