#include "study/policy.hpp"

#include <algorithm>
#include <utility>

#include "efakit/conventions.hpp"
#include "efakit/description.hpp"
#include "efakit/pca.hpp"
#include "extraction/methods.hpp"
#include "model/fit.hpp"
#include "model/pca.hpp"
#include "runtime/crew.hpp"
#include "runtime/message.hpp"

namespace efakit {
namespace {

constexpr Message too_few_for_a_factor{
    "method_replaced", Kind::fallback,
    "A common factor needs 3 variables or more, so principal components were extracted instead.",
    "公因子至少需要 3 个变量，因此改为提取主成分。"};

constexpr Message not_identified{
    "method_replaced", Kind::fallback,
    "{n_factors} common factors of {n_variables} variables would have negative degrees of freedom, so "
    "principal components were extracted instead.",
    "{n_variables} 个变量的 {n_factors} 个公因子自由度为负，因此改为提取主成分。"};

constexpr Message axes_instead{
    "method_replaced", Kind::fallback,
    "Maximum likelihood cannot be used, so principal axis factoring took its place. {reason}",
    "无法使用最大似然法，因此改用主轴因式分解法。{reason}"};

constexpr Message no_likelihood{"method_replaced", Kind::fallback,
                                "Maximum likelihood cannot be used. {reason}",
                                "无法使用最大似然法。{reason}"};

constexpr Message components_instead{"method_replaced", Kind::fallback,
                                     "Principal axis factoring cannot be used either, so principal "
                                     "components were extracted instead. {reason}",
                                     "主轴因式分解法也无法使用，因此改为提取主成分。{reason}"};

/// The method that the shape of the problem calls for.
Method first_choice(const FactorCount& count, const FitOptions& options, Index n_variables,
                    Findings& choices) {
  if (options.method != Method::automatic) return options.method;
  if (rules_of(options.convention).has_spss_defaults) return Method::pc;
  const Index identified = max_factors(n_variables);
  if (identified == 0) {
    choices.push_back(too_few_for_a_factor());
    return Method::pc;
  }
  if (options.always_fit && count.number() != nullptr && *count.number() > identified) {
    choices.push_back(not_identified({{"n_factors", *count.number()}, {"n_variables", n_variables}}));
    return Method::pc;
  }
  return Method::ml;
}

/// The method that can do without what `refused` lacked, if there is one.
std::optional<Method> next_choice(Method refused, Kind kind) {
  if (refused == Method::ml && (kind == Kind::singular || kind == Kind::indefinite)) return Method::paf;
  if (refused == Method::paf && kind == Kind::scale) return Method::pc;
  return {};
}

/// What took the place of the methods that were refused, in turn, for these reasons.
Findings replacements_for(const Findings& reasons) {
  if (reasons.size() == 1) return {axes_instead({{"reason", reasons[0]}})};
  return {no_likelihood({{"reason", reasons[0]}}), components_instead({{"reason", reasons[1]}})};
}

}  // namespace

FactorCount under(Convention convention, const FactorCount& count) {
  const bool is_unsaid = count.rule() != nullptr && *count.rule() == RetentionRule::automatic;
  return is_unsaid && rules_of(convention).has_spss_defaults ? FactorCount(RetentionRule::kaiser) : count;
}

FitOptions first_settled(const FactorCount& count, const FitOptions& options, Index n_variables) {
  Findings unused;
  FitOptions settled = options;
  settled.method = first_choice(count, options, n_variables, unused);
  return settled;
}

void validate_request(const FactorCount& count, const FitOptions& options, Index n_variables) {
  validate(count, "n_factors");
  const FitOptions settled = first_settled(count, options, n_variables);
  const Index implied = std::max({Index{1}, options.rotation.target.cols(), options.start_loadings.cols()});
  validate_all(settled, n_variables, count.number() != nullptr ? *count.number() : implied);
}

Decision decide(const Sample& sample, const FactorCount& count, const FitOptions& options, Counter& counter,
                Minimizer& minimizer, Prepared* prepared) {
  Findings reasons;
  Findings replacements;
  FitOptions settled = options;
  settled.method = first_choice(count, options, sample.n_variables(), replacements);
  // Polychoric matrices are often indefinite, and their correlations differ widely in precision.
  if (options.method == Method::automatic && settled.method == Method::ml && sample.is_ordinal() &&
      sample.has_rows()) {
    settled.method = Method::dwls;
  }
  for (;;) {
    Findings choices = replacements;
    const Index n_factors = counter.choose(under(options.convention, count), settled, choices);
    if (n_factors == 0) return {.fit = {}, .method = settled.method, .choices = std::move(choices)};
    try {
      Fit fit = estimate(sample, n_factors, settled, minimizer, prepared);
      fit.choices.insert(fit.choices.begin(), choices.begin(), choices.end());
      return {.fit = std::move(fit), .method = settled.method};
    } catch (const InputError& error) {
      if (options.method != Method::automatic) throw;
      const std::optional<Method> next = next_choice(settled.method, error.kind());
      if (!next) throw;
      settled.method = *next;
      reasons.push_back(error.finding());
      replacements = replacements_for(reasons);
    }
  }
}

Fit fit_or_refuse(const Sample& sample, const FactorCount& count, const FitOptions& options,
                  Minimizer& minimizer, Prepared* prepared) {
  const RowsInUse in_use(sample);
  Counter counter(sample, options.seed);
  Decision decision = decide(sample, count, options, counter, minimizer, prepared);
  if (!decision.fit) throw no_factors_by(counter.rule().value_or(RetentionRule::kaiser), "n_factors");
  return std::move(*decision.fit);
}

Fit fit(const Sample& sample, const FactorCount& n_factors, const FitOptions& options) {
  validate_request(n_factors, options, sample.n_variables());
  const Crew crew;
  Minimizer minimizer;
  return fit_or_refuse(sample, n_factors, options, minimizer);
}

Pca pca(const Sample& sample, const std::optional<FactorCount>& n_components, bool standardize) {
  const RowsInUse in_use(sample);
  if (!n_components && sample.has_correlations() && !has_spectrum(sample)) {
    throw InputError(
        Kind::option,
        "All the components of so large a sparse matrix would be dense, and far larger than it is. "
        "Give n_components: a number, or a rule such as \"parallel\".");
  }
  if (!n_components) return components_of(sample, {}, standardize);
  validate(*n_components, "n_components");
  Counter counter(sample, 0);
  Findings choices;
  const Index count =
      counter.choose(*n_components, {.method = Method::pc, .standardize = standardize}, choices);
  if (const auto rule = counter.rule(); rule && count == 0) throw no_factors_by(*rule, "n_components");
  Pca result = components_of(sample, count, standardize);
  result.choices = std::move(choices);
  return result;
}

}  // namespace efakit
