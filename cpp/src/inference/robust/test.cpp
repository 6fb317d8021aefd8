// Under the model, the residuals are the sum of the units' y, so T has the mean t = n sum |y|^2, and the
// variance 2 t2, where t2 = n^2 sum (y_g . y_h)^2 over different units (Satorra and Bentler 1994).
#include "inference/robust/test.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "correlation/pearson/influence.hpp"
#include "correlation/state.hpp"
#include "inference/chi_square.hpp"
#include "inference/robust/misfit.hpp"
#include "runtime/crew.hpp"
#include "runtime/message.hpp"

namespace efakit {
namespace {

constexpr Message no_variation{"no_test", Kind::undefined,
                               "There is no robust test, because the rows show no sampling error.",
                               "各个案未显示出抽样误差，因此没有稳健检验。"};

/// The share of T that t accounts for. Fitting takes some rows' worth from t: one of the n for the means, and
/// m + 1 of n_e, the number of rows of equal misfit that would vary as much. For normal rows that is about
/// exact. The use of n_e rests on simulation.
double share_in_mean(double n, double n_even, Index n_factors) {
  return 1 - (1 / n) - (static_cast<double>(n_factors + 1) / n_even);
}

/// What to take from the sum of all (y_g . y_h)^2 to estimate t2 / n^2 from clusters: each one's product with
/// itself, and the mean product within each stratum, which centring makes negative. As much of the latter
/// stays as one stratum would leave. That widens the null distribution by about t / G, the order of the bias
/// that T' still has with G clusters.
double own_products(const Units& clusters, const ArrayXd& misfits) {
  ArrayXd sizes = ArrayXd::Zero(*std::ranges::max_element(clusters.strata) + 1);
  ArrayXd sums = sizes;
  for (Index cluster = 0; const Index stratum : clusters.strata) {
    ++sizes[stratum];
    sums[stratum] += misfits[cluster++];
  }
  const double free = (sizes - 1).sum();
  return misfits.square().sum() + (sums.square() / (sizes * (sizes - 1))).sum() -
         (std::pow(sums.sum(), 2) / (free * (free + 1)));
}

}  // namespace

RobustTest robust_test(const Fit& fit) {
  const Crew crew;
  const Sample& sample = fit.sample;
  const double n = sample.state().rows.weight;
  const Estimator estimator(fit);
  const bool is_wlsmv = follows_wlsmv(fit);
  ReaderFactory rows = readers_of(sample, is_wlsmv ? InfluenceForm::mplus : InfluenceForm::exact);
  const bool is_pearson = sample.summary().method == Correlation::pearson && !is_wlsmv;
  if (is_pearson) rows = under_the_model(rows, estimator.residuals);

  const Units plain = row_units(sample, rows);
  const bool has_closed_form = is_pearson && is_complete_pearson(sample) && estimator.factors.size() > 0;
  const bool needs_projection = !has_closed_form || has_clusters_or_strata(sample);
  const std::unique_ptr<Projection> projection = needs_projection ? projection_of(estimator) : nullptr;
  // For DWLS of independent rows, the sandwich would make the very same products.
  const bool has_meat = estimator.factors.size() == 0 && !is_pearson && fit.options.standardize &&
                        !has_clusters_or_strata(sample) && (plain.multipliers.array() == 1).all();
  const ArrayXd of_rows = has_closed_form ? pearson_misfits(sample, estimator)
                                          : misfits(plain, estimator, *projection,
                                                    has_meat ? SharedInfluences::meat_of(sample) : nullptr);

  const std::vector<Units> design = design_units(sample, rows);
  const Units& main = design.front();
  const bool has_clusters = !main.strata.empty();
  const ArrayXd of_units =
      main.multipliers.array() * (has_clusters ? ArrayXd(misfits(main, estimator, *projection)) : of_rows);
  double mean = of_units.sum();
  if (design.size() > 1)
    mean -= design.back().multipliers.dot(misfits(design.back(), estimator, *projection));

  double statistic = estimator.weights.cwiseProduct(estimator.residuals.cwiseAbs2()).sum() / 2;
  if (!(mean > 0)) throw InputError(no_variation());
  bool is_dominated = false;
  if (!is_wlsmv) {
    const ArrayXd each = plain.multipliers.array() * of_rows;
    double n_even = std::pow(each.sum(), 2) / (each.square() / row_frequencies(sample).array()).sum();
    if (has_clusters) {
      // For the part of t that lies between clusters, it is they that count. This form too rests on
      // simulation.
      const double between = std::max(1 - (each.sum() / mean), 0.0);
      n_even = 1 / (((1 - between) / n_even) + (between * between / static_cast<double>(main.count())));
    }
    const double share = share_in_mean(n, n_even, fit.n_factors());
    // It is a correction of first order, and a single outlier would otherwise take it to 0.
    const double least = share_in_mean(n, n, fit.n_factors()) / 2;
    is_dominated = share < least;
    statistic *= std::max(share, least);
  }

  // Between rows, t2 is so near its least value, t^2 / df, that estimating it gains nothing.
  const auto df = static_cast<double>(degrees_of_freedom(sample.n_variables(), fit.n_factors()));
  double half_variance = mean * mean / df;
  if (is_wlsmv) {
    half_variance = squared_products(main, estimator, *projection) * std::pow(mean / of_units.sum(), 2);
  } else if (has_clusters) {
    const auto count = static_cast<double>(main.count());
    const double between = squared_products(main, estimator, *projection) - own_products(main, of_units);
    half_variance = std::max(half_variance, between * count / (count - 1));
  }
  // Scaled and shifted (Asparouhov and Muthen 2010). At the least t2, this is df T / t.
  const double unit = std::sqrt(half_variance / df);
  return {.chi2 = std::max(df + ((statistic - mean) / unit), 0.0),
          .scaling = n * mean / df,
          .share = unit / std::max(statistic, 1e-6 * mean),
          .is_dominated = is_dominated};
}

}  // namespace efakit
