#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>

#include "correlation/dimensions.hpp"
#include "efakit/errors.hpp"
#include "extraction/given_start.hpp"
#include "extraction/methods.hpp"
#include "extraction/refactoring.hpp"
#include "extraction/sparse_likelihood.hpp"
#include "extraction/traits.hpp"
#include "runtime/checks.hpp"
#include "runtime/message.hpp"

namespace efakit {
namespace {

constexpr Message too_many_factors(
    "too_many_factors", Kind::too_many_factors,
    "n_factors={n_factors} is too many: {reason} The largest possible is {largest}.",
    "n_factors={n_factors} 过多：{reason}最多只能提取 {largest} 个。");
constexpr Message few_variables("few_variables", Kind::too_many_factors, "there are {n_variables} variables.",
                                "只有 {n_variables} 个变量。");
constexpr Message few_observations("few_observations", Kind::too_many_factors,
                                   "there are too few observations.", "观测数太少。");
constexpr Message negative_df("negative_df", Kind::too_many_factors,
                              "with {n_variables} variables the model would have negative degrees of freedom "
                              "(method 'pc' has no such limit).",
                              "变量数为 {n_variables} 时，模型的自由度将为负（'pc' 方法没有此限制）。");

bool needs_degrees_of_freedom(const FitOptions& options) {
  return traits_of(options.method).is_model && !is_textbook(options);
}

/// A common-factor model leaves at least one dimension to the uniquenesses.
Index most_within(Index n_dimensions, const FitOptions& options) {
  return traits_of(options.method).is_components ? n_dimensions : n_dimensions - 1;
}

[[noreturn]] void refuse_count(Index n_factors, Index most, const Finding& reason) {
  throw InputError(too_many_factors({{"n_factors", n_factors}, {"reason", reason}, {"largest", most}}));
}

void check_start(const FitOptions& options, Index n_variables, Index n_factors) {
  if (options.start.empty() && options.start_loadings.empty()) return;
  if (!traits_of(options.method).iterates) {
    throw InputError(Kind::option, "start has no meaning for method '" +
                                       std::string(name_of(options.method)) + "', which does not iterate.");
  }
  if (std::ssize(options.start) != n_variables) {
    throw InputError(Kind::option, "start needs one uniqueness for each of the " +
                                       std::to_string(n_variables) + " variables, not " +
                                       std::to_string(options.start.size()) + ".");
  }
  const Matrix& loadings = options.start_loadings;
  if (!loadings.empty() &&
      (loadings.rows() != n_variables || loadings.cols() != n_factors || !map(loadings).allFinite())) {
    throw InputError(
        Kind::option,
        "start_loadings must be finite, with a row for each variable and a column for each factor.");
  }
}

}  // namespace

Index max_factors(Index n_variables) {
  // The largest m with (p - m)^2 >= p + m (Ledermann 1937). The 1e-9 keeps a whole root from rounding down.
  const auto p = static_cast<double>(n_variables);
  return static_cast<Index>(std::floor((((2 * p) + 1 - std::sqrt((8 * p) + 1)) / 2) + 1e-9));
}

Index max_factors(const Sample& sample, const FitOptions& options) {
  const Index most = most_within(max_components(sample), options);
  return needs_degrees_of_freedom(options) ? std::min(most, max_factors(sample.n_variables())) : most;
}

void validate(const FitOptions& options, Index n_variables, Index n_factors) {
  if (!(options.tol > 0) || !std::isfinite(options.tol))
    throw InputError(Kind::option, "tol must be a positive number.");
  if (const auto bound = options.min_uniqueness; bound && !(*bound >= least_bound && *bound < 1)) {
    throw InputError(Kind::option, "min_uniqueness is a share of the variance, from " + text(least_bound) +
                                       " to under 1, not " + text(*bound) + ".");
  }
  if (options.max_iter < 1) throw InputError(Kind::option, "max_iter must be 1 or more.");
  if (options.n_starts < 0) throw InputError(Kind::option, "n_starts must be 'auto', or 1 or more.");
  if (n_factors < 1)
    throw InputError(Kind::option, "n_factors must be 1 or more, not " + std::to_string(n_factors) + ".");
  if (!needs_degrees_of_freedom(options)) {
    const Index most = most_within(n_variables, options);
    if (n_factors > most) refuse_count(n_factors, most, few_variables({{"n_variables", n_variables}}));
  } else if (n_factors > max_factors(n_variables)) {
    refuse_count(n_factors, max_factors(n_variables), negative_df({{"n_variables", n_variables}}));
  }
  check_start(options, n_variables, n_factors);
}

VectorXd Task::given_start() const { return efakit::given_start(options, units); }

VectorXd given_start(const FitOptions& options, const VectorXd& units) {
  if (options.start.empty()) return {};
  VectorXd shares = map(options.start).cwiseQuotient(units.cwiseAbs2());
  std::vector<Index> outside;
  for (Index i = 0; i < shares.size(); ++i) {
    // A variance may have been rounded to single precision. A neighbouring sample, which start_loadings come
    // from, may have had larger variances.
    const double most = options.start_loadings.empty() ? 1 + 1e-6 : 1e6;
    if (!(shares[i] >= 0 && shares[i] <= most)) outside.push_back(i);
  }
  if (!outside.empty()) {
    throw InputError(
        Kind::option,
        "start holds uniquenesses, which lie between 0 and the variable's variance. It does not for "
        "{columns}.",
        outside);
  }
  return shares;
}

Extraction extract(const Sample& sample, Index n_factors, const FitOptions& options, Minimizer& minimizer) {
  const Index most = most_within(max_components(sample), options);
  if (n_factors > most) refuse_count(n_factors, most, few_observations());

  const VectorXd units = units_of(sample, options.standardize);
  const MethodTraits& traits = traits_of(options.method);
  Bounds bounds(sample, n_factors, fixed_bound(options));
  const Task task{sample, n_factors, options, units, minimizer, bounds};
  std::optional<Extraction> of_sparse = extract_in_subspace(task);
  Extraction result = of_sparse ? *std::move(of_sparse) : traits.extract(task);
  auto uniquenesses = map(result.uniquenesses);
  if (traits.iterates) result.heywood = on_bounds(uniquenesses, bounds.values());
  if (!options.standardize) {
    map(result.loadings).array().colwise() *= units.array();
    uniquenesses.array() *= units.array().square();
  }
  return result;
}

}  // namespace efakit
