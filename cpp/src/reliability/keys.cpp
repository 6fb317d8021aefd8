#include "reliability/keys.hpp"

#include <string>

#include "extraction/correlations.hpp"
#include "runtime/message.hpp"

namespace efakit {
namespace {

constexpr Message run_against{
    "opposed_items", Kind::data,
    "These items run against the rest, which lowers the reliability: {names}. Check whether they are keyed "
    "in reverse, and that `reverse` lists just the items that are.",
    "这些题项与其余题项方向相反，降低了信度：{names}。请检查它们是否为反向计分题，并确认 reverse "
    "只列出了反向题。"};

}  // namespace

VectorXd keys_of(Index n_items, const std::vector<Index>& reversed) {
  VectorXd keys = VectorXd::Ones(n_items);
  for (const Index item : reversed) {
    if (item < 0 || item >= n_items) {
      throw InputError(Kind::option, "Cannot reverse the item at position " + std::to_string(item) +
                                         ": the positions run from 0 to " + std::to_string(n_items - 1) +
                                         ".");
    }
    keys[item] = -1;
  }
  return keys;
}

std::vector<Index> opposed_items(const VectorXd& keyed_loadings) {
  // Weaker loadings are those of items that do not belong, in either direction.
  constexpr double clear = 0.15;
  const auto loadings = keyed_loadings.array();
  const Index lead = (loadings > clear).count() - (loadings < -clear).count();
  double direction = lead > 0 ? 1 : -1;
  if (lead == 0) direction = loadings[0] >= 0 ? 1 : -1;
  std::vector<Index> opposed;
  for (Index item = 0; item < loadings.size(); ++item) {
    if (direction * loadings[item] < -clear) opposed.push_back(item);
  }
  return opposed;
}

Findings opposed_findings(const std::vector<Index>& opposed) {
  return opposed.empty() ? Findings() : Findings{run_against({}, opposed)};
}

VectorXd item_scales(const Sample& sample) {
  if (sample.summary().method != Correlation::pearson) return VectorXd::Ones(sample.n_variables());
  return map(sample.std_dev()) / map(sample.std_dev()).maxCoeff();
}

VectorXd covariances_with_sum(const Sample& sample, const VectorXd& weights) {
  VectorXd covariances(weights.size());
  Correlations(sample).apply(weights, covariances);
  return covariances;
}

double variance_of_sum(const Sample& sample, const VectorXd& weights) {
  const double variance = covariances_with_sum(sample, weights).dot(weights);
  if (variance <= 1e-10 * weights.squaredNorm()) {
    throw InputError(
        Kind::undefined,
        "The sum of the items does not vary, so it has no reliability. The items cancel out: reverse those "
        "that are keyed in reverse.");
  }
  return variance;
}

}  // namespace efakit
