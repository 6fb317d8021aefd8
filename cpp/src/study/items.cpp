#include "study/items.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "correlation/ordinal/coded_sample.hpp"
#include "efakit/conventions.hpp"
#include "efakit/study.hpp"
#include "retention/item_columns.hpp"
#include "retention/null_scores.hpp"
#include "runtime/message.hpp"

namespace efakit {
namespace {

constexpr Message correlation_chosen{
    "correlation_chosen", Kind::note,
    "Many items are binary, short or very skewed, and Pearson correlations of such items can show factors "
    "that are not there. So this analysis has correlation=\"{correlation}\". To keep Pearson's, give "
    "correlation=\"pearson\".",
    "许多题项是二分的、类别很少或严重偏态，这类题项的 Pearson 相关可能显示出并不存在的因子。因此本次分析使用 "
    "correlation=\"{correlation}\"。如需 Pearson 相关，请指定 correlation=\"pearson\"。"};

// An item is coarse if it correlates less than this with the normal variable behind it. Two categories reach
// at most 0.80 and three 0.90. Five reach 0.96, and fall under it once about half the answers are at one end.
constexpr double least_fidelity = 0.9;
// A few such columns, as of sex and smoking among measurements, are too few to make a factor.
constexpr double least_coarse_share = 1.0 / 3;

bool is_coarse(const Coding& item) {
  if (item.n_levels() < 2) return false;
  const Vector scores = standard_scores(item.levels, item.counts, Scoring::values);
  return LatentScale(item.counts).hermite.col(1).head(item.n_levels()).dot(map(scores)) < least_fidelity;
}

/// Pearson, unless the sample has those and enough of its items are coarse.
Correlation needed_by(const Sample& sample) {
  if (sample.summary().method != Correlation::pearson || !sample.has_rows()) return Correlation::pearson;
  const DataView data = sample.data().value_or(DataView());
  const RowSelection rows = used_rows(sample);
  const Index p = sample.n_variables();
  auto n_spare =
      static_cast<Index>(static_cast<double>(p) - (least_coarse_share * static_cast<double>(p)) + 1e-9);
  bool are_all_items = true;
  for (Index j = 0; j < p; ++j) {
    const std::optional<Coding> item = as_item(data, j, rows);
    are_all_items = are_all_items && item;
    if (!(item && is_coarse(*item)) && --n_spare < 0) return Correlation::pearson;
  }
  return are_all_items ? Correlation::polychoric : Correlation::mixed;
}

/// Components, the variables' own units and these policies for gaps are all of the values themselves, and
/// SPSS has only Pearson correlations. Wide data have too few rows for all their polychoric ones.
bool allows_another_correlation(const Sample& sample, const FitOptions& options) {
  const SampleSummary& summary = sample.summary();
  return options.standardize && options.method != Method::pc &&
         !rules_of(options.convention).has_spss_defaults && summary.missing != Missing::mean &&
         summary.missing != Missing::fiml && !sample.is_wide() && max_factors(sample.n_variables()) > 0;
}

}  // namespace

bool has_coarse_items(const Sample& sample) { return needed_by(sample) != Correlation::pearson; }

Sample free_of_margins(const Sample& sample) {
  if (sample.summary().method != Correlation::pearson || !sample.has_rows()) return sample;
  return sample.remeasured(is_mostly_items(sample) ? Correlation::mixed : Correlation::spearman,
                           sample.summary().incomplete ? Missing::pairwise : sample.summary().missing);
}

Sample with_suitable_correlation(const Sample& sample, const FitOptions& options) {
  if (!allows_another_correlation(sample, options)) return sample;
  const RowsInUse in_use(sample);
  const Correlation needed = needed_by(sample);
  if (needed == Correlation::pearson) return sample;
  const Sample latent = sample.remeasured(needed, sample.summary().missing);
  const Method method = options.method;
  const bool needs_inverse =
      method != Method::automatic && method != Method::paf && method != Method::uls && method != Method::dwls;
  // A perfect pair is one that normal variables cannot lie behind, as when one answer implies another.
  if (!latent.perfect_pairs().empty() || (needs_inverse && latent.is_indefinite())) return sample;

  Findings found = sample.findings();
  std::erase_if(found, [](const Finding& finding) { return finding.code == "indefinite_matrix"; });
  for (const Finding& finding : latent.findings()) {
    if (std::ranges::count(found, finding.code, &Finding::code) == 0) found.push_back(finding);
  }
  found.push_back(correlation_chosen({{"correlation", name_of(needed)}}));
  return latent.with_findings(std::move(found));
}

}  // namespace efakit
