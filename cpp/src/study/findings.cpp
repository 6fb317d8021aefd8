// What is wrong with a result.
#include <algorithm>
#include <utility>

#include "correlation/diagnostics.hpp"
#include "efakit/batch.hpp"
#include "efakit/solution.hpp"
#include "efakit/study.hpp"
#include "extraction/traits.hpp"
#include "inference/chi_square.hpp"
#include "model/fit.hpp"
#include "runtime/message.hpp"
#include "study/policy.hpp"

namespace efakit {
namespace {

constexpr Message out_of_iterations{
    "extraction_not_converged", Kind::convergence,
    "The {method} extraction stopped after {n_iterations} iterations without converging (gradient "
    "{gradient:.2g}). Raise max_iter, or try fewer factors.",
    "提取在 {n_iterations} 次迭代后仍未收敛（梯度 {gradient:.2g}），结果不可靠。请增大 "
    "max_iter，或减少因子个数。"};

constexpr Message stalled{
    "extraction_not_converged", Kind::convergence,
    "The {method} extraction stopped after {n_iterations} iterations without converging (gradient "
    "{gradient:.2g}). Try fewer factors.",
    "提取在 {n_iterations} 次迭代后仍未收敛（梯度 {gradient:.2g}），结果不可靠。请尝试减少因子个数。"};

constexpr Message alpha_stalled{
    "extraction_not_converged", Kind::convergence,
    "The alpha extraction stopped after {n_iterations} iterations without converging (gradient "
    "{gradient:.2g}). Alpha factoring often has no solution with too few factors. Try more, or another "
    "method.",
    "提取在 {n_iterations} 次迭代后仍未收敛（梯度 {gradient:.2g}），结果不可靠。因子过少时 Alpha "
    "因式分解法常常无解。请增加因子个数，或改用其他方法。"};

constexpr Message orthogonal_stalled{"rotation_not_converged", Kind::convergence,
                                     "The {rotation} rotation did not converge.", "旋转未收敛，结果不可靠。"};

constexpr Message oblique_stalled{
    "rotation_not_converged", Kind::convergence,
    "The {rotation} rotation did not converge. Its factors may be collapsing into one another.",
    "旋转未收敛，结果不可靠。各因子可能正趋于重合。"};

constexpr Message heywood_case{"heywood_case", Kind::heywood,
                               "Heywood case: the uniqueness of {names} is on its lower bound, {bound:.3g} "
                               "of the variance. There may be "
                               "too many factors, too few observations, or too few variables for a factor.",
                               "出现 Heywood 现象：{names} 的特殊方差达到下限（方差的 "
                               "{bound:.3g}）。可能是因子过多、个案过少，或某个因子的变量太少。"};

constexpr Message heywood_cases{
    "heywood_case", Kind::heywood,
    "Heywood case: the uniqueness of {names} is on its lower bound, from {least_bound:.3g} to {bound:.3g} of "
    "the "
    "variance. There may be too many factors, too few observations, or too few variables for a factor.",
    "出现 Heywood 现象：{names} 的特殊方差达到下限（方差的 {least_bound:.3g} 至 {bound:.3g}）。"
    "可能是因子过多、个案过少，或某个因子的变量太少。"};

constexpr Message saturated{
    "no_degrees_of_freedom", Kind::caution,
    "The model has no degrees of freedom: it has as many free parameters as there are correlations. A "
    "perfect fit is therefore no evidence for it, and it cannot be tested.",
    "模型没有自由度：其自由参数与相关系数一样多。因此完全拟合并不能支持该模型，也无法对其进行检验。"};

constexpr Message spare_factors{
    "empty_factors", Kind::data,
    "{n_empty} of the {n_factors} factors have no loading at all: {n_needed} account for all that the "
    "variables share.",
    "{n_factors} 个因子中有 {n_empty} 个没有任何载荷：{n_needed} 个因子已能解释变量的全部共性。"};

constexpr Message nothing_shared{
    "empty_factors", Kind::data,
    "{n_empty} of the {n_factors} factors have no loading at all: the variables are uncorrelated.",
    "{n_factors} 个因子都没有任何载荷：各变量互不相关。"};

constexpr Message loose_target{
    "underdetermined_target", Kind::data,
    "The target specifies too few loadings to determine the rotation, so the result is one of many that "
    "match it as well. With m factors, an oblique target needs m - 1 in each column, and an orthogonal one m "
    "- 1 in one column, m - 2 in another, and so on.",
    "目标矩阵指定的载荷太少，无法确定旋转，因此结果只是众多同样吻合的解之一。有 m 个因子时，斜交目标每列需要 "
    "m - 1 个载荷；正交目标则一列需要 m - 1 个，另一列需要 m - 2 个，依此类推。"};

constexpr Message no_means{
    "no_means", Kind::data,
    "The sample was made from a matrix and has no means, so these rows are standardised by their own. Their "
    "scores are not comparable with those of rows that are scored separately.",
    "样本来自矩阵，没有平均值，因此这些个案按其自身的平均值标准化。其得分与另行计分的个案不可比。"};

constexpr Message invalid_items{
    "invalid_items", Kind::data,
    "{count} of {n_items} items could not be fitted (see .status and .errors). Item {item}: {reason}",
    "{n_items} 项中有 {count} 项无法拟合（见 .status 和 .errors）。第 {item} 项：{reason}"};

constexpr Message suspect_items{
    "suspect_items", Kind::data,
    "{count} of {n_items} items have suspect data or took a fallback (see .findings). Item {item}: {reason}",
    "{n_items} 项中有 {count} 项数据可疑或改用了其他设置（见 .findings）。第 {item} 项：{reason}"};

constexpr Message unconverged_items{"unconverged_items", Kind::convergence,
                                    "{count} of {n_items} items did not converge (see .converged).",
                                    "{n_items} 项中有 {count} 项未收敛（见 .converged）。"};

constexpr Message heywood_items{"heywood_items", Kind::heywood,
                                "{count} of {n_items} items have a Heywood case (see .heywood).",
                                "{n_items} 项中有 {count} 项出现 Heywood 现象（见 .heywood）。"};

/// A uniqueness on its bound is that bound. Those that agree in three digits are printed as one.
Finding heywood_finding(const Fit& fit) {
  const VectorXd bounds = standardized_uniquenesses(fit)(fit.extraction.heywood);
  const double least = bounds.minCoeff();
  const double most = bounds.maxCoeff();
  return (most > 1.001 * least ? heywood_cases : heywood_case)({{"least_bound", least}, {"bound", most}},
                                                               fit.extraction.heywood);
}

Finding why_unconverged(const Fit& fit) {
  const Extraction& extraction = fit.extraction;
  const Message& stuck = fit.options.method == Method::alpha ? alpha_stalled : stalled;
  const Message& message = extraction.n_iterations >= fit.options.max_iter ? out_of_iterations : stuck;
  return message({{"method", name_of(fit.options.method)},
                  {"n_iterations", extraction.n_iterations},
                  {"gradient", extraction.gradient_norm}});
}

}  // namespace

Findings matrix_findings(const Sample& sample) {
  return sample.has_rows() ? Findings() : definiteness_findings(sample);
}

Findings findings(const Rotation& rotation) {
  return is_underdetermined(rotation) ? Findings{loose_target()} : Findings();
}

Findings findings(const Rotated& rotated, const Rotation& rotation) {
  if (rotated.converged) return {};
  return {(is_oblique(rotation.method) ? oblique_stalled
                                       : orthogonal_stalled)({{"rotation", name_of(rotation.method)}})};
}

Findings scoring_findings(const Sample& sample) {
  return sample.mean().empty() ? Findings{no_means()} : Findings();
}

Findings own_findings(const Fit& fit) {
  const Extraction& extraction = fit.extraction;
  Findings found = matrix_findings(fit.sample);
  append(found, fit.choices);
  if (traits_of(fit.options.method).is_model &&
      degrees_of_freedom(fit.sample.n_variables(), fit.n_factors()) <= 0)
    found.push_back(saturated());
  if (!extraction.converged && !is_one_step(fit.options)) found.push_back(why_unconverged(fit));
  append(found, findings(fit.rotated, fit.options.rotation));
  if (!extraction.heywood.empty()) found.push_back(heywood_finding(fit));
  if (const Index n_empty = std::ssize(empty_factors(extraction.loadings)); n_empty > 0) {
    const Index m = fit.n_factors();
    found.push_back((n_empty < m ? spare_factors : nothing_shared)(
        {{"n_empty", n_empty}, {"n_factors", m}, {"n_needed", m - n_empty}}));
  }
  return found;
}

Findings own_findings(const Pca& pca) {
  Findings found = matrix_findings(pca.sample);
  append(found, pca.choices);
  return found;
}

Findings findings(const Fit& fit) {
  Findings found = fit.sample.findings();
  append(found, findings(fit.options.rotation));
  append(found, own_findings(fit));
  return found;
}

Findings findings(const Fits& fits) {
  Findings found;
  const auto add_first = [&](const Message& message, std::size_t count, Index item, const Finding& reason) {
    found.push_back(
        message({{"count", count}, {"n_items", fits.size()}, {"item", item}, {"reason", reason}}));
  };
  if (const auto first = fits.errors.begin(); first != fits.errors.end())
    add_first(invalid_items, fits.errors.size(), first->first, first->second.finding());
  const auto is_suspect = [](const Finding& each) { return each.kind != Kind::note; };
  const auto has_suspect = [&](const auto& entry) { return std::ranges::any_of(entry.second, is_suspect); };
  if (const auto first = std::ranges::find_if(fits.findings, has_suspect); first != fits.findings.end()) {
    add_first(suspect_items, static_cast<std::size_t>(std::ranges::count_if(fits.findings, has_suspect)),
              first->first, *std::ranges::find_if(first->second, is_suspect));
  }
  const auto add = [&](const Message& message, Index count) {
    if (count > 0) found.push_back(message({{"count", count}, {"n_items", fits.size()}}));
  };
  if (!is_one_step(fits.options))
    add(unconverged_items, std::ranges::count(fits.outcomes, Status::not_converged, &Outcome::status));
  Index n_heywood = 0;
  for (auto flags = fits.heywood.begin(); flags != fits.heywood.end(); flags += fits.n_variables) {
    n_heywood += std::count(flags, flags + fits.n_variables, 1) > 0 ? 1 : 0;
  }
  add(heywood_items, n_heywood);
  return found;
}

Findings findings(const Pca& pca) {
  Findings found = pca.sample.findings();
  append(found, own_findings(pca));
  return found;
}

}  // namespace efakit
