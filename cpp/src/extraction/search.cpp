// Local optima differ in which variables are near their bound, or in which weak factor they take. So
// each further start pins one variable at the bound, beginning with those that weigh most on the
// eigenvectors around the cut.
#include "extraction/search.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "efakit/fit.hpp"
#include "extraction/spectrum.hpp"
#include "extraction/start.hpp"
#include "runtime/parallel.hpp"
#include "runtime/random.hpp"

namespace efakit {
namespace {

double knob(const char* name, double value) {
  const char* t = std::getenv(name);
  return t ? std::atof(t) : value;
}
const double safe_gap = knob("GAP", 2);
const double scouting_tolerance = knob("SCOUT", 1e-4);
const int PINS = int(knob("PINS", 8));
const int MORE = int(knob("MORE", 30));
const int RAND = int(knob("RAND", 0));
constexpr int max_exchanges = 8;

struct Findings {
  bool is_exact = false;
  /// The variables to pin, most promising first. Empty if the optimum is beyond suspicion.
  std::vector<Index> candidates;
};

class Search {
 public:
  Search(Minimizer& minimizer, const Criterion& criterion, const SearchOptions& options, VectorXd classical)
      : minimizer_(minimizer), criterion_(criterion), options_(options), classical_(std::move(classical)) {}

  BestOptimum run(Parameters start) {
    n_factors_ = start.n_factors();
    Findings findings;
    best_ = settle(std::move(start), &findings);
    if (findings.is_exact) {
      drop_idle_factors();
    } else if (!findings.candidates.empty()) {
      try_further_starts(findings.candidates);
    }
    return {std::move(best_), std::max(static_cast<int>(landmarks_.size()), 1)};
  }

 private:
  /// Descends to a minimum: a saddle that holds the wrong eigenvectors is left for a lower point.
  Optimum settle(Parameters start, Findings* findings, int n_iterations = 0) {
    for (int n_exchanges = 0;; ++n_exchanges) {
      const Stopping stopping{options_.stopping.tolerance, options_.stopping.max_iterations - n_iterations};
      Optimum optimum = minimizer_.minimize(criterion_, std::move(start), stopping);
      n_iterations = optimum.n_iterations += n_iterations;
      Spectrum spectrum(criterion_, optimum.point);
      if (optimum.converged && !spectrum.is_top()) {
        optimum.converged = false;
        if (n_exchanges < max_exchanges) {
          start = spectrum.exchanged();
          continue;
        }
      }
      if (findings != nullptr) inspect(optimum, spectrum, *findings);
      return optimum;
    }
  }

  void inspect(const Optimum& optimum, Spectrum& spectrum, Findings& findings) const {
    findings.is_exact = spectrum.is_exact();
    if (findings.is_exact || options_.n_starts == 1) return;
    if (options_.n_starts == automatic) {
      const bool on_bound = optimum.point.uniquenesses().minCoeff() <= uniqueness_bound;
      if (optimum.converged && !on_bound && spectrum.has_gap(safe_gap)) return;
    }
    const VectorXd weights = spectrum.weights_near_the_cut();
    findings.candidates.resize(static_cast<std::size_t>(weights.size()));
    std::iota(findings.candidates.begin(), findings.candidates.end(), 0);
    std::ranges::stable_sort(findings.candidates, [&](Index a, Index b) { return weights[a] > weights[b]; });
  }

  /// An exact fit with factors to spare is not unique. The fewest factors that fit are.
  void drop_idle_factors() {
    for (Index count = n_factors_ - 1; count >= 0; --count) {
      Parameters fewer = parameters(MatrixXd(classical_.size(), 0), VectorXd::Ones(classical_.size()).eval());
      Optimum optimum = best_;
      if (count > 0) {
        Findings findings;
        optimum = settle(start_at(criterion_, classical_, count), &findings);
        if (!optimum.converged || !findings.is_exact) return;
        fewer = optimum.point;
      } else if (!map(*criterion_.correlations().dense()).isIdentity(1e-7)) {
        return;
      }
      optimum.point = best_.point;
      optimum.point.loadings().setZero();
      optimum.point.loadings().leftCols(count) = fewer.loadings();
      optimum.point.uniquenesses() = fewer.uniquenesses();
      best_ = std::move(optimum);
    }
  }

  /// How many further starts to make. More optima found means a rougher surface, and more starts.
  [[nodiscard]] Index budget() const {
    if (options_.n_starts != automatic) return options_.n_starts - 1;
    const Index n_variables = classical_.size();
    if (n_variables > 1000) return 2;
    const bool is_rough = landmarks_.size() > 1;
    if (n_variables > 200) return is_rough ? 8 : 4;
    return is_rough ? std::min<Index>(n_variables, MORE) + RAND : std::min<Index>(n_variables, PINS);
  }

  void try_further_starts(const std::vector<Index>& candidates) {
    if (best_.converged) landmarks_.push_back({best_.point.uniquenesses(), best_.value});
    for (Index attempt = 0; attempt < budget(); ++attempt) {
      checkpoint();
      VectorXd uniquenesses = classical_;
      if (attempt < std::ssize(candidates)) {
        uniquenesses[candidates[static_cast<std::size_t>(attempt)]] = uniqueness_bound;
      } else {
        Random random(options_.seed, static_cast<std::uint64_t>(attempt));
        for (double& psi : uniquenesses) psi = std::max(psi * 1.2 * random.uniform(), uniqueness_bound);
      }
      scout(start_at(criterion_, uniquenesses, n_factors_));
    }
  }

  /// Descends loosely, and converges only where that leads somewhere new and promising.
  void scout(Parameters start) {
    const Stopping loosely{std::max(scouting_tolerance, options_.stopping.tolerance),
                           options_.stopping.max_iterations};
    Optimum found = minimizer_.minimize(criterion_, std::move(start), loosely, landmarks_);
    if (!found.converged || is_near(landmarks_, found.point.uniquenesses(), found.value)) return;
    if (found.value < best_.value + 1e-3 || !best_.converged) {
      found = settle(std::move(found.point), nullptr, found.n_iterations);
      const auto ties = [&](const Landmark& known) {
        return std::abs(known.value - found.value) < 1e-9 + found.rounding;
      };
      if (!found.converged || std::ranges::any_of(landmarks_, ties)) return;
    }
    landmarks_.push_back({found.point.uniquenesses(), found.value});
    if (found.value < best_.value + (best_.converged ? 0 : 1e-7)) best_ = std::move(found);
  }

  Minimizer& minimizer_;
  const Criterion& criterion_;
  const SearchOptions& options_;
  VectorXd classical_;
  Index n_factors_ = 0;
  Optimum best_;
  std::vector<Landmark> landmarks_;
};

}  // namespace

BestOptimum find_optimum(Minimizer& minimizer, const Criterion& criterion, Parameters start,
                         const SearchOptions& options) {
  Search search(minimizer, criterion, options, start.uniquenesses());
  return search.run(std::move(start));
}

}  // namespace efakit
