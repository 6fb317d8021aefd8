#include "extraction/search.hpp"

#include <optional>
#include <utility>

#include "efakit/fit.hpp"
#include "extraction/spectrum.hpp"
#include "extraction/spectrum_limits.hpp"
#include "extraction/start.hpp"
#include "extraction/survey.hpp"
#include "extraction/textbook_path.hpp"

namespace efakit {
namespace {

// Leaving a saddle lowers the value, so it cannot cycle but by rounding. This limit covers that case.
constexpr int max_exchanges = 8;
// The textbook iteration can creep for thousands of steps. After 25, SPSS's limit, a search costs less than
// going on. Where there may be no search, it is followed further.
constexpr int textbook_steps_before_search = 25;
constexpr int textbook_steps = 500;
// Correlations under this are no common variance: their squares are lost in the rounding of the criterion.
constexpr double no_correlation = 1e-7;

class Search {
 public:
  Search(Minimizer& minimizer, const Criterion& criterion, Bounds& bounds, const SearchOptions& options,
         const Parameters& start)
      : minimizer_(minimizer),
        criterion_(criterion),
        bounds_(bounds),
        options_(options),
        classical_(start.uniquenesses()),
        n_factors_(start.n_factors()) {}

  BestOptimum run(Parameters start) {
    bool is_exact = false;
    std::optional<MatrixXd> next_factors;
    std::optional<Destination> textbook;
    best_ = descend(std::move(start), 0, [&](const Optimum& optimum, Spectrum& spectrum) {
      is_exact = spectrum.is_exact();
      if (is_exact) return;
      if (options_.follows_textbook && optimum.converged) {
        const int most_steps = options_.n_starts == automatic ? textbook_steps_before_search : textbook_steps;
        textbook = textbook_destination(criterion_, bounds_, classical_, n_factors_, spectrum, most_steps);
      }
      if (!wants_more_starts(optimum, spectrum, textbook)) return;
      // Only a large problem's starts need them.
      next_factors = Scouts::fit_lanes(classical_.size(), n_factors_) ? MatrixXd() : spectrum.next_factors();
    });
    if (is_exact) drop_idle_factors();
    if (!textbook && !next_factors) return {std::move(best_)};
    Survey survey(std::move(best_), [this](Parameters point, int n_iterations) {
      return descend(std::move(point), n_iterations);
    });
    if (textbook) survey.converge(std::move(textbook->point), 0);
    if (next_factors) survey.explore(criterion_, bounds_, options_, classical_, std::move(*next_factors));
    return std::move(survey).result();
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
    const bool misfits =
        criterion_.terms().formula == Formula::likelihood &&
        optimum.value > spectrum_limits::noise_misfit(criterion_.correlations().sample(), n_factors_);
    return !optimum.converged || on_bound || misfits || !spectrum.is_beyond_doubt();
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

  Minimizer& minimizer_;
  const Criterion& criterion_;
  Bounds& bounds_;
  const SearchOptions& options_;
  VectorXd classical_;
  Index n_factors_;
  Optimum best_;
};

}  // namespace

BestOptimum find_optimum(Minimizer& minimizer, const Criterion& criterion, Bounds& bounds, Parameters start,
                         const SearchOptions& options) {
  bounds.enforce(start.uniquenesses());
  Search search(minimizer, criterion, bounds, options, start);
  return search.run(std::move(start));
}

}  // namespace efakit
