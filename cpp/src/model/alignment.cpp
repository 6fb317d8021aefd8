#include "model/alignment.hpp"

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "efakit/errors.hpp"
#include "model/kept.hpp"
#include "rotation/alignment.hpp"
#include "runtime/message.hpp"

namespace efakit {
namespace {

constexpr Message unmatched{
    "unmatched_labels", Kind::data,
    "The labels lack {absent}, and have {unknown}, which the variables lack. Only the shared ones are used. "
    "Is a name misspelt?",
    "标签中缺少 {absent}，却含有变量中没有的 {unknown}。仅使用共有的标签。名称是否有误？"};

void check_arrangement(const Arrangement& arrangement, Index n_factors) {
  std::vector<Index> factors;
  for (const Placement& each : arrangement) factors.push_back(each.factor);
  std::ranges::sort(factors);
  const bool is_whole = std::ssize(factors) == n_factors && factors.front() == 0 &&
                        factors.back() == n_factors - 1 &&
                        std::ranges::adjacent_find(factors) == factors.end();
  if (!is_whole) {
    throw InputError(Kind::option,
                     "An arrangement must name each of the " + std::to_string(n_factors) + " factors once.");
  }
}

}  // namespace

MatrixXd in_deviations(const Matrix& loadings, const VectorXd& deviations) {
  if (deviations.size() == 0) return map(loadings);
  return map(loadings).array().colwise() / deviations.array();
}

VectorXd implied_deviations(const Extraction& extraction, const FitOptions& options) {
  if (options.standardize) return {};
  const ArrayXd variances = map(extraction.loadings).rowwise().squaredNorm() + map(extraction.uniquenesses);
  // Components admit constants.
  return (variances > 0).select(variances.sqrt(), 1);
}

void validate(const Reference& reference, Index n_variables, Index n_factors) {
  const auto loadings = map(reference.loadings).array();
  if (loadings.rows() != n_variables || loadings.cols() == 0) {
    throw InputError(Kind::mismatch,
                     "The reference needs a row for each of the " + std::to_string(n_variables) +
                         " variables, and a factor, but it is " + std::to_string(loadings.rows()) + " x " +
                         std::to_string(loadings.cols()) + ".");
  }
  if (loadings.isInf().any()) throw InputError("The reference has an infinite loading.");
  const Index n_shared = (loadings == loadings).rowwise().any().count();
  if (const Index n_matched = std::min(n_factors, loadings.cols()); n_shared < n_matched) {
    throw InputError(Kind::mismatch, "The reference shares " + std::to_string(n_shared) +
                                         " of the variables, too few to match " + std::to_string(n_matched) +
                                         " factors by.");
  }
}

Reference reference_of(const Fit& fit) {
  return {to_matrix(in_deviations(fit.loadings(), implied_deviations(fit.extraction, fit.options))), true};
}

Arrangement alignment(const Extraction& extraction, const Matrix& loadings, const FitOptions& options,
                      const Reference& reference) {
  const VectorXd deviations = implied_deviations(extraction, options);
  return rotation::best_arrangement(
      in_deviations(loadings, deviations),
      in_deviations(reference.loadings, reference.is_standardized ? VectorXd() : deviations),
      rotation::has_general_factor(options.rotation, loadings.cols()));
}

Arrangement alignment(const Fit& fit, const Reference& reference) {
  validate(reference, fit.sample.n_variables(), fit.n_factors());
  return alignment(fit.extraction, fit.loadings(), fit.options, reference);
}

Fit rearrange(const Fit& fit, const Arrangement& arrangement) {
  check_arrangement(arrangement, fit.n_factors());
  if (rotation::has_general_factor(fit.options.rotation, fit.n_factors()) && arrangement[0].factor != 0)
    throw InputError(Kind::option, "A bifactor's general factor must stay first.");
  Fit result = fit;
  rotation::rearrange(result.rotated, arrangement);
  // So the solution stays an optimum of its rotation, as standard errors and the bootstrap need.
  if (Matrix& target = result.options.rotation.target; !target.empty())
    rotation::rearrange_columns(target, arrangement);
  if (const Kept* kept = fit.kept.get(); kept != nullptr && kept->errors) {
    result.kept = std::make_shared<const Kept>(
        Kept{kept->statistics, rearrange(*kept->errors, arrangement), kept->of_matrix});
  }
  return result;
}

StandardErrors rearrange(const StandardErrors& errors, const Arrangement& arrangement) {
  check_arrangement(arrangement, errors.loadings.cols());
  StandardErrors result = errors;
  rotation::rearrange_columns(result.loadings, arrangement, false);
  rotation::rearrange_square(result.factor_correlations, arrangement, false);
  return result;
}

Fit align(const Fit& fit, const Reference& reference) { return rearrange(fit, alignment(fit, reference)); }

Fit align(const Fit& fit, const Fit& reference) { return align(fit, reference_of(reference)); }

Fit flip(const Fit& fit, Index factor) {
  if (factor < 0 || factor >= fit.n_factors()) {
    throw InputError(Kind::option, "There is no factor " + std::to_string(factor) +
                                       ": they count from 0 to " + std::to_string(fit.n_factors() - 1) + ".");
  }
  Arrangement arrangement;
  for (Index k = 0; k < fit.n_factors(); ++k) arrangement.push_back({k, k == factor});
  return rearrange(fit, arrangement);
}

// A new variable's variance is not known here, so in its own units only 0 is sure to lie below it.
Vector completed_start(Vector uniquenesses, bool standardize) {
  auto values = map(uniquenesses).array();
  const auto n_known = static_cast<double>((values == values).count());
  const double typical = standardize ? (values == values).select(values, 0).sum() / n_known : 0;
  values = (values == values).select(values, typical);
  return uniquenesses;
}

Finding unmatched_labels(std::string_view absent, std::string_view unknown) {
  return unmatched({{"absent", absent}, {"unknown", unknown}});
}

}  // namespace efakit
