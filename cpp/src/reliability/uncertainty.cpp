// Each coefficient u = 1 - reliability has a symmetric gradient G, with d ln u = tr(G dS) for the covariances
// S of the items in their present standard units.
#include "reliability/uncertainty.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>

#include "correlation/design.hpp"
#include "data/segments.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/products.hpp"
#include "reliability/keys.hpp"
#include "reliability/omega.hpp"

namespace efakit {
namespace {

/// Of a function of the correlations alone, which a change of units leaves as it is.
MatrixXd free_of_units(MatrixXd gradient, const Sample& sample) {
  const VectorXd along_units = gradient.cwiseProduct(map(sample.corr())).rowwise().sum();
  gradient.diagonal() -= along_units;
  return gradient;
}

/// u = (p t / v - 1) / (p - 1), with t the sum of the items' variances and v the variance of their sum.
MatrixXd alpha_gradient(const Sample& sample, const VectorXd& keys) {
  const VectorXd weights = keys.cwiseProduct(item_scales(sample));
  const double variance = variance_of_sum(sample, weights);
  const double share = weights.squaredNorm() / variance;
  MatrixXd gradient = outer(weights, weights) * -share;
  gradient.diagonal() += weights.cwiseAbs2();
  gradient /= variance * (share - (1 / static_cast<double>(keys.size())));
  return sample.summary().method == Correlation::pearson ? gradient : free_of_units(gradient, sample);
}

/// How a fit follows R. With P = W - W A (A'W A)^-1 A'W, and W = Psi^-1 for ML or I for ULS, the uniquenesses
/// that are off their bounds move by (P o P)^-1 diag(P dR P), and A A' by E - Q E Q' for E = dR - dPsi and
/// Q = W^-1 P.
class Response {
 public:
  explicit Response(const Fit& model) {
    const auto uniquenesses = map(model.uniquenesses());
    const VectorXd weights = model.options.method == Method::ml ? VectorXd(uniquenesses.cwiseInverse())
                                                                : VectorXd::Ones(uniquenesses.size());
    const MatrixXd weighted = map(model.loadings()).array().colwise() * weights.array();
    projection_ =
        -outer(multiply(weighted, symmetric_power(cross(weighted, model.loadings()), -1)), weighted);
    projection_.diagonal() += weights;
    residual_ = projection_.array().colwise() / weights.array();
    MatrixXd information = projection_.cwiseAbs2();
    for (const Index item : model.extraction.heywood) {
      information.row(item).setZero();
      information.col(item).setZero();
    }
    inverse_ = symmetric_power(information, -1);
  }

  /// The gradient of the sum of the uniquenesses under these weights.
  [[nodiscard]] MatrixXd of_uniquenesses(const VectorXd& weights) const {
    const MatrixXd scaled = projection_.array().colwise() * multiply(inverse_, weights).col(0).array();
    return multiply(projection_, scaled);
  }

  /// The gradient of tr(H A A').
  [[nodiscard]] MatrixXd of_common_part(const MatrixXd& weights) const {
    const MatrixXd direct = weights - cross(residual_, multiply(weights, residual_));
    return direct - of_uniquenesses(direct.diagonal());
  }

 private:
  MatrixXd projection_;
  MatrixXd residual_;
  MatrixXd inverse_;
};

/// u = sum(psi) / v. For ordinal items omega is the covariance of parallel forms over v, at fixed thresholds.
MatrixXd omega_gradient(const Fit& model, const VectorXd& keys) {
  const Response response(model);
  const KeyedSum sum(model.sample, keys);
  if (const std::optional<OrdinalSum>& items = sum.ordinal()) {
    const double omega = sum.omega_total(model);
    const MatrixXd of_forms =
        response.of_common_part(items->slopes(outer(model.loadings(), model.loadings())));
    return ((omega * items->slopes(map(model.sample.corr()))) - of_forms) / (1 - omega);
  }
  const MatrixXd of_uniquenesses = response.of_uniquenesses(VectorXd::Ones(keys.size()));
  return (of_uniquenesses / map(model.uniquenesses()).sum()) -
         (outer(keys, keys) / variance_of_sum(model.sample, keys));
}

/// What the units add to the variance.
double variance_from(const Units& units, const Sample& sample, const MatrixXd& gradient) {
  const Index p = sample.n_variables();
  // dS_jk = dr_jk + r_jk (d ln sd_j + d ln sd_k), and each pair comes twice.
  const VectorXd of_deviations = gradient.cwiseProduct(map(sample.corr())).rowwise().sum();
  const auto add_segment = [&](Span segment, Out sum) {
    const std::unique_ptr<InfluenceReader> reader = units.reader();
    MatrixXd buffer(most_influence_rows, p);
    for_each_piece(segment, most_influence_rows, [&](Span rows) {
      reader->load(rows);
      VectorXd halves = VectorXd::Zero(rows.size);
      for (Index j = 0; j + 1 < p; ++j) {
        auto pairs = buffer.topLeftCorner(rows.size, p - 1 - j);
        reader->correlations(j, pairs);
        multiply(pairs, gradient.col(j).tail(p - 1 - j), halves, Into::add);
      }
      if (sample.summary().method == Correlation::pearson) {
        reader->deviations(buffer.topRows(rows.size));
        multiply(buffer.topRows(rows.size), of_deviations, halves, Into::add);
      }
      sum(0, 0) += 4 * halves.cwiseAbs2().dot(units.multipliers.segment(rows.first, rows.size));
    });
  };
  const double flops = 10 * static_cast<double>(units.count()) * static_cast<double>(p * p);
  return units.sign * sum_segments(units.count(), flops, 1, 1, add_segment)(0, 0);
}

double error_along(const MatrixXd& gradient, const Sample& sample) {
  const double n = sample.effective_n().value_or(not_a_number);
  double variance = 0;
  if (sample.has_rows()) {
    for (const Units& units : design_units(sample, readers_of(sample, InfluenceForm::exact)))
      variance += variance_from(units, sample, gradient);
  } else {
    const MatrixXd product = multiply(gradient, sample.corr());
    variance = 2 * product.cwiseProduct(product.transpose()).sum() / n;
  }
  // For the alpha of parallel normal items this gives Bonett's 2p / ((p - 1) (n - 2)).
  return std::sqrt(std::max(variance, 0.0) * n / (n - 2));
}

}  // namespace

double log_error_of_alpha(const Sample& sample, const VectorXd& keys) {
  return error_along(alpha_gradient(sample, keys), sample);
}

double log_error_of_omega(const Fit& model, const VectorXd& keys) {
  return error_along(free_of_units(omega_gradient(model, keys), model.sample), model.sample);
}

}  // namespace efakit
