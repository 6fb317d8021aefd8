// As for a polychoric correlation, a row's influence is (s - sum_t b_t dtheta_t) / a. Here theta holds the
// item's thresholds, and the mean and the log deviation of the continuous column. In both forms those
// two have their true influences, where lavaan's hold only for a normal skewness and kurtosis.
#include <cmath>

#include "correlation/ordinal/pair_influences.hpp"
#include "correlation/ordinal/polyserial.hpp"

namespace efakit {

void polyserial_influences(Item item, const CodedColumn& continuous, const Vector& weights, double rho,
                           InfluenceForm form, Out out) {
  const Coding& x = item.column.coding;
  const Coding& y = continuous.coding;
  const VectorXd& thresholds = item.column.latent->thresholds;
  const bool exact = form == InfluenceForm::exact;
  const double scale = 1 / std::sqrt((1 - rho) * (1 + rho));
  const double cubed = scale * scale * scale;
  double by_rho = 0;
  double by_mean = 0;
  double by_deviation = 0;
  VectorXd by_threshold = VectorXd::Zero(thresholds.size());
  for (Index i = 0; i < out.rows(); ++i) {
    if (x.codes[i] == x.missing() || y.codes[i] == y.missing()) continue;
    const double weight = weights.empty() ? 1 : weights[i];
    const double z = continuous.scores[y.codes[i]];
    const PolyserialRow row = polyserial_row(&thresholds[x.codes[i]], z, rho);
    const double score = row.slopes.first;
    // Minus the derivative by z of the score, or the score times that of ln P.
    double by_z = 0;
    for (const int side : {0, 1}) {
      const auto& [u, du, hazard] = row.limits[side];
      const double shared = scale * (score + (exact ? u * du : 0));
      by_threshold[x.codes[i] + side] += weight * hazard * (shared - (exact ? rho * cubed : 0));
      by_z += hazard * ((exact ? cubed : 0) - (rho * shared));
    }
    // The outer product also has the scores of the continuous column's own normal density.
    by_mean += weight * ((exact ? 0 : score * z) - by_z);
    by_deviation += weight * ((exact ? 0 : score * ((z * z) - 1)) - (z * by_z));
    by_rho += weight * (exact ? -row.slopes.second : score * score);
    out(i, 0) = score;
  }
  const VectorXd by_category = item.threshold_influences.lazyProduct(by_threshold);
  for (Index i = 0; i < out.rows(); ++i) {
    out(i, 0) -= by_category[x.codes[i]];
    if (y.codes[i] == y.missing()) continue;
    const double z = continuous.scores[y.codes[i]];
    out(i, 0) -= ((by_mean * z) + (by_deviation * ((z * z) - 1) / 2)) / y.total;
  }
  out *= 1 / by_rho;
}

}  // namespace efakit
