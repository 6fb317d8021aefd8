// The whole study in one call, and what there is to say of each kind of result.
#pragma once

#include <optional>

#include "efakit/adequacy.hpp"
#include "efakit/fit.hpp"
#include "efakit/pca.hpp"
#include "efakit/retention.hpp"

namespace efakit {

struct StudyOptions {
  FactorCount n_factors;
  FitOptions fit;
  /// Of parallel analysis. Unset: as in quick_parallel_analysis.
  std::optional<Index> n_replications;
};

struct Study {
  Sample sample;
  Verdict<Adequacy> adequacy;
  /// For a large sample the slower rules are left out, and have neither a result nor a reason.
  Retention retention;
  /// What was left out of `retention`, or shortened.
  Findings retention_notes;
  /// The rule that set the number of factors, if one did.
  std::optional<RetentionRule> rule;
  /// Whether the covariances are what is analysed, so that Kaiser's limit is their mean eigenvalue.
  bool of_covariances = false;
  /// The extraction that was used, or would have been.
  Method method = Method::ml;
  /// In the units of the solution.
  Vector eigenvalues;
  /// Empty if the rule finds no factors. Otherwise it is what fit() gives.
  std::optional<Fit> fit;
  /// All that is wrong with the sample and the fit.
  Findings findings;
};

/// For data whose kind of correlation was left unsaid: the same rows under polychoric or mixed correlations,
/// with a finding that says so, if many items are binary, short or very skewed and the options allow it.
/// Otherwise `sample` itself.
[[nodiscard]] EFAKIT_API Sample with_suitable_correlation(const Sample& sample,
                                                          const FitOptions& options = {});

/// Tests the sample, counts its factors by every rule that its size allows, and fits them.
[[nodiscard]] EFAKIT_API Study analyze(const Sample& sample, const StudyOptions& options = {});

/// The same for complete rows, under the correlation that suits them. The study views `data`.
[[nodiscard]] EFAKIT_API Study analyze(DataView data, const StudyOptions& options = {});

/// The study of a fit that was made already, and perhaps flipped or aligned. Its number of factors is taken
/// as given.
[[nodiscard]] EFAKIT_API Study analyze(const Fit& fit, std::optional<Index> n_replications = {});

/// Those of the sample and of the rotation's options, and then the result's own.
[[nodiscard]] EFAKIT_API Findings findings(const Fit& fit);
[[nodiscard]] EFAKIT_API Findings findings(const Pca& pca);

/// What fitting brought to light: the fallbacks, a solver that stopped early, Heywood cases, empty factors.
[[nodiscard]] EFAKIT_API Findings own_findings(const Fit& fit);
[[nodiscard]] EFAKIT_API Findings own_findings(const Pca& pca);

/// A target that specifies too little.
[[nodiscard]] EFAKIT_API Findings findings(const Rotation& rotation);

/// A rotation that did not converge.
[[nodiscard]] EFAKIT_API Findings findings(const Rotated& rotated, const Rotation& rotation);

/// Of scoring rows that are not the sample's own.
[[nodiscard]] EFAKIT_API Findings scoring_findings(const Sample& sample);

}  // namespace efakit
