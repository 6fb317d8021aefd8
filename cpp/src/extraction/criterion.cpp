#include "extraction/criterion.hpp"

#include <algorithm>
#include <utility>

#include "correlation/effective_rows.hpp"
#include "extraction/descent/likelihood.hpp"
#include "extraction/descent/squares.hpp"
#include "linalg/decompositions.hpp"

namespace efakit {
namespace {

using Operator = const SymmetricOperator*;

// From this psi_i K_ii up, the cancellation in dF/dpsi_i costs at most two digits.
constexpr double heywood_share = 0.01;

/// The likelihood at uniquenesses however tiny.
class CarefulLikelihood final : public Likelihood<double, Operator> {
 public:
  using Likelihood::Likelihood;

  /// Tiny uniquenesses make I + L'Psi^-1 L ill-conditioned, unless it is diagonal. F does not depend on the
  /// rotation of L, so it is then evaluated in the rotation that makes it so.
  Evaluation<double> evaluate(Block<double> point, Block<double> gradient,
                              const Metric<double>& metric) override {
    const Block<double> psi = uniquenesses_of(point);
    if (Eigen::Map<VectorXd>(psi.data, psi.rows).minCoeff() >= tiny_uniqueness)
      return Likelihood::evaluate(point, gradient, metric);
    const Out loadings = map(loadings_of(point));
    divide_rows(psi, loadings_of(point), metric.spare);
    const MatrixXd axes = eigenpairs(cross(loadings, map(metric.spare))).vectors;
    Parameters canonical{map(point)};
    multiply(loadings, axes, canonical.loadings());
    const Evaluation<double> result = Likelihood::evaluate(block_of(canonical.values), gradient, metric);
    mend_heywood_gradients(canonical, uniquenesses_of(gradient), metric);
    for (const Block<double> each : {loadings_of(gradient), metric.weighted})
      each.copy(block_of(outer(map(each), axes)));
    cross(loadings_of(point), metric.weighted, metric.inner);
    return result;
  }

 private:
  /// Woodbury's dF/dpsi_i is a difference over psi_i^2, which cancels where psi_i is far under the variance
  /// that the other variables leave, 1 / K_ii. That holds for m variables at most. For them it is taken from
  /// the column k = K e_i = (e_i - B l_i) / psi_i, as k_i - k'R k.
  void mend_heywood_gradients(const Parameters& point, Block<double> gradient,
                              const Metric<double>& metric) const {
    const auto psi = point.uniquenesses();
    for (Index i = 0; i < psi.size(); ++i) {
      if (psi[i] >= tiny_uniqueness || psi[i] * metric.weights(i) >= heywood_share) continue;
      VectorXd column = -multiply(map(metric.weighted), point.loadings().row(i).transpose().eval());
      column[i] += 1;
      column /= psi[i];
      VectorXd image(column.size());
      corr_->apply(column, image);
      gradient(i) = column[i] - column.dot(image);
    }
  }
};

}  // namespace

Criterion::Criterion(const Correlations& correlations, Terms terms)
    : correlations_(correlations),
      terms_(std::move(terms)),
      matrix_(terms_.matrix),
      squares_(terms_.squares) {
  const Block<double> weights = block_of(terms_.weights);
  switch (terms_.formula) {
    case Formula::likelihood:
      objective_ = std::make_unique<CarefulLikelihood>(&correlations, terms_.constant);
      break;
    case Formula::generalized_squares:
      objective_ = std::make_unique<GeneralizedSquares<double, Operator, double>>(
          &correlations, &matrix_, &squares_, weights, terms_.is_collinear);
      break;
    case Formula::least_squares:
      objective_ =
          std::make_unique<LeastSquares<double, Operator, double>>(&correlations, weights, terms_.constant);
      break;
    case Formula::pairwise_squares:
      objective_ = std::make_unique<PairwiseSquares<double, double>>(
          block_of(correlations.sample().corr()), block_of(terms_.matrix), weights, terms_.constant);
      break;
  }
}

Criterion::~Criterion() = default;

double Criterion::value(const Parameters& point, Parameters* gradient) const {
  Arena<double> arena;
  Metric<double> metric;
  Block<double> derivatives;
  arena.lay_out([&] {
    metric.take(arena, point.n_variables(), point.n_factors());
    derivatives = arena.take(point.values.rows(), point.values.cols());
  });
  const double result = objective_->evaluate(block_of(point.values), derivatives, metric).value;
  if (gradient != nullptr) gradient->values = map(derivatives);
  return result;
}

/// A discrepancy falls below 0 only by rounding, or for want of a ln|R| to subtract.
double Criterion::reported(double value) const {
  if (terms_.formula == Formula::likelihood && is_short_of_rows(correlations_.sample())) return value;
  return terms_.unit * std::max(value, 0.0);
}

VectorXd Criterion::scale(const In& uniquenesses) const {
  if (terms_.formula == Formula::least_squares) return terms_.weights.cwiseSqrt();
  if (terms_.formula == Formula::pairwise_squares) return VectorXd::Ones(uniquenesses.rows());
  return uniquenesses.col(0).cwiseSqrt().cwiseInverse();
}

}  // namespace efakit
