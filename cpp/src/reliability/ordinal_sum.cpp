#include "reliability/ordinal_sum.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "linalg/products.hpp"
#include "reliability/keys.hpp"

namespace efakit {
namespace {

Sample implied_answers(const Sample& sample, const std::vector<ItemValues>& items) {
  SampleSummary summary;
  summary.std_dev = sample.std_dev();
  return Sample::from_summary(std::move(summary), to_matrix(implied_correlations(items, sample.corr())));
}

}  // namespace

OrdinalSum::OrdinalSum(const Sample& sample, const VectorXd& keys)
    : items_(item_values(sample, ItemCoding::answers)),
      answers_(implied_answers(sample, items_)),
      weights_(keys.cwiseProduct(map(sample.std_dev())) / map(sample.std_dev()).maxCoeff()),
      variance_(variance_of_sum(answers_, weights_)) {}

double OrdinalSum::omega(const MatrixXd& loadings) const {
  const MatrixXd between_forms = implied_correlations(items_, outer(loadings, loadings));
  // A model that overshoots the correlations of nearly perfect items could pass 1.
  return std::min(weights_.dot(multiply(between_forms, weights_).col(0)) / variance_, 1.0);
}

MatrixXd OrdinalSum::slopes(const MatrixXd& latent) const {
  // Each pair's correlation depends on its own latent one alone. A step toward 0 stays in range, and its
  // error of about 1e-4 is nothing to a standard error.
  const MatrixXd steps = latent.unaryExpr([](double value) { return std::copysign(1e-4, value); });
  const MatrixXd rises =
      implied_correlations(items_, latent) - implied_correlations(items_, MatrixXd(latent - steps));
  return rises.cwiseQuotient(steps).cwiseProduct(outer(weights_, weights_)) / variance_;
}

}  // namespace efakit
