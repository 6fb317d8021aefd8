// Gaps add optima to those of complete rows: variables that seldom meet can settle on opposite signs of a
// factor.
#include "extraction/incomplete/search.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "extraction/incomplete/imputed.hpp"
#include "extraction/iterative.hpp"
#include "linalg/top_eigenpairs.hpp"
#include "runtime/draws.hpp"

namespace efakit {
namespace {

// A further start goes only as far as it takes to tell its optimum from others.
constexpr double scouting_tolerance = 1e-4;
constexpr int scouting_steps = 300;
// Starts go on until so many in a row have found nothing better: the patience, for each optimum that has been
// seen, up to four. A large problem has less, so that a step of each start costs `cost_of_patience` in all.
// These are heuristics.
constexpr double most_patience = 8;
constexpr double least_patience = 1;
constexpr double cost_of_patience = 2.5e7;
constexpr int most_telling_optima = 4;

/// How far a scout's value may be from its optimum's. The value moves with the logarithm of a bound in play,
/// and that is only as exact as the scout.
double slack_of_value(const RowOptimum& scout) {
  const auto n_bounded =
      static_cast<double>((scout.point.uniquenesses().array() <= scout.bounds.array()).count());
  return scouting_tolerance * (0.1 + (5 * n_bounded));
}

class Basin {
 public:
  explicit Basin(const RowOptimum& optimum)
      : value_(optimum.value), uniquenesses_(optimum.point.uniquenesses()) {}

  /// Optima that differ in a sign have much the same uniquenesses, so the values must agree too.
  [[nodiscard]] bool is(const RowOptimum& scout) const {
    return std::abs(scout.value - value_) < slack_of_value(scout) &&
           (scout.point.uniquenesses() - uniquenesses_).cwiseAbs().maxCoeff() < 0.02;
  }

 private:
  double value_;
  VectorXd uniquenesses_;
};

class FilledCorrelations final : public SymmetricOperator {
 public:
  explicit FilledCorrelations(const ObservedValues& observed)
      : values_(observed.values()), scale_(observed.shares.array().rsqrt()) {}

  [[nodiscard]] Index size() const override { return values_.rows(); }
  void apply(In block, Out image) const override {
    multiply(values_, cross(values_, (scale_.asDiagonal() * block).eval()), image);
    image.array().colwise() *= scale_.array();
  }

 private:
  In values_;
  VectorXd scale_;
};

/// Turns the loadings so that L'Psi^-1 L is diagonal, with the strongest factor first.
void to_canonical_form(RowModel& model) {
  const MatrixXd scaled = model.loadings().array().colwise() / model.uniquenesses().array().sqrt();
  model.loadings() = multiply(model.loadings(), eigenpairs(cross(scaled, scaled)).vectors);
}

/// Draws the weakest factors of `best` anew: one or two of them, or at every other start all.
RowModel further_start(RowModel best, int number, std::uint64_t seed) {
  const Index m = best.n_factors();
  const Index n_drawn = number % 2 == 1 ? m : std::min<Index>(m, number % 4 == 2 ? 1 : 2);
  Random random(seed, static_cast<std::uint64_t>(number));
  to_canonical_form(best);
  auto drawn = best.loadings().rightCols(n_drawn);
  const ArrayXd freed = drawn.rowwise().squaredNorm() + best.uniquenesses();
  draw_normals(random, {drawn.data(), drawn.data() + drawn.size()});
  const ArrayXd shares = ArrayXd::NullaryExpr(freed.size(), [&] { return 0.1 + (0.8 * random.uniform()); });
  drawn.array().colwise() *= ((1 - shares) * freed).sqrt() / drawn.rowwise().norm().array();
  best.uniquenesses() = shares * freed;
  return best;
}

class RowSearch {
 public:
  RowSearch(const ObservedValues& observed, const RowBounds& rule, RowModel start, const FitOptions& options)
      : likelihood_(observed, start.n_factors()),
        rule_(rule),
        options_(options),
        best_(descend_on_rows(likelihood_, rule, std::move(start), options.tol, options.max_iter)),
        known_{Basin(best_)} {}

  [[nodiscard]] double flops() const { return likelihood_.flops(); }
  [[nodiscard]] const RowModel& best() const { return best_.point; }
  [[nodiscard]] int n_optima() const { return static_cast<int>(known_.size()); }

  /// Whether the start leads to a clearly better optimum.
  bool gains_from(RowModel start) {
    RowOptimum scout =
        descend_on_rows(likelihood_, rule_, std::move(start), std::max(scouting_tolerance, options_.tol),
                        std::min(scouting_steps, options_.max_iter));
    if (is_known(scout)) return false;
    if (const int n_before = scout.n_iterations; scout.value < best_.value + slack_of_value(scout)) {
      scout = descend_on_rows(likelihood_, rule_, std::move(scout.point), options_.tol,
                              options_.max_iter - n_before);
      scout.n_iterations += n_before;
      if (is_known(scout)) return false;
    }
    if (scout.converged) known_.emplace_back(scout);
    const bool gains = scout.value < best_.value - slack_of_value(scout);
    if (scout.value < best_.value) best_ = std::move(scout);
    return gains;
  }

  /// This finds what random starts seldom do, such as a factor for two stocks of one company.
  void follow_imputed_rows() {
    for (bool has_gained = true; has_gained;) {
      std::optional<RowModel> start = start_from_imputed_rows(likelihood_, best_.point, options_.seed);
      has_gained = start && gains_from(*std::move(start));
    }
  }

  BestRowOptimum result() && {
    to_canonical_form(best_.point);
    return {std::move(best_), n_optima()};
  }

 private:
  [[nodiscard]] bool is_known(const RowOptimum& scout) const {
    return std::ranges::any_of(known_, [&](const Basin& each) { return each.is(scout); });
  }

  RowLikelihood likelihood_;
  const RowBounds& rule_;
  const FitOptions& options_;
  RowOptimum best_;
  std::vector<Basin> known_;
};

}  // namespace

RowModel start_from_filled_rows(const ObservedValues& observed, Index n_factors) {
  const Eigenpairs pairs = top_eigenpairs(FilledCorrelations(observed), n_factors,
                                          {.tolerance = 0.01, .max_columns = 20 * n_factors, .start = {}});
  RowModel start{MatrixXd::Zero(observed.n_variables(), n_factors + 2)};
  start.loadings() = pairs.vectors * pairs.values.cwiseMax(0.01).cwiseSqrt().asDiagonal();
  start.uniquenesses() = (1 - start.loadings().rowwise().squaredNorm().array()).max(0.05);
  return start;
}

BestRowOptimum search_on_rows(const ObservedValues& observed, const RowBounds& rule, RowModel start,
                              const FitOptions& options) {
  RowSearch search(observed, rule, std::move(start), options);
  const int n_starts = n_starts_of(options);
  if (n_starts != 1) search.follow_imputed_rows();
  const double patience = std::clamp(cost_of_patience / search.flops(), least_patience, most_patience);
  const auto goes_on = [&](int number, int since_best) {
    if (n_starts != automatic) return number < n_starts;
    // Loadings to start from are a neighbour's optimum.
    return options.start_loadings.empty() &&
           since_best < patience * static_cast<double>(std::min(search.n_optima(), most_telling_optima));
  };
  for (int number = 1, since_best = 0; goes_on(number, since_best); ++number)
    since_best = search.gains_from(further_start(search.best(), number, options.seed)) ? 0 : since_best + 1;
  return std::move(search).result();
}

}  // namespace efakit
