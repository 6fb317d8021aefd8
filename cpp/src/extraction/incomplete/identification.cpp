// Once a variable has covariances with m others whose loadings are known, those determine its own. So the
// loadings share one rotation if all the variables can be placed in that way, starting from m that meet.
#include "extraction/incomplete/identification.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

#include "data/refusals.hpp"
#include "efakit/fit.hpp"
#include "runtime/message.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

constexpr Message too_few_values{
    "too_few_values", Kind::too_few_rows,
    "Too few rows have a value in {columns}. With n_factors={n_factors}, a variable needs at least {needed} "
    "for its mean, its loadings and its uniqueness. Drop what has fewer, or fit fewer factors.",
    "{columns} 有值的个案太少。n_factors={n_factors} 时，每个变量至少需要 {needed} "
    "个值才能估计其平均值、载荷和特殊方差。请去掉这些变量，或减少因子个数。"};

constexpr Message never_linked{
    "unlinked_variables", Kind::missing_values,
    "No row links {columns} with the other variables, so nothing tells how their factors are related. "
    "Analyse "
    "the groups separately.",
    "没有任何个案把 {columns} 与其他变量联系起来，因此无法确定它们的因子之间的关系。请分组分别分析。"};

constexpr Message loosely_linked{
    "unlinked_variables", Kind::too_many_factors,
    "The rows link {columns} with too few of the other variables: with n_factors={n_factors}, each must be "
    "observed together with {n_factors} of them, and none is with more than {most}. Fit fewer factors, or "
    "analyse the groups separately.",
    "{columns} 与其他变量的联系太少：n_factors={n_factors} 时，每个变量须与其中 {n_factors} "
    "个同时被观测，而目前最多只有 {most} 个。请减少因子个数，或分组分别分析。"};

constexpr Message too_few_pairs{
    "too_few_pairs", Kind::too_many_factors,
    "n_factors={n_factors} is too many: only {n_pairs} pairs of variables are ever observed together, and "
    "the "
    "model has {n_loadings} free loadings.",
    "n_factors={n_factors} 过多：只有 {n_pairs} 对变量曾同时被观测，而模型有 {n_loadings} 个自由载荷。"};

/// How many variables of `among` are ever observed with this one, itself included.
Index count_met(const ObservedValues& observed, Index variable, const std::vector<char>& among,
                Index enough) {
  std::vector<char> is_in;
  std::vector<char> is_present;
  std::vector<char> is_met(among.size());
  observed.patterns_of_variable.write(variable, is_in);
  Index count = 0;
  for (Index g = 0; g < observed.n_patterns() && count < enough; ++g) {
    if (is_in[g] == 0) continue;
    observed.variables_of_pattern.write(g, is_present);
    for (Index j = 0; j < std::ssize(among); ++j)
      is_met[j] = static_cast<char>(is_met[j] | (is_present[j] & among[j]));
    count = std::ranges::count(is_met, 1);
  }
  return count;
}

struct Anchoring {
  std::vector<Index> left_out;
  /// The most placed variables that one of those meets.
  Index most_met = 0;
};

Anchoring place_from(const ObservedValues& observed, Index pattern, Index n_factors) {
  std::vector<char> is_placed;
  observed.variables_of_pattern.write(pattern, is_placed);
  // Most are placed with a whole pattern, which is far quicker than one by one.
  std::vector<char> is_present;
  for (Index g = 0; g < observed.n_patterns(); ++g) {
    if (g % 64 == 0) checkpoint();
    observed.variables_of_pattern.write(g, is_present);
    if (std::inner_product(is_present.begin(), is_present.end(), is_placed.begin(), Index{0}) >= n_factors)
      std::ranges::transform(is_placed, is_present, is_placed.begin(), std::logical_or<>());
  }
  Index n_placed = std::ranges::count(is_placed, 1);
  Anchoring result{columns_where(observed.n_variables(), [&](Index j) { return is_placed[j] == 0; })};
  for (Index before = -1; before < n_placed;) {
    before = n_placed;
    result.most_met = 0;
    for (const Index j : result.left_out) {
      checkpoint();
      const Index needed = std::min(n_factors, n_placed);
      const Index n_met = count_met(observed, j, is_placed, needed);
      result.most_met = std::max(result.most_met, n_met);
      if (n_met < needed) continue;
      is_placed[j] = 1;
      ++n_placed;
    }
    std::erase_if(result.left_out, [&](Index j) { return is_placed[j] != 0; });
  }
  return result;
}

void check_pair_count(const ObservedValues& observed, Index m) {
  const Index p = observed.n_variables();
  const Index n_loadings = (p * m) - (m * (m - 1) / 2);
  const std::vector<char> all(p, 1);
  Index twice = 0;
  for (Index j = 0; j < p && twice < 2 * n_loadings; ++j) twice += count_met(observed, j, all, p) - 1;
  if (twice < 2 * n_loadings)
    throw InputError(too_few_pairs({{"n_factors", m}, {"n_pairs", twice / 2}, {"n_loadings", n_loadings}}));
}

}  // namespace

void check_identified(const ObservedValues& observed, Index n_factors) {
  // A regression on m factors and a constant passes through any m + 1 values.
  const auto needed = static_cast<double>(n_factors + 2);
  const Index p = observed.n_variables();
  if (auto few = columns_where(p, [&](Index j) { return observed.counts[j] < needed - 1e-9; }); !few.empty())
    throw InputError(too_few_values({{"n_factors", n_factors}, {"needed", needed}}, std::move(few)));

  // One pattern may reach all the variables where another does not, so a few of the fullest are tried.
  constexpr Index most_tries = 8;
  const Subsets& patterns = observed.variables_of_pattern;
  std::vector<Index> order(patterns.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](Index g) { return patterns.n_members(g); });
  Anchoring best = place_from(observed, order[0], n_factors);
  for (Index k = 1; k < std::min(most_tries, patterns.size()) && best.most_met > 0 && !best.left_out.empty();
       ++k) {
    Anchoring next = place_from(observed, order[k], n_factors);
    if (next.left_out.size() < best.left_out.size()) best = std::move(next);
  }
  if (!best.left_out.empty()) {
    throw InputError(best.most_met == 0 ? never_linked({}, best.left_out)
                                        : loosely_linked({{"n_factors", n_factors}, {"most", best.most_met}},
                                                         best.left_out));
  }
  if (max_factors(patterns.n_members(order[0])) < n_factors) check_pair_count(observed, n_factors);
}

// With n values, the estimate is about psi chi-square(n - m - 1) / n. From 3 (m + 1) values on it is biased
// by under a third, and from 20 degrees of freedom it falls under half its mean 3% of the time.
std::vector<Index> thin_variables(const ObservedValues& observed, Index n_factors) {
  const auto n_fitted = static_cast<double>(n_factors + 1);
  const VectorXd& counts = observed.effective_counts;
  const double enough = std::min(std::max(3 * n_fitted, n_fitted + 20), counts.maxCoeff() / 2);
  return columns_where(counts.size(), [&](Index j) { return counts[j] < enough - 1e-9; });
}

}  // namespace efakit
