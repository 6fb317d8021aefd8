#include "extraction/large/optimum.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "extraction/large/descent.hpp"
#include "extraction/large/moves.hpp"
#include "extraction/spectrum.hpp"
#include "extraction/spectrum_limits.hpp"
#include "linalg/products.hpp"
#include "runtime/crew.hpp"

namespace efakit::large {
namespace {

// The renewals of a start, which are steps of subspace iteration. The first number suffices to show a clear
// gap, and to find the guards for given loadings.
constexpr int least_renewals = 3;
constexpr int most_renewals = 6;
// An eigenvalue this close to 1 is that of a factor with nothing to explain.
constexpr double faded = 1.05;
// Values this close are taken for one optimum: ten times the error that a descent leaves.
constexpr double same_optimum = 1e-5;
// A scout that still promises more than this may be on a plateau, and does not count as an optimum.
constexpr double settled = 1e-3;
// Distinct optima differ by about a whole factor. A higher point whose factors are within this sum of squared
// sines of a known optimum's is bound for it. Scouts watch for so many.
constexpr double same_span = 0.1;
constexpr std::size_t most_watched = 6;
// The likeliest exchanges that every round tries, the further starts that it may make where optima abound
// (three for each factor),
// and all the starts of an automatic search.
constexpr Index n_exchanges = 4;
constexpr Index most_further = 20;
constexpr int most_starts = 96;

class ScoreSearch {
 public:
  ScoreSearch(Root root, Bounds& bounds, Index n_factors, const SearchOptions& options)
      : likelihood_(std::move(root), bounds, n_factors),
        descent_(likelihood_, options.stopping.max_iterations),
        options_(options) {}

  /// These two return false if the problem does not suit the scores.
  bool begin(const std::optional<Parameters>& start) {
    const Index n_factors = likelihood_.n_factors();
    MatrixXd block(likelihood_.root().n_rows(), Frame::size_for(n_factors));
    const double scale = 1 / std::sqrt(static_cast<double>(block.rows()));
    Random random(0);
    for (double& value : block.reshaped()) value = scale * (random.uniform() - 0.5);
    best_.point = start ? scores_for(*start) : block.leftCols(n_factors);
    best_.guards = block.rightCols(block.cols() - n_factors);
    for (int count = 1; count <= most_renewals; ++count) {
      if (!descent_.renew(best_)) return false;
      if (count >= least_renewals && (start || has_clear_gap())) break;
    }
    return true;
  }

  bool descend() {
    const auto is_unsuited = [&](const Position& position) {
      return position.frame.weakest() < faded || likelihood_.is_too_precise();
    };
    return descent_.approach(best_, infinity, is_unsuited) && !is_unsuited(best_);
  }

  /// Each round tries the moves around the best optimum, and the next goes on from the best of their ends.
  void explore() {
    is_renewed_ = descent_.renew(best_);
    if (!is_renewed_) return;
    remember(best_);
    const bool is_automatic = options_.n_starts == automatic;
    int n_left = is_automatic ? most_starts : options_.n_starts - 1;
    const auto n_further = static_cast<int>(std::min(3 * likelihood_.n_factors(), most_further));
    Random random(options_.seed);
    std::vector<Candidate> earlier;
    bool has_gained = true;
    const auto attempt = [&](std::optional<Position> scout) {
      if (!scout || n_left == 0) return;
      --n_left;
      if (!reaches_better(*scout)) return;
      best_ = std::move(*scout);
      has_gained = true;
    };
    while (std::exchange(has_gained, false) && n_left > 0) {
      const Moves moves(likelihood_, best_, std::exchange(earlier, {}));
      attempt(moves.sure_exchanges());
      if (has_gained) continue;
      for (Index rank = 0; rank < n_exchanges; ++rank) attempt(moves.exchange(rank));
      // One exchange changes little of what the other variables are worth.
      if (has_gained && !moves.is_rugged()) earlier = moves.candidates();
      const int n_more = is_automatic ? (moves.is_rugged() ? n_further : 0) : n_left;
      for (int count = 0; count < n_more && !has_gained; ++count) {
        std::optional<Position> scout =
            count % 2 == 0 ? moves.exchange(n_exchanges + (count / 2)) : std::nullopt;
        attempt(scout ? std::move(*scout) : moves.random(random));
      }
    }
  }

  /// Renews the frame at the optimum, until it shows that this is no saddle. A gap under 2% takes too long.
  void sharpen() {
    for (int count = 0; count < most_renewals && !is_top(); ++count) {
      if (is_renewed_ && best_.frame.weakest() < 1.02 * best_.frame.next(0)) return;
      is_renewed_ = descent_.renew(best_);
    }
  }

  void polish() { descent_.polish(best_, options_.stopping.tolerance); }

  /// Whether the gap is wide enough to outlast the change of the uniquenesses that is still to come.
  [[nodiscard]] bool has_clear_gap() const { return best_.frame.weakest() > 2 * best_.frame.next(1); }

  /// These two are as for Spectrum, but false where the frame is too rough to tell.
  [[nodiscard]] bool is_top() const {
    return has_clear_gap() || (is_renewed_ && best_.frame.weakest() > 1.01 * best_.frame.next(4));
  }
  [[nodiscard]] bool is_beyond_doubt(const Sample& sample) const {
    using namespace spectrum_limits;
    // A near-duplicate pair has an eigenvalue of only 2, and may be worth as much as a factor with 11.
    const bool may_hide_pair = best_.frame.next(1) > 2 && best_.frame.weakest() < 11;
    return !likelihood_.is_on_bound() && !may_hide_pair &&
           best_.frame.next(1) - 1 <
               std::min(clear_gap_below(best_.frame.weakest() - 1, 1.0), noise_edge(sample));
  }

  [[nodiscard]] BestOptimum result() const {
    return {{.point = likelihood_.parameters(best_.point), .n_iterations = best_.n_iterations},
            std::max(static_cast<int>(values_.size()), 1)};
  }

 private:
  /// A = Z Psi^-1 L (I + L'Psi^-1 L)^-1/2
  [[nodiscard]] MatrixXd scores_for(const Parameters& start) const {
    const ArrayXd scale = start.uniquenesses().cwiseMax(likelihood_.floors()).array().sqrt().inverse();
    const MatrixXd weights = Scores(MatrixXd(start.loadings().array().colwise() * scale)).values;
    const MatrixXd nothing = MatrixXd::Zero(likelihood_.root().n_rows(), weights.cols());
    return likelihood_.root().round_trip<float>(
        nothing, [&](Span variables, Columns<Eigen::MatrixXf> images) {
          for (Index j = 0, i = variables.first; j < variables.size; ++j, ++i) {
            for (Index k = 0; k < weights.cols(); ++k)
              images(k, j) = static_cast<float>(scale[i] * weights(i, k));
          }
        });
  }

  void remember(const Position& optimum) {
    values_.push_back(optimum.value);
    if (spans_.size() == most_watched) spans_.erase(spans_.begin());
    spans_.emplace_back(optimum.frame.vectors().leftCols(likelihood_.n_factors()));
  }

  [[nodiscard]] bool is_near_known(const Position& scout) const {
    const In span = scout.frame.vectors().leftCols(likelihood_.n_factors());
    return std::ranges::any_of(spans_, [&](const MatrixXd& known) {
      return static_cast<double>(span.cols()) - cross(known, span).squaredNorm() < same_span;
    });
  }

  /// Descends. A scout that ends below the best is left renewed.
  bool reaches_better(Position& scout) {
    const auto is_bound_for_known = [&](const Position& position) {
      return position.value > best_.value - likelihood_.rounding() && is_near_known(position);
    };
    if (!descent_.renew(scout) || !descent_.approach(scout, best_.value, is_bound_for_known)) return false;
    double excess = scout.value - best_.value;
    if (std::abs(excess) < likelihood_.rounding()) excess = exact_value(scout) - exact_value(best_);
    const bool is_better = excess < -same_optimum;
    const auto ties = [&](double value) {
      return std::abs(value - scout.value) < likelihood_.rounding() + (10 * scout.promise);
    };
    if (!is_better && (scout.promise > settled || std::ranges::any_of(values_, ties))) return false;
    if (!descent_.renew(scout)) return false;
    if (!is_near_known(scout)) remember(scout);
    return is_better;
  }

  double exact_value(const Position& position) {
    MatrixXd gradient;
    const double value = likelihood_.anchor(position.point, gradient);
    likelihood_.release();
    return value;
  }

  Likelihood likelihood_;
  Descent descent_;
  const SearchOptions& options_;
  Position best_;
  /// Whether the best's frame was made at its optimum.
  bool is_renewed_ = false;
  /// The values of the optima that were reached, and the factors of the last few.
  std::vector<double> values_;
  std::vector<MatrixXd> spans_;
};

/// Has the Minimizer check the end of a search, and take any steps that are left. If `is_top`, the
/// eigenvalues that it leaves out need not be found again.
BestOptimum finish(Minimizer& minimizer, const Criterion& criterion, Bounds& bounds, BestOptimum end,
                   bool is_top, SearchOptions options) {
  options.stopping.max_iterations -= end.n_iterations;
  if (is_top) {
    Optimum checked = minimizer.minimize(criterion, bounds, std::move(end.point), options.stopping);
    options.stopping.max_iterations -= checked.n_iterations;
    end.n_iterations = checked.n_iterations += end.n_iterations;
    const bool is_exact = Spectrum(criterion, checked.point).is_exact();
    const double noise =
        spectrum_limits::noise_misfit(criterion.correlations().sample(), checked.point.n_factors());
    const bool is_suspect =
        !checked.converged || bounds.is_reached(checked.point.uniquenesses()) || checked.value > noise;
    if (!is_exact && (options.n_starts == 1 || !is_suspect)) return {std::move(checked), end.n_optima};
    end.point = std::move(checked.point);
  }
  BestOptimum best = efakit::find_optimum(minimizer, criterion, bounds, std::move(end.point), options);
  best.n_iterations += end.n_iterations;
  best.n_optima += end.n_optima - 1;
  return best;
}

}  // namespace

/// Smaller problems make their starts in lanes. With more factors, many variables hold one nearly alone.
bool suits(Index n_variables, Index n_factors) { return n_variables > 256 && 3 * n_factors <= n_variables; }

std::optional<BestOptimum> find_optimum(Minimizer& minimizer, const Criterion& criterion, Bounds& bounds,
                                        Root root, Index n_factors, const std::optional<Parameters>& start,
                                        const SearchOptions& options) {
  if (root.n_rows() <= Frame::size_for(n_factors)) return {};
  const Crew crew;
  std::optional<ScoreSearch> search(std::in_place, std::move(root), bounds, n_factors, options);
  if (!search->begin(start)) return {};
  const Correlations& correlations = criterion.correlations();
  const auto wants_more_starts = [&] {
    return options.n_starts == automatic ? !search->is_beyond_doubt(correlations.sample())
                                         : options.n_starts > 1;
  };
  SearchOptions rest = options;
  // After a clear gap the Minimizer needs five or six steps, which cost little where R is stored.
  if (correlations.dense() == nullptr || !search->has_clear_gap() || wants_more_starts()) {
    if (!search->descend()) return {};
    if (wants_more_starts()) {
      search->explore();
      rest.n_starts = 1;
    }
    // Through the rows, that costs less than Spectrum's test.
    if (correlations.dense() == nullptr) search->sharpen();
    search->polish();
  }
  BestOptimum end = search->result();
  const bool is_top = search->is_top();
  // Its copy of Z makes room for the Minimizer. The point moves too, to leave that room in one piece.
  search.reset();
  end.point = Parameters(end.point);
  return finish(minimizer, criterion, bounds, std::move(end), is_top, rest);
}

}  // namespace efakit::large
