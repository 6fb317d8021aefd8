// Each coefficient u = 1 - reliability has a symmetric gradient G, with d ln u = tr(G dS) for the covariances
// S of the items in their present standard units.
#include "reliability/uncertainty.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "correlation/design.hpp"
#include "data/segments.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/products.hpp"
#include "reliability/keys.hpp"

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

/// u = sum(psi) / v. With P = W - W A (A'W A)^-1 A'W, and W = Psi^-1 for ML or I for ULS, the uniquenesses
/// that are off their bounds move by (P o P)^-1 diag(P dR P) (Lawley and Maxwell 1971).
MatrixXd omega_gradient(const Fit& model, const VectorXd& keys) {
  const auto uniquenesses = map(model.uniquenesses());
  const Index p = keys.size();
  const VectorXd weights =
      model.options.method == Method::ml ? VectorXd(uniquenesses.cwiseInverse()) : VectorXd::Ones(p);
  const MatrixXd weighted = map(model.loadings()).array().colwise() * weights.array();
  MatrixXd projection =
      -outer(multiply(weighted, symmetric_power(cross(weighted, model.loadings()), -1)), weighted);
  projection.diagonal() += weights;
  MatrixXd information = projection.cwiseAbs2();
  for (const Index item : model.extraction.heywood) {
    information.row(item).setZero();
    information.col(item).setZero();
  }
  const VectorXd responses = symmetric_power(information, -1).rowwise().sum();
  const MatrixXd scaled = projection.array().colwise() * responses.array();
  const MatrixXd of_uniquenesses = multiply(projection, scaled) / uniquenesses.sum();
  return free_of_units(of_uniquenesses - (outer(keys, keys) / variance_of_sum(model.sample, keys)),
                       model.sample);
}

/// What the units add to the variance of each coefficient.
VectorXd variances_from(const Units& units, const Sample& sample, const std::vector<MatrixXd>& gradients) {
  const Index p = sample.n_variables();
  const Index count = std::ssize(gradients);
  // dS_jk = dr_jk + r_jk (d ln sd_j + d ln sd_k). Column j of each coefficient lies side by side.
  MatrixXd of_pairs(p, p * count);
  MatrixXd of_deviations(p, count);
  for (Index c = 0; c < count; ++c) {
    for (Index j = 0; j < p; ++j) of_pairs.col((j * count) + c) = 2 * gradients[c].col(j);
    of_deviations.col(c) = 2 * gradients[c].cwiseProduct(map(sample.corr())).rowwise().sum();
  }
  const double flops = 10 * static_cast<double>(units.count()) * static_cast<double>(p * p);
  return units.sign * sum_segments(units.count(), flops, count, 1, [&](Span segment, Out sum) {
           const std::unique_ptr<InfluenceReader> reader = units.reader();
           MatrixXd buffer(most_influence_rows, p);
           MatrixXd influences(most_influence_rows, count);
           for_each_piece(segment, most_influence_rows, [&](Span rows) {
             reader->load(rows);
             influences.setZero();
             for (Index j = 0; j + 1 < p; ++j) {
               auto pairs = buffer.topLeftCorner(rows.size, p - 1 - j);
               reader->correlations(j, pairs);
               multiply(pairs, of_pairs.block(j + 1, j * count, p - 1 - j, count),
                        influences.topRows(rows.size), Into::add);
             }
             if (sample.summary().method == Correlation::pearson) {
               reader->deviations(buffer.topRows(rows.size));
               multiply(buffer.topRows(rows.size), of_deviations, influences.topRows(rows.size), Into::add);
             }
             influences = influences.cwiseAbs2();
             cross(influences.topRows(rows.size), units.multipliers.segment(rows.first, rows.size), sum,
                   Into::add);
           });
         });
}

}  // namespace

LogErrors log_errors(const Sample& sample, const VectorXd& keys, const std::optional<Fit>& model) {
  std::vector<MatrixXd> gradients{alpha_gradient(sample, keys)};
  if (model) gradients.push_back(omega_gradient(*model, keys));
  const double n = sample.effective_n().value_or(not_a_number);
  VectorXd variances = VectorXd::Zero(std::ssize(gradients));
  if (sample.has_rows()) {
    for (const Units& units : design_units(sample, readers_of(sample, InfluenceForm::exact)))
      variances += variances_from(units, sample, gradients);
  } else {
    for (Index c = 0; c < variances.size(); ++c) {
      const MatrixXd product = multiply(gradients[c], sample.corr());
      variances[c] = 2 * product.cwiseProduct(product.transpose()).sum() / n;
    }
  }
  // For parallel normal items this gives Bonett's 2p / ((p - 1) (n - 2)).
  variances = (variances.cwiseMax(0) * n / (n - 2)).cwiseSqrt();
  return {.alpha = variances[0], .omega = model ? variances[1] : not_a_number};
}

}  // namespace efakit
