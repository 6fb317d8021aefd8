#include "extraction/incomplete/fit.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "correlation/dimensions.hpp"
#include "extraction/bounds.hpp"
#include "extraction/given_start.hpp"
#include "extraction/incomplete/identification.hpp"
#include "extraction/incomplete/search.hpp"
#include "runtime/message.hpp"

namespace efakit {
namespace {

constexpr Message only_likelihood{
    "no_correlations", Kind::undefined,
    "The method '{method}' needs the correlation matrix, which FIML cannot estimate from these rows. Maximum "
    "likelihood fits the rows themselves: leave method unsaid, or choose missing=\"mean\".",
    "方法 '{method}' 需要相关矩阵，而 FIML 无法由这些个案估计相关矩阵。最大似然法可直接拟合个案：请不要指定 "
    "method，或改用 missing=\"mean\"。"};

constexpr Message thin_and_held{
    "thin_variables", Kind::data,
    "Few rows have a value in {names}: as few as {n_rows:.3g}, for {n_fitted} coefficients each. Their "
    "loadings are imprecise, and their uniquenesses would be far too small, so these were kept from falling "
    "under the median share of the other variables.",
    "{names} 有值的个案很少：最少只有 {n_rows:.3g} 个，而每个变量要估计 {n_fitted} "
    "个系数。其载荷不精确，特殊方差会被严重低估，因此已限定其不低于其他变量的中位比例。"};

constexpr Message thin_and_free{
    "thin_variables", Kind::data,
    "Few rows have a value in {names}: as few as {n_rows:.3g}, for {n_fitted} coefficients each. Their "
    "loadings are imprecise, and their uniquenesses probably far too small. Without min_uniqueness, they "
    "would be held at the median share of the other variables.",
    "{names} 有值的个案很少：最少只有 {n_rows:.3g} 个，而每个变量要估计 {n_fitted} "
    "个系数。其载荷不精确，特殊方差很可能被严重低估。若不指定 "
    "min_uniqueness，则会限定其不低于其他变量的中位比例。"};

RowModel first_row_start(const Sample& sample, const ObservedValues& observed, Index n_factors,
                         const FitOptions& options) {
  const VectorXd units = units_of(sample, options.standardize);
  const VectorXd uniquenesses = given_start(options, units);
  RowModel start{MatrixXd::Zero(observed.n_variables(), n_factors + 2)};
  if (options.start_loadings.empty()) {
    start = start_from_filled_rows(observed, n_factors);
  } else {
    start.loadings() = map(options.start_loadings).array().colwise() / units.array();
    // A factor with no loadings at all has no gradient either.
    for (Index k = 0; k < n_factors; ++k) {
      if (start.loadings().col(k).isZero(0))
        start.loadings().col(k) = start_from_filled_rows(observed, k + 1).values.col(k);
    }
  }
  if (uniquenesses.size() > 0) start.uniquenesses() = uniquenesses;
  return start;
}

}  // namespace

Fit extract_from_rows(const Sample& sample, Index n_factors, const FitOptions& options) {
  if (options.method != Method::ml) throw InputError(only_likelihood({{"method", name_of(options.method)}}));
  const ObservedValues observed(sample);
  check_identified(observed, n_factors);
  const std::vector<Index> thin = thin_variables(observed, n_factors);
  const RowBounds rule{.fixed = fixed_bound(options),
                       .thin = options.min_uniqueness ? std::vector<Index>() : thin};
  const BestRowOptimum best =
      search_on_rows(observed, rule, first_row_start(sample, observed, n_factors, options), options);

  // As for any sample, the deviations have the divisor n - 1.
  const double n = sample.n_obs().value_or(infinity);
  const ArrayXd deviations = best.variances.array().sqrt();
  Fit fit{.sample = sample.with_moments(
              to_vector(observed.centre + observed.spread.cwiseProduct(best.point.means())),
              to_vector(observed.spread.array() * deviations / std::sqrt(1 - (1 / n)))),
          .options = options};
  const ArrayXd scale = units_of(fit.sample, options.standardize).array() / deviations;
  // The bounds followed the variances only to the tolerance.
  const ArrayXd least = rule.fixed.value_or(least_bound) * (scale * deviations).square();
  fit.extraction = {
      .loadings = to_matrix(best.point.loadings().array().colwise() * scale),
      .uniquenesses = to_vector((best.point.uniquenesses().array() * scale.square()).max(least)),
      .objective = best.value,
      .converged = best.converged,
      .n_iterations = best.n_iterations,
      .gradient_norm = best.gradient_norm,
      .heywood = on_bounds(best.point.uniquenesses(), best.bounds),
      .n_optima = best.n_optima};
  std::erase_if(fit.extraction.heywood, [&](Index j) { return std::ranges::binary_search(rule.thin, j); });
  if (!thin.empty()) {
    fit.choices.push_back((rule.thin.empty() ? thin_and_free : thin_and_held)(
        {{"n_rows", observed.effective_counts.minCoeff()}, {"n_fitted", n_factors + 1}}, thin));
  }
  return fit;
}

}  // namespace efakit
