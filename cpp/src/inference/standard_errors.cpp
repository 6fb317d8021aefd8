// The delta method, one source of sampling noise at a time: each is carried through the standardisation
// and the rotation, and the squares of its effects add up to the variances.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "correlation/dimensions.hpp"
#include "correlation/effective_rows.hpp"
#include "correlation/ordinal/normal.hpp"
#include "efakit/uncertainty.hpp"
#include "inference/distributions.hpp"
#include "inference/robust/estimator.hpp"
#include "inference/robust/sandwich.hpp"
#include "inference/rotation_response.hpp"
#include "inference/sampling_noise.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/products.hpp"
#include "model/fit.hpp"
#include "model/kept.hpp"
#include "rotation/rotate.hpp"
#include "runtime/checks.hpp"
#include "runtime/crew.hpp"
#include "runtime/draws.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

// Of the forward differences, which leaves the standard errors about six digits.
constexpr double step_length = 1e-7;
// Fixed, so that the order of summation does not depend on the threads.
constexpr Index n_blocks = 16;
// Half mirror the others, which cancels most of the simulation error in their mean.
constexpr Index n_draws = 400;
// Robust errors take about 7 (pm)^3 operations and 32 (pm)^2 bytes: here minutes, and 3 GB.
constexpr Index most_robust_loadings = 10'000;

[[noreturn]] void refuse(const std::string& reason, std::vector<Index> columns = {}) {
  throw InputError(Kind::undefined,
                   "There are no analytic standard errors " + reason + ". Use the bootstrap instead.",
                   std::move(columns));
}

void check_normal_theory(const Fit& fit) {
  const Sample& sample = fit.sample;
  if (!sample.n_obs())
    throw InputError(Kind::needs_n_obs, "Standard errors need the sample size: give n_obs with the matrix.");
  if (fit.options.method != Method::ml) {
    refuse("by normal theory for the method '" + std::string(name_of(fit.options.method)) +
           "', only for 'ml'. Robust ones need the rows of the data");
  }
  if (!sample.has_normal_theory()) {
    refuse(
        "by normal theory for ordinal, rank or smoothed correlations, or for incomplete rows. Robust ones "
        "need "
        "the rows of the data");
  }
}

/// Throws InputError where the estimates have no normal distribution that can be worked out.
std::unique_ptr<SamplingNoise> noise_of(const Fit& fit) {
  if (fit.kept && fit.kept->statistics && fit.kept->statistics->inference == Inference::robust) {
    throw InputError(
        Kind::needs_rows,
        "This needs the rows, which a stored fit does not hold. It keeps only the standard "
        "errors that it had when it was stored, for the rotation that it had. Fit the data again.");
  }
  if (!has_sandwich(fit.options)) {
    refuse(is_one_step(fit.options) ? "for a single step of principal axis"
                                    : "for the method '" + std::string(name_of(fit.options.method)) + "'");
  }
  if (!fit.sample.has_correlations())
    refuse("for a fit to incomplete rows whose correlations cannot be estimated");
  if (fit.sample.is_matrix_free() && !fit.sample.is_wide())
    throw InputError(Kind::undefined, "There are no standard errors for sparse data of so many variables.");
  if (!is_robust(fit)) check_normal_theory(fit);
  if (is_short_of_rows(fit.sample)) refuse("with no more observations than variables");
  if (!fit.extraction.heywood.empty()) {
    refuse("in a Heywood case: the uniqueness of {columns} is on its bound", fit.extraction.heywood);
  }
  if (!fit.converged())
    throw InputError(Kind::undefined, "The fit did not converge, so it has no standard errors.");
  if (is_robust(fit) && fit.sample.n_variables() * fit.n_factors() > most_robust_loadings)
    refuse("for over " + std::to_string(most_robust_loadings) +
           " loadings, where robust ones take many minutes");
  const auto p = static_cast<double>(fit.sample.n_variables());
  const auto m = static_cast<double>(fit.n_factors());
  require_memory((2 * p * p) + (4 * m * m * m * m) + (2 * n_blocks * p * m), "the standard errors");
  return is_robust(fit) ? robust_noise(fit) : normal_noise(fit);
}

/// The fit's unrotated solution after `length` times the change.
Estimates moved(const Fit& fit, const Perturbation& change, double length) {
  Estimates result{.loadings = map(fit.extraction.loadings), .uniquenesses = map(fit.uniquenesses())};
  if (fit.options.standardize) {
    result.loadings += length * change.loadings;
    result.uniquenesses += length * change.uniquenesses;
    return result;
  }
  const auto scale = map(fit.sample.std_dev()).array();
  const ArrayXd growth = 1 + (length * change.deviations.array());
  result.loadings =
      (result.loadings.array() + (change.loadings.array().colwise() * (length * scale))).colwise() * growth;
  result.uniquenesses =
      (result.uniquenesses.array() + (length * change.uniquenesses.array() * scale * scale)) *
      growth.square();
  if (rescales_rotation(fit.options)) result.row_scale = to_vector(scale * growth);
  return result;
}

/// Carries perturbations of the standardised solution to the numbers that the fit reports.
class Outcomes {
 public:
  Outcomes(const Fit& fit, const Estimates& estimates)
      : fit_(fit),
        is_oblique_(is_oblique(fit.options.rotation.method)),
        scale_(units_of(fit.sample, fit.options.standardize)),
        response_(fit, estimates),
        base_(outcome(estimates)) {}

  [[nodiscard]] Index size() const { return base_.size(); }

  [[nodiscard]] ArrayXd effect(const Perturbation& change) const {
    const double largest =
        std::max({change.loadings.cwiseAbs().maxCoeff(), change.uniquenesses.cwiseAbs().maxCoeff(),
                  change.deviations.cwiseAbs().maxCoeff(), epsilon});
    const double step = step_length / largest;
    return (outcome(moved(fit_, change, step)) - base_) / step;
  }

  [[nodiscard]] StandardErrors unpack(const ArrayXd& errors) const {
    const Index p = scale_.size();
    const Index m = fit_.n_factors();
    return {.loadings = to_matrix(errors.head(p * m).reshaped(p, m).colwise() * scale_),
            .factor_correlations = to_matrix(errors.segment(p * m, m * m).reshaped(m, m)),
            .uniquenesses = to_vector(errors.tail(p) * scale_ * scale_)};
  }

 private:
  /// The pattern, the factor correlations and the uniquenesses, end to end and free of units.
  [[nodiscard]] ArrayXd outcome(const Estimates& estimates) const {
    const Index p = scale_.size();
    const Index m = fit_.n_factors();
    const MatrixXd turn = response_.turn_for(estimates);
    ArrayXd values = ArrayXd::Zero((p * m) + (m * m) + p);
    Out pattern(values.data(), p, m, p);
    multiply(estimates.loadings, turn, pattern);
    if (!fit_.options.standardize) pattern.array().colwise() /= scale_;
    if (is_oblique_) {
      Out correlations(values.data() + (p * m), m, m, m);
      cross(turn, turn, correlations);
      if (std::isnan(invert_definite(correlations))) refuse("where factors have collapsed into one another");
      correlations.diagonal().setOnes();
    }
    values.tail(p) = estimates.uniquenesses.array() / scale_ / scale_;
    return values;
  }

  const Fit& fit_;
  bool is_oblique_;
  ArrayXd scale_;
  RotationResponse response_;
  ArrayXd base_;
};

StandardErrors errors_from(const SamplingNoise& noise, const Outcomes& outcomes) {
  const Index n_sources = noise.n_sources();
  const double flops = 150 * static_cast<double>(n_sources * outcomes.size());
  MatrixXd squares = MatrixXd::Zero(outcomes.size(), n_blocks);
  parallel_for(n_blocks, worker_count(n_blocks, flops), [&](Index block, int /*worker*/) {
    for (Index source = block; source < n_sources; source += n_blocks) {
      checkpoint();
      squares.col(block).array() += outcomes.effect(noise.source(source)).square();
    }
  });
  return outcomes.unpack(squares.rowwise().sum().array().sqrt());
}

/// Each column has one draw's change in the loadings, and then in the deviations.
MatrixXd draws_from(const SamplingNoise& noise, Index p, Index m, std::uint64_t seed) {
  MatrixXd draws = MatrixXd::Zero(p * (m + 1), n_draws / 2);
  Random random(seed);
  Vector weights(n_draws / 2);
  VectorXd values(draws.rows());
  for (Index source = 0; source < noise.n_sources(); ++source) {
    checkpoint();
    const Perturbation change = noise.source(source);
    values << change.loadings.reshaped(), change.deviations;
    draw_normals(random, weights);
    outer(values, map(weights), draws, Into::add);
  }
  return draws;
}

/// In multiplications, roughly.
double cost_of_robust_errors(const Fit& fit) {
  const auto size = static_cast<double>(fit.sample.n_variables() * fit.n_factors());
  return size * size * (fit.sample.summary().n_rows.value_or(0) + (6 * size));
}

}  // namespace

StandardErrors standard_errors(const Fit& fit) {
  if (fit.kept && fit.kept->errors) return *fit.kept->errors;
  const Crew crew;
  const std::unique_ptr<SamplingNoise> noise = noise_of(fit);
  return errors_from(*noise, Outcomes(fit, moved(fit, noise->source(0), 0)));
}

bool errors_are_cheap(const Fit& fit) { return cost_of_robust_errors(fit) < 2e9; }

bool errors_are_affordable(const Fit& fit) {
  if (fit.kept && fit.kept->errors) return true;
  const auto size = static_cast<double>(fit.sample.n_variables() * fit.n_factors());
  return (is_robust(fit) ? cost_of_robust_errors(fit) : 1000 * size * size) < 2e11;
}

// Noise in the small loadings makes a rotation shrink the factors' correlations, by an amount of second order
// that the delta method cannot see. Adding as much noise again, and rotating, shows both the bias and the
// slope of the shrinkage, as the spread of the draws over that of their linear part. The limits undo both.
std::pair<Matrix, Matrix> factor_correlation_interval(const Fit& fit, double level) {
  check_level(level);
  const double quantile = normal_quantile((1 + level) / 2);
  const Crew crew;
  const std::unique_ptr<SamplingNoise> noise = noise_of(fit);
  const Matrix& estimate = fit.rotated.factor_correlations;
  const Index m = fit.n_factors();
  if (m == 1 || !is_oblique(fit.options.rotation.method)) return {estimate, estimate};
  const Index p = fit.sample.n_variables();
  const Outcomes outcomes(fit, moved(fit, noise->source(0), 0));
  const MatrixXd draws = draws_from(*noise, p, m, fit.options.seed);

  MatrixXd changes(m * m, n_draws);
  MatrixXd linear(m * m, n_draws / 2);
  const double flops = 1e3 * static_cast<double>(n_draws * p * m);
  parallel_for(n_draws, worker_count(n_draws, flops), [&](Index draw, int /*worker*/) {
    const auto column = draws.col(draw / 2);
    const Perturbation change{column.head(p * m).reshaped(p, m), VectorXd::Zero(p), column.tail(p)};
    const Estimates drawn = moved(fit, change, draw % 2 == 0 ? 1 : -1);
    const Rotated rotated = rotate_near(to_matrix(drawn.loadings), fit.loadings(), fit.options.rotation,
                                        fit.options.convention, drawn.row_scale);
    changes.col(draw) = (map(rotated.factor_correlations) - map(estimate)).reshaped();
    if (draw % 2 == 0) linear.col(draw / 2) = outcomes.effect(change).segment(p * m, m * m);
  });

  const VectorXd bias = changes.rowwise().mean();
  const ArrayXd spread = (changes.colwise() - bias).rowwise().squaredNorm().array().max(epsilon * epsilon);
  const ArrayXd stretch = (2 * linear.rowwise().squaredNorm().array() / spread).sqrt().max(1.0);
  const Matrix errors = errors_from(*noise, outcomes).factor_correlations;
  const auto limit = [&](double reach) {
    const ArrayXd shift = stretch * ((reach * map(errors).reshaped()) - bias).array();
    const MatrixXd values = (map(estimate).array() + shift.reshaped(m, m)).min(1.0).max(-1.0);
    Matrix result = to_matrix((values + values.transpose()) / 2);
    map(result).diagonal().setOnes();
    return result;
  };
  return {limit(-quantile), limit(quantile)};
}

}  // namespace efakit
