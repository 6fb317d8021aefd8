#include "efakit/moments.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>

#include "correlation/diagnostics.hpp"
#include "correlation/pearson/measure.hpp"
#include "correlation/state.hpp"
#include "data/refusals.hpp"
#include "data/weights.hpp"
#include "efakit/errors.hpp"
#include "runtime/checks.hpp"
#include "runtime/message.hpp"

namespace efakit {
namespace {

void check_consistent(const Moments& moments) {
  const std::size_t p = moments.n_missing.size();
  const auto fits = [&](const Vector& values) { return values.size() == p && map(values).allFinite(); };
  const bool has_rows = moments.n_complete > 0;
  const bool counts = moments.n_complete >= 0 && moments.n_incomplete >= 0 && std::isfinite(moments.weight) &&
                      (has_rows ? moments.weight > 0 && p > 0 : moments.weight == 0);
  const bool values = fits(moments.origin) && fits(moments.offset) && fits(moments.spread) &&
                      (map(moments.spread).array() >= 0).all() && std::cmp_equal(moments.corr.rows(), p) &&
                      std::cmp_equal(moments.corr.cols(), p);
  if (!counts || (has_rows && !values) || !is_valid(moments.weights))
    throw InputError(Kind::damaged, "These moments are damaged: their parts do not agree.");
}

// Pools as Chan, Golub and LeVeque (1983) do, on standardised terms so that no square can overflow:
// with shares f and g of the weight and a difference d of the means, C = f C1 + g C2 + f g d d'.
void pool(Moments& first, const Moments& second) {
  const double weight = first.weight + second.weight;
  const double share = second.weight / weight;
  const ArrayXd shift = (map(second.origin) - map(first.origin)) + (map(second.offset) - map(first.offset));
  ArrayXd a = std::sqrt(first.weight / weight) * map(first.spread);
  ArrayXd b = std::sqrt(share) * map(second.spread);
  ArrayXd d = std::sqrt(first.weight / weight * share) * shift;
  for (Index j = 0; j < shift.size(); ++j) {
    const double spread = first.spread.data()[j] = std::hypot(a[j], b[j], d[j]);
    if (!std::isfinite(spread)) check_spread({spread});
    if (spread == 0) continue;
    a[j] /= spread;
    b[j] /= spread;
    d[j] /= spread;
  }
  for (Index j = 0; j < shift.size(); ++j) {
    auto column = map(first.corr).col(j).array();
    column =
        ((a * a[j]) * column + (b * b[j]) * map(second.corr).col(j).array() + d * d[j]).min(1.0).max(-1.0);
    column[j] = first.spread.data()[j] > 0 ? 1 : 0;
  }
  map(first.offset).array() += share * shift;
  first.weight = weight;
  first.weights = pooled(first.weights, second.weights, share);
}

}  // namespace

Moments moments_of(DataView block, const Vector& weights, const Vector& frequencies) {
  return moments_with(block, {.weights = weights, .frequencies = frequencies});
}

Moments moments_with(DataView block, const SampleOptions& options) {
  if (block.cols() == 0) throw InputError("The data have no columns.");
  const std::optional<Matrix> blanked = without_codes(block, options.missing_codes.value_or(Vector()));
  if (blanked) block = *blanked;
  const auto measure = [&](const UsedRows& rows) {
    std::optional<Moments> moments = measure_matrix(block, rows);
    if (!moments) return moments;
    const Vector mean = to_vector(map(moments->origin) + map(moments->offset));
    moments->findings = value_findings({block, rows, mean, moments->spread}, moments->corr, options);
    return moments;
  };
  const RowWeights given(block.rows(), options.weights, options.frequencies);
  const UsedRows weighted = given.select();
  if (weighted.count > 0) {
    if (auto moments = measure(weighted)) return *std::move(moments);
  }
  const RowKinds kinds = classify_rows(block);
  check_finite(block, given.products(), kinds);
  const UsedRows complete = given.select(kinds);
  auto moments = complete.count > 0 ? measure(complete) : Moments();
  if (!moments) refuse_magnitude(block);
  count_gaps(block, given.products(), kinds, *moments);
  return *std::move(moments);
}

Moments merge(Moments first, const Moments& second) {
  check_consistent(first);
  check_consistent(second);
  if (first.n_missing.empty()) return second;
  if (second.n_missing.empty()) return first;
  if (first.n_missing.size() != second.n_missing.size()) {
    throw InputError(Kind::mismatch, "Every block needs the same columns, but one has " +
                                         std::to_string(first.n_missing.size()) + " and another " +
                                         std::to_string(second.n_missing.size()) + ".");
  }
  Vector n_missing = to_vector(map(first.n_missing) + map(second.n_missing));
  const Index n_incomplete = first.n_incomplete + second.n_incomplete;
  if (first.n_complete == 0) {
    first = second;
  } else if (second.n_complete > 0) {
    pool(first, second);
    first.n_complete += second.n_complete;
    for (const Finding& finding : second.findings) {
      if (std::ranges::count(first.findings, finding.code, &Finding::code) == 0)
        first.findings.push_back(finding);
    }
  }
  first.n_missing = std::move(n_missing);
  first.n_incomplete = n_incomplete;
  return first;
}

Sample Sample::from_moments(Moments moments, Missing missing) {
  if (missing != Missing::raise && missing != Missing::listwise) {
    throw InputError(
        Kind::option,
        "missing=\"" + std::string(name_of(missing)) +
            R"(" needs all the rows at once. Data that are read in blocks take "raise" or "listwise".)");
  }
  check_consistent(moments);
  check_gaps(moments, missing);
  scale_to_count(moments.weight, moments.weights);
  check_size(moments.weight, moments.n_complete, moments.n_incomplete);
  auto state = std::make_shared<State>();
  state->options.missing = state->summary.missing = missing;
  state->summary.n_rows = static_cast<double>(moments.n_complete);
  state->summary.weights = moments.weights;
  check_variables(moments.findings, std::ssize(moments.spread));
  state->input_findings = std::move(moments.findings);
  adopt_moments(*state, std::move(moments));
  return Sample(std::move(state));
}

}  // namespace efakit
