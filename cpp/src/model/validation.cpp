// Refuses a stored fit whose members contradict one another, or its sample.
#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <utility>

#include "correlation/dimensions.hpp"
#include "correlation/inverse.hpp"
#include "efakit/description.hpp"
#include "efakit/solution.hpp"
#include "extraction/bounds.hpp"
#include "extraction/refactoring.hpp"
#include "extraction/traits.hpp"
#include "model/fit.hpp"
#include "model/kept.hpp"
#include "rotation/rotate.hpp"
#include "runtime/message.hpp"

namespace efakit {
namespace {

/// For identities that hold to rounding. It passes numbers that went through single precision.
constexpr double rounding = 1e-6;
/// Any finite one.
constexpr double largest_srmr = std::numeric_limits<double>::max();

[[noreturn]] void refuse(const char* what) {
  throw InputError(Kind::damaged, std::string("The fit is damaged: ") + what + ".");
}

void require(bool holds, const char* what) {
  if (!holds) refuse(what);
}

bool is_finite(const Matrix& matrix, Index rows, Index cols) {
  return matrix.rows() == rows && matrix.cols() == cols && map(matrix).allFinite();
}

bool is_close(const In& got, const In& expected) {
  return (got - expected).norm() <= rounding * std::max(got.norm(), expected.norm());
}

void check_ranges(const Fit& fit) {
  const Index p = fit.sample.n_variables();
  const Index m = fit.n_factors();
  const Rotated& rotated = fit.rotated;
  const Matrix& unrotated = fit.extraction.loadings;
  require(
      is_finite(unrotated, p, m) && is_finite(rotated.loadings, p, m) && is_finite(rotated.structure, p, m),
      "the loadings must be finite, with a row for each variable");
  require(is_finite(rotated.rotation_matrix, m, m) && is_finite(rotated.factor_correlations, m, m),
          "the rotation matrix and the factor correlations must be finite, with a row for each factor");
  require(std::ssize(fit.uniquenesses()) == p, "there must be a uniqueness for each variable");
  const ArrayXd uniquenesses = standardized_uniquenesses(fit);
  const bool may_vanish = !traits_of(fit.options.method).iterates;
  const double least = may_vanish ? 0 : fit.options.min_uniqueness.value_or(least_bound) / 2;
  require((uniquenesses >= least).all() && (uniquenesses < 2).all(), "a uniqueness is out of range");
  require((standardized(fit, unrotated).array().abs() < 100).all(), "a loading is out of range");
  require(std::ranges::all_of(fit.extraction.heywood, [p](Index i) { return i >= 0 && i < p; }),
          "a Heywood variable is out of range");
}

/// On standardised loadings, so that variables in small units are held to it too.
void check_rotation(const Fit& fit, const MatrixXd& unrotated) {
  const Rotated& rotated = fit.rotated;
  const MatrixXd pattern = standardized(fit, rotated.loadings);
  const auto phi = map(rotated.factor_correlations);
  require((phi.diagonal().array() - 1).abs().maxCoeff() <= rounding &&
              phi.cwiseAbs().maxCoeff() <= 1 + rounding && (phi - phi.transpose()).isZero(rounding),
          "the factor correlations are not a correlation matrix");
  require(is_oblique(fit.options.rotation.method) || phi.isIdentity(rounding),
          "the factors of an orthogonal rotation must be uncorrelated");
  require(is_close(multiply(unrotated, rotated.rotation_matrix), pattern),
          "the loadings are not the unrotated ones times the rotation matrix");
  // L Phi L' = A A' where L = A T, if L Phi T' = A. Nearly collinear factors make T large, and rounding with
  // it.
  const MatrixXd structure = multiply(pattern, rotated.factor_correlations);
  require((outer(structure, rotated.rotation_matrix) - unrotated).norm() <=
              rounding * pattern.norm() * map(rotated.rotation_matrix).norm(),
          "the rotated loadings and their correlations do not reproduce what the unrotated ones do");
  require(is_close(structure, standardized(fit, rotated.structure)),
          "the structure is not the loadings times the factor correlations");
  const VectorXd variance = map(rotated.loadings).cwiseProduct(map(rotated.structure)).colwise().sum();
  require(std::ssize(rotated.variance) == fit.n_factors() && is_close(variance, map(rotated.variance)),
          "the variances are not those of the loadings");
}

/// How far, in correlations, the solution may be from solving its method's equations: what three decimals
/// would hide, and more as its solver stopped short. Plain principal axis is off by no more than its last
/// step. The others scale their gradients in other ways, so theirs is a heuristic, set wide: 0.001 more at
/// the default tolerance, and next to no limit from a gradient of 0.01.
double slack_of(const Fit& fit) {
  const double gradient = std::abs(fit.extraction.gradient_norm);
  if (std::isnan(gradient)) return infinity;
  const bool is_plain = fit.options.method == Method::paf && is_textbook(fit.options);
  return 1e-3 + (is_plain ? gradient : 10 * std::sqrt(gradient));
}

/// A uniqueness that is held up by its bound overshoots the variance. GLS does not fit the diagonal.
void check_variances(const Fit& fit, const MatrixXd& loadings) {
  if (fit.options.method == Method::gls) return;
  const ArrayXd uniquenesses = standardized_uniquenesses(fit);
  ArrayXd excess = loadings.rowwise().squaredNorm().array() + uniquenesses - 1;
  excess = (uniquenesses == 0).select(excess.min(0.0), excess);
  for (const Index i : fit.extraction.heywood) excess[i] = std::min(excess[i], 0.0);
  require(excess.abs().maxCoeff() <= slack_of(fit),
          "a communality and its uniqueness do not sum to the variance");
}

/// The classical methods' loadings solve (R - A A' - Psi) W A = 0 for a diagonal W, with another term for Psi
/// W A if the method has no uniquenesses to fit.
struct Equations {
  MatrixXd weighted;
  MatrixXd unique_part;
};

/// A column of image loadings has R W a = g a and a'W a = (g - 1)^2 / g, for W = diag(R^-1).
Equations image_equations(const Sample& sample, const MatrixXd& loadings) {
  const std::optional<CorrelationInverse> inverse = try_invert(sample);
  if (!inverse) refuse("image factoring needs a correlation matrix that has an inverse");
  const MatrixXd weighted = inverse->diagonal.asDiagonal() * loadings;
  const ArrayXd size = weighted.cwiseProduct(loadings).colwise().sum().transpose();
  const ArrayXd roots = 1 + (size / 2) + (size + (size.square() / 4)).sqrt();
  return {weighted, loadings * (roots - size).matrix().asDiagonal()};
}

/// Empty for a method that weighs each correlation on its own, because such weights are not stored.
std::optional<Equations> equations_of(const Fit& fit, const MatrixXd& loadings) {
  const Method method = fit.options.method;
  if (method == Method::image) return image_equations(fit.sample, loadings);
  VectorXd uniquenesses = standardized_uniquenesses(fit);
  VectorXd weights;
  if (method == Method::ml || method == Method::gls) {
    weights = uniquenesses.cwiseInverse();
  } else if (method == Method::alpha) {
    weights = (1 - uniquenesses.array()).max(uniqueness_bound).inverse();
  } else if (method == Method::pc || method == Method::paf || method == Method::uls) {
    const VectorXd units = units_of(fit.sample, fit.options.standardize);
    weights = (units / units.maxCoeff()).cwiseAbs2();
  } else {
    return {};
  }
  if (traits_of(method).is_components) uniquenesses.setZero();
  const MatrixXd weighted = weights.asDiagonal() * loadings;
  return Equations{weighted, uniquenesses.asDiagonal() * weighted};
}

/// Over the size of its column of W A, each element of the equations is a weighted mean of residuals. A
/// column far smaller than the largest has that one's rounding.
void check_against_sample(const Fit& fit, const MatrixXd& loadings) {
  const std::optional<Equations> equations = equations_of(fit, loadings);
  if (!equations) return;
  const auto& [weighted, unique_part] = *equations;
  const MatrixXd sums =
      multiply(fit.sample.corr(), weighted) - multiply(loadings, cross(loadings, weighted)) - unique_part;
  const ArrayXd sizes = weighted.cwiseAbs().colwise().sum().transpose();
  const ArrayXd largest = sums.cwiseAbs().colwise().maxCoeff().transpose();
  require(!(largest > slack_of(fit) * sizes.max(1e-3 * sizes.maxCoeff())).any(),
          "the loadings do not belong to its correlation matrix");
}

bool has_each_or_none(const Vector& values, Index count) {
  return values.empty() || (std::ssize(values) == count && map(values).allFinite());
}

void check_statistics(const Statistics& found, const Fit& fit) {
  const auto within = [](std::optional<double> value, double most) {
    return value.value_or(0) >= 0 && value.value_or(0) <= most;
  };
  const auto [lower, upper] = found.rmsea_interval.value_or(std::pair(0.0, 0.0));
  require(within(found.chi2, infinity) && within(found.classical_chi2, infinity) &&
              within(found.p_value, 1) && within(found.classical_p_value, 1) &&
              within(found.rmsea, infinity) && within(found.cfi, 1) && within(found.srmr, largest_srmr) &&
              !(lower < 0) && !(upper < 0),
          "a statistic is out of range");
  require(found.srmr || !fit.sample.has_correlations() || fit.sample.summary().is_sparse,
          "it lacks its SRMR");
  check_variables(found.notes, fit.sample.n_variables());
}

void check_score_basis(const ScoreBasis& basis, const Fit& fit) {
  const Index p = fit.sample.n_variables();
  const Index m = fit.n_factors();
  require(has_each_or_none(basis.inverse_diagonal, p) && (map(basis.inverse_diagonal).array() > 0).all(),
          "the diagonal of the inverse must be positive, with a value for each variable");
  require(traits_of(fit.options.method).is_components ||
              (is_finite(basis.regression, p, m) && is_finite(basis.regression_covariance, m, m) &&
               is_finite(basis.weighted_covariance, m, m)),
          "the score weights must be finite, with a column for each factor");
}

void check_kept(const Kept& kept, const Fit& fit) {
  const Index p = fit.sample.n_variables();
  const Index m = fit.n_factors();
  if (kept.statistics) check_statistics(*kept.statistics, fit);
  if (const auto& errors = kept.errors) {
    require(errors->loadings.rows() == p && errors->loadings.cols() == m &&
                errors->factor_correlations.rows() == m && errors->factor_correlations.cols() == m &&
                std::ssize(errors->uniquenesses) == p,
            "the standard errors have the wrong shape");
  }
  if (has_matrix(fit.sample)) return;
  require(kept.of_matrix && (kept.of_matrix->scores || fit.sample.is_matrix_free()) &&
              fit.sample.summary().categories.empty(),
          "it has neither its correlation matrix nor what takes the matrix's place");
  check_statistics({.srmr = kept.of_matrix->srmr}, fit);
  const Vector& values = kept.of_matrix->eigenvalues;
  require(has_each_or_none(values, has_spectrum(fit.sample) ? p : std::min<Index>(p, std::ssize(values))),
          "it needs a finite eigenvalue for each variable");
  if (kept.of_matrix->scores) check_score_basis(*kept.of_matrix->scores, fit);
}

}  // namespace

void validate(const Fit& fit) {
  require(fit.options.method != Method::automatic, "it must name the method that was used");
  validate_all(fit.options, fit.sample.n_variables(), fit.n_factors());
  check_ranges(fit);
  const MatrixXd loadings = standardized(fit, fit.extraction.loadings);
  check_rotation(fit, loadings);
  check_variances(fit, loadings);
  if (has_matrix(fit.sample)) check_against_sample(fit, loadings);
  check_variables(fit.choices, fit.sample.n_variables());
  if (fit.kept) check_kept(*fit.kept, fit);
}

}  // namespace efakit
