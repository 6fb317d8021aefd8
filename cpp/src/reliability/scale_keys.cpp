#include "reliability/scale_keys.hpp"

#include <algorithm>
#include <cmath>

#include "efakit/errors.hpp"
#include "efakit/solution.hpp"
#include "model/fit.hpp"
#include "runtime/checks.hpp"

namespace efakit {

bool has_general_factor(const Fit& fit) {
  return fit.n_factors() >= 3 && has_general_factor(fit.options.rotation.method);
}

double least_loading(std::optional<double> given, bool has_general) {
  // The usual line for a salient loading. Group factors have only what the general one leaves.
  const double least = given.value_or(has_general ? 0.2 : 0.3);
  if (least >= 0 && least <= 1) return least;
  throw InputError(Kind::option, "min_loading is the size of a standardised loading, from 0 to 1, not " +
                                     text(least) + ".");
}

std::vector<ScaleKey> keys_of_pattern(const MatrixXd& pattern, bool has_general, double least) {
  const Index first_group = has_general ? 1 : 0;
  std::vector<ScaleKey> keys(pattern.cols());
  for (Index item = 0;
       const Index group : groups(to_matrix(pattern.rightCols(pattern.cols() - first_group)))) {
    const double size = std::abs(pattern(item, first_group + group));
    if (has_general) keys[0].items.push_back(item);
    if (size >= least && size > 0) keys[first_group + group].items.push_back(item);
    ++item;
  }
  for (Index factor = 0; factor < pattern.cols(); ++factor) {
    ScaleKey& key = keys[factor];
    if (key.items.empty()) continue;
    const auto own = pattern.col(factor);
    key.marker = std::ranges::max(key.items, {}, [&](Index item) { return std::abs(own[item]); });
    // A group's items share the general factor too, which may outweigh a loading against the group.
    double agreement = 0;
    for (const Index item : key.items) agreement += own[item] * pattern(item, 0);
    const double general = has_general ? std::copysign(1, agreement) : 0;
    for (const Index item : key.items) {
      if (own[item] + (general * pattern(item, 0)) < 0) key.reversed.push_back(item);
    }
  }
  return keys;
}

std::vector<Index> reversed_places(const ScaleKey& key) {
  std::vector<Index> places;
  places.reserve(key.reversed.size());
  for (const Index item : key.reversed)
    places.push_back(std::ranges::find(key.items, item) - key.items.begin());
  return places;
}

std::vector<ScaleKey> scale_keys(const Fit& fit, std::optional<double> min_loading) {
  const bool has_general = has_general_factor(fit);
  return keys_of_pattern(standardized(fit, fit.loadings()), has_general,
                         least_loading(min_loading, has_general));
}

}  // namespace efakit
