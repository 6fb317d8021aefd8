// How many factors to keep. Every rule works on the correlation matrix, and may answer 0. The automatic rule
// is parallel analysis, unless its common factors plainly misfit and a larger number plainly fits.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "efakit/choices.hpp"
#include "efakit/count.hpp"
#include "efakit/matrix.hpp"
#include "efakit/sample.hpp"

namespace efakit {

/// Whose eigenvalues parallel analysis compares: those of the correlation matrix, or of that matrix with
/// squared multiple correlations on its diagonal.
enum class ParallelKind : unsigned char { components, factors };

template <>
struct Choices<ParallelKind> {
  static constexpr auto option = "kind";
  static constexpr std::array names{"components", "factors"};
};

struct ParallelOptions {
  ParallelKind kind = ParallelKind::components;
  Index n_replications = 1000;
  double quantile = 0.95;
  std::uint64_t seed = 0;
};

struct ParallelAnalysis {
  /// How many eigenvalues, from the first on, exceed their thresholds.
  Index n_factors = 0;
  /// These have p elements, in descending order.
  Vector observed;
  /// The quantile and the mean of each eigenvalue when the variables are independent.
  Vector threshold;
  Vector null_mean;
  /// Whether the null samples were permutations of the columns, not Wishart draws.
  bool permuted = false;
  Correlation correlation = Correlation::pearson;
  ParallelOptions options;
};

/// Whether parallel analysis must shuffle the rows: for ranks, ordinal items, blanks or heavy tails.
[[nodiscard]] EFAKIT_API bool needs_permutations(const Sample& sample);

/// Horn (1965), with Glorfeld's (1995) quantile. Needs n_obs.
[[nodiscard]] EFAKIT_API ParallelAnalysis parallel_analysis(const Sample& sample,
                                                            const ParallelOptions& options = {});

/// What the rule RetentionRule::parallel runs: the usual replications, or for a large sample as many as it
/// can make without a wait, but at least 20 where the last factor is a close call.
[[nodiscard]] EFAKIT_API ParallelAnalysis quick_parallel_analysis(const Sample& sample,
                                                                  std::uint64_t seed = 0);

struct MinimumAveragePartial {
  /// Where `values` is least.
  Index n_factors = 0;
  /// Element k: the mean squared partial correlation after removing k components, from k = 0 for as long as
  /// it is defined. For wide data of over 500 variables it ends 10 places after the least.
  Vector values;
};

/// Velicer (1976).
[[nodiscard]] EFAKIT_API MinimumAveragePartial minimum_average_partial(const Sample& sample);

/// How many of all p eigenvalues exceed their mean, which for correlations is 1.
[[nodiscard]] EFAKIT_API Index kaiser(const Vector& eigenvalues);

/// Braeken and van Assen (2017): Kaiser's rule with limits that allow for sampling error.
[[nodiscard]] EFAKIT_API Index empirical_kaiser(const Vector& eigenvalues, double n_obs);

struct BicSearch {
  /// Where `values` is least.
  Index n_factors = 0;
  /// Element m: the BIC of the model of m factors, from m = 0.
  Vector values;
};

/// Fits up to `most_factors` factors, or by default until three more have not lowered the BIC.
/// Throws InputError where the chi-square statistic is undefined.
[[nodiscard]] EFAKIT_API BicSearch minimum_bic(const Sample& sample, std::optional<Index> most_factors = {},
                                               std::uint64_t seed = 0);

struct NestOptions {
  /// The most for one eigenvalue. They stop once it is clearly on one side of its threshold.
  Index n_replications = 1000;
  double quantile = 0.95;
  std::uint64_t seed = 0;
  /// It answers this many if they all pass. If unset, it throws InputError where it would have to go on
  /// testing past 20 factors after a second or two of work.
  std::optional<Index> most_factors;
};

struct Nest {
  Index n_factors = 0;
  /// All p eigenvalues, in descending order.
  Vector observed;
  /// Element k: the quantile of eigenvalue k + 1 in samples from the model of k factors, up to the first that
  /// is not exceeded. NaN for an eigenvalue that is clearly above an earlier threshold.
  Vector threshold;
  /// Behind each threshold.
  std::vector<Index> n_replications;
  /// Whether the samples' errors came from resampling the rows, not from the normal distribution.
  bool resampled = false;
};

/// The Next Eigenvalue Sufficiency Test (Achim 2017). Needs n_obs.
[[nodiscard]] EFAKIT_API Nest nest(const Sample& sample, const NestOptions& options = {});

struct Hull {
  /// Where `ratios` is largest, or 0 if parallel analysis finds no factors.
  Index n_factors = 0;
  /// Element m: the share of the misfit of no factors that m factors take away, from m = 0.
  Vector goodness;
  /// The hull's slope before each model over that after it. NaN for a model that is not inside the hull's
  /// ends.
  Vector ratios;
  /// Whether misfit is the ML chi-square less its degrees of freedom, as in the CFI. Otherwise it is the sum
  /// of the squared residuals.
  bool is_cfi = true;
};

/// The hull method (Lorenzo-Seva, Timmerman and Kiers 2011): the elbow of fit against parameters. It compares
/// up to `most_factors` factors, by default one more than parallel analysis keeps. Needs n_obs.
[[nodiscard]] EFAKIT_API Hull hull(const Sample& sample, std::optional<Index> most_factors = {},
                                   std::uint64_t seed = 0);

struct CrossValidationOptions {
  Index n_folds = 5;
  std::optional<Index> most_factors;
  std::uint64_t seed = 0;
};

struct CrossValidation {
  /// The fewest factors whose likelihood is within a standard error of the highest.
  Index n_factors = 0;
  /// The numbers of factors that were tried, ascending from 0, and for each the mean log-density of the rows
  /// while they were held out.
  std::vector<Index> counts;
  Vector log_likelihoods;
  /// Of each one's difference from the highest, between the folds.
  Vector standard_errors;
  /// Fewer than was asked for if there are fewer clusters or distinct rows.
  Index n_folds = 0;
  /// The variables that were constant without one of the folds, and so took no part.
  std::vector<Index> left_out;
};

/// The number of factors that best predicts held-out rows. Needs the rows.
[[nodiscard]] EFAKIT_API CrossValidation cross_validate(const Sample& sample,
                                                        const CrossValidationOptions& options = {});

/// A rule's result, or why the sample has none.
template <class Result>
struct Verdict {
  std::optional<Result> result;
  std::optional<InputError> reason;

  [[nodiscard]] bool was_tried() const { return result || reason; }
};

struct Retention {
  Vector eigenvalues;
  Verdict<ParallelAnalysis> parallel;
  Verdict<MinimumAveragePartial> map;
  Index kaiser = 0;
  Verdict<Index> empirical_kaiser;
  Verdict<BicSearch> bic;
  Verdict<Nest> nest;
  Verdict<Hull> hull;
  Verdict<CrossValidation> cv;

  /// One rule's number of factors. For the automatic rule, that of parallel analysis, from which it starts.
  [[nodiscard]] EFAKIT_API Verdict<Index> answer(RetentionRule rule) const;
};

/// Every rule. Throws InputError for bad options only.
[[nodiscard]] EFAKIT_API Retention retention(const Sample& sample, const ParallelOptions& options = {},
                                             std::optional<Index> most_factors = {});

/// One rule's answer under its default options. Throws InputError if it has none.
[[nodiscard]] EFAKIT_API Index count_factors(const Sample& sample, RetentionRule rule,
                                             std::uint64_t seed = 0);

/// The fewest of the descending eigenvalues that make up `share` of the sum of them all.
[[nodiscard]] EFAKIT_API Index count_for_share(const Vector& eigenvalues, double share);

}  // namespace efakit
