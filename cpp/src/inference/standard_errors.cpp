// The delta method, one source of sampling noise at a time: each is carried through the standardisation
// and the rotation, and the squares of its effects add up to the variances. No covariance matrix of the
// estimates is ever formed.
#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "efakit/uncertainty.hpp"
#include "inference/rotation_response.hpp"
#include "inference/sampling_noise.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/products.hpp"
#include "runtime/checks.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

// Of the forward differences, which leaves the standard errors about six digits.
constexpr double step_length = 1e-7;
// Fixed, so that the order of summation does not depend on the threads.
constexpr Index n_blocks = 16;

[[noreturn]] void refuse(const std::string& reason, std::vector<Index> columns = {}) {
  throw InputError(Kind::undefined,
                   "There are no analytic standard errors " + reason + ". Use the bootstrap instead.",
                   std::move(columns));
}

void check(const Fit& fit) {
  const Sample& sample = fit.sample;
  if (!sample.n_obs())
    throw InputError(Kind::needs_n_obs, "Standard errors need the sample size: give n_obs with the matrix.");
  if (fit.options.method != Method::ml) {
    refuse("for the method '" + std::string(name_of(fit.options.method)) + "', only for 'ml'");
  }
  if (!sample.has_normal_theory()) {
    refuse("for ordinal, rank or smoothed correlations, or for incomplete rows: normal theory does not hold");
  }
  if (sample.is_wide()) refuse("with no more observations than variables");
  if (!fit.extraction.heywood.empty()) {
    refuse("in a Heywood case: the uniqueness of {columns} is on its bound", fit.extraction.heywood);
  }
  if (!fit.converged())
    throw InputError(Kind::undefined, "The fit did not converge, so it has no standard errors.");
  const auto p = static_cast<double>(sample.n_variables());
  const auto m = static_cast<double>(fit.n_factors());
  require_memory((2 * p * p) + (4 * m * m * m * m) + (2 * n_blocks * p * m), "the standard errors");
}

/// Carries perturbations of the standardised solution to the numbers that the fit reports.
class Outcomes {
 public:
  explicit Outcomes(const Fit& fit)
      : is_standardized_(fit.options.standardize),
        is_oblique_(is_oblique(fit.options.rotation.method)),
        scale_(is_standardized_ ? ArrayXd::Ones(fit.sample.n_variables())
                                : ArrayXd(map(fit.sample.std_dev()))),
        loadings_(map(fit.extraction.loadings).array().colwise() / scale_),
        uniquenesses_(map(fit.uniquenesses()).array() / scale_ / scale_),
        noise_(loadings_, uniquenesses_),
        response_(fit, estimates(loadings_, uniquenesses_)),
        base_(outcome(estimates(loadings_, uniquenesses_))) {}

  [[nodiscard]] Index n_sources() const { return noise_.n_sources(); }
  [[nodiscard]] Index size() const { return base_.size(); }

  [[nodiscard]] ArrayXd effect(Index source) const {
    const Perturbation change = noise_.source(source);
    const double largest =
        std::max(change.loadings.cwiseAbs().maxCoeff(), change.uniquenesses.cwiseAbs().maxCoeff());
    const double step = step_length / std::max(largest, 1e-3);
    const Estimates moved =
        estimates(loadings_ + (step * change.loadings), uniquenesses_ + (step * change.uniquenesses));
    return (outcome(moved) - base_) / step;
  }

  [[nodiscard]] StandardErrors unpack(const ArrayXd& errors) const {
    const Index p = loadings_.rows();
    const Index m = loadings_.cols();
    return {.loadings = to_matrix(errors.head(p * m).reshaped(p, m).colwise() * scale_),
            .factor_correlations = to_matrix(errors.segment(p * m, m * m).reshaped(m, m)),
            .uniquenesses = to_vector(errors.tail(p) * scale_ * scale_)};
  }

 private:
  /// The fitted variances equal the sample's, so they carry its error in the standard deviations.
  [[nodiscard]] Estimates estimates(const MatrixXd& loadings, const VectorXd& uniquenesses) const {
    ArrayXd variances = uniquenesses;
    for (const auto column : loadings.colwise()) variances += column.array().square();
    const ArrayXd units = is_standardized_ ? ArrayXd(variances.rsqrt()) : scale_;
    return {.loadings = loadings.array().colwise() * units,
            .uniquenesses = uniquenesses.array() * units * units,
            .row_scale = is_standardized_ ? Vector() : to_vector(scale_ * variances.sqrt())};
  }

  /// The pattern, the factor correlations and the uniquenesses, end to end and free of units.
  [[nodiscard]] ArrayXd outcome(const Estimates& estimates) const {
    const Index p = loadings_.rows();
    const Index m = loadings_.cols();
    const MatrixXd turn = response_.turn_for(estimates);
    ArrayXd values = ArrayXd::Zero((p * m) + (m * m) + p);
    Out pattern(values.data(), p, m, p);
    multiply(estimates.loadings, turn, pattern);
    if (!is_standardized_) pattern.array().colwise() /= scale_;
    if (is_oblique_) {
      Out correlations(values.data() + (p * m), m, m, m);
      cross(turn, turn, correlations);
      if (std::isnan(invert_definite(correlations))) refuse("where factors have collapsed into one another");
      correlations.diagonal().setOnes();
    }
    values.tail(p) = estimates.uniquenesses.array() / scale_ / scale_;
    return values;
  }

  bool is_standardized_;
  bool is_oblique_;
  ArrayXd scale_;
  MatrixXd loadings_;
  VectorXd uniquenesses_;
  SamplingNoise noise_;
  RotationResponse response_;
  ArrayXd base_;
};

}  // namespace

StandardErrors standard_errors(const Fit& fit) {
  check(fit);
  const Outcomes outcomes(fit);
  const Index n_sources = outcomes.n_sources();
  const double flops =
      static_cast<double>(n_sources * outcomes.size()) * static_cast<double>(100 + (8 * fit.n_factors()));
  MatrixXd squares = MatrixXd::Zero(outcomes.size(), n_blocks);
  parallel_for(n_blocks, worker_count(n_blocks, flops), [&](Index block, int /*worker*/) {
    for (Index source = block; source < n_sources; source += n_blocks) {
      checkpoint();
      squares.col(block).array() += outcomes.effect(source).square();
    }
  });
  return outcomes.unpack(
      (squares.rowwise().sum().array() / fit.sample.n_obs().value_or(not_a_number)).sqrt());
}

}  // namespace efakit
