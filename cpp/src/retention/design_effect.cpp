// Independent variables whose rows have the covariance K give a correlation matrix with the eigenvalues of
// Z'KZ, for white noise Z. With k the eigenvalues of K, which sum to 1, those end at the least value of
// 1/t + sum k / (1 - p k t) (Silverstein and Choi 1995). Kish's design effect matches only their variance,
// and so puts that edge too low where a few clusters or weights dominate.
#include "retention/design_effect.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "correlation/dimensions.hpp"
#include "correlation/state.hpp"
#include "retention/null_scores.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

/// Over the observations of each cluster, or of each row if there are none.
struct ClusterTotals {
  ArrayXd sums;
  ArrayXd squares;
};

/// Of weight times value. `values` has one for each used row, and NaN counts as 0.
ClusterTotals totals_of(const Sample& sample, const ArrayXd& values) {
  const Sample::State& state = sample.state();
  const std::vector<Index>& clusters = state.design.cluster_of_row;
  const Vector& frequencies = state.options.frequencies;
  const Index count = clusters.empty() ? state.rows.count : state.design.n_clusters;
  ClusterTotals totals{.sums = ArrayXd::Zero(count), .squares = ArrayXd::Zero(count)};
  for (Index k = 0; k < state.rows.count; ++k) {
    if (std::isnan(values[k])) continue;
    const double term = state.rows.root_weight(k) * state.rows.root_weight(k) * values[k];
    const Index unit = clusters.empty() ? k : clusters[k];
    totals.sums[unit] += term;
    totals.squares[unit] += term * term / (frequencies.empty() ? 1 : frequencies[state.rows.position(k)]);
  }
  return totals;
}

/// The mean product of two observations from different clusters of one stratum.
double share_of_strata(const SurveyDesign& design, const ClusterTotals& scores,
                       const ClusterTotals& weights) {
  if (design.n_strata == 1) return 0;
  std::vector<Index> stratum(design.n_clusters);
  for (std::size_t k = 0; k < design.stratum_of_row.size(); ++k)
    stratum[design.cluster_of_row[k]] = design.stratum_of_row[k];
  const auto products = [&](const ArrayXd& sums) {
    ArrayXd of_strata = ArrayXd::Zero(design.n_strata);
    for (Index g = 0; g < sums.size(); ++g) of_strata[stratum[g]] += sums[g];
    return of_strata.square().sum() - sums.square().sum();
  };
  const double pairs = products(weights.sums);
  return pairs > 0 ? std::max(products(scores.sums) / pairs, 0.0) : 0;
}

/// The mean product c of two standard scores in one cluster. The part s that is due to the strata does not
/// vary between samples, which leaves c^2 - s^2 in the variance of a correlation.
double intraclass_correlation(const Sample& sample, const ArrayXd& scores) {
  const ClusterTotals of_scores = totals_of(sample, scores);
  const ClusterTotals weights = totals_of(sample, (0 * scores) + 1);
  const ArrayXd pairs = (weights.sums.square() - weights.squares).max(0.0);
  // Each cluster counts by about its size. Rounding can leave a lone row a trace of a pair.
  const ArrayXd sizes = (pairs > 1e-9 * weights.squares).select(pairs.sqrt(), 0);
  if (sizes.sum() == 0) return 0;
  const double within =
      (sizes > 0).select((of_scores.sums.square() - of_scores.squares) / sizes, 0).sum() / sizes.sum();
  const double strata = share_of_strata(sample.state().design, of_scores, weights);
  return within > strata ? std::min(std::sqrt((within * within) - (strata * strata)), 1.0) : 0;
}

/// A cluster of b even observations, each with the share u of the weight, gives K the eigenvalue
/// u (1 + (b - 1) c) once and u (1 - c) b - 1 times, where c is the intraclass correlation.
double edge_of(const ClusterTotals& weights, double n_variables, double intraclass) {
  const ArrayXd others = (weights.sums.square() / weights.squares) - 1;
  const ArrayXd share = weights.squares / (weights.sums * weights.sums.sum());
  // Centring leaves the variance between G clusters only G - 1 directions.
  const double directions = 1 - (weights.sums / weights.sums.sum()).square().sum();
  const ArrayXd first = share * (1 + (others * (intraclass / std::max(directions, 0.5))));
  const auto rest = share * (1 - intraclass);
  double low = 0;
  double high = 1 / (n_variables * first.maxCoeff());
  const auto term = [&](const auto& k, double t) { return k / (1 - (n_variables * t * k)); };
  // The function is convex and flat at its least, so six digits of t give it twelve.
  while (high - low > 1e-6 * low) {
    checkpoint();
    const double t = (low + high) / 2;
    const double slope = n_variables * (term(first, t).square() + (others * term(rest, t).square())).sum();
    (slope * t * t < 1 ? low : high) = t;
  }
  return (1 / low) + (term(first, low) + (others * term(rest, low))).sum();
}

double design_effect_of_rows(const Sample& sample) {
  const auto p = static_cast<double>(sample.n_variables());
  const ClusterTotals weights = totals_of(sample, ArrayXd::Ones(sample.state().rows.count));
  ArrayXd intraclass = ArrayXd::Zero(sample.n_variables());
  if (sample.state().design.n_clusters > 0) {
    const NullScores scores(sample);
    for (Index j = 0; j < intraclass.size(); ++j)
      intraclass[j] = intraclass_correlation(sample, scores.of(j));
  }
  double edge = edge_of(weights, p, intraclass.mean());
  // Where some variables cluster far more than the rest, they alone set the edge.
  if (const double sum = intraclass.sum(), squares = intraclass.square().sum(); squares > 0)
    edge = std::max(edge, edge_of(weights, sum * sum / squares, squares / sum));
  return std::max(sample.state().rows.weight * std::pow(std::sqrt(edge) - 1, 2) / p, design_effect(sample));
}

}  // namespace

double noise_edge(double n_variables, double n_obs) {
  return std::pow(1 + std::sqrt(n_variables / n_obs), 2);
}

double Sample::eigenvalue_design_effect() const {
  if (!has_rows()) return summary().eigenvalue_design_effect.value_or(design_effect(*this));
  if (!has_survey_weights(*this) && state_->design.n_clusters == 0) return 1;
  return state_->eigenvalue_design_effect.get([&] { return design_effect_of_rows(*this); });
}

std::optional<double> independent_rows(const Sample& sample) {
  const std::optional<double> n = sample.n_obs();
  // The fewest that have a correlation other than 1 or -1.
  return n ? std::optional(std::max(*n / sample.eigenvalue_design_effect(), 3.0)) : n;
}

}  // namespace efakit
