// Where another program's habits differ from efakit's. The defaults here are efakit's own.
#pragma once

#include <array>
#include <optional>

#include "efakit/choices.hpp"

namespace efakit {

struct ConventionRules {
  Convention convention = Convention::efakit;

  /// Whether what is left unsaid is principal components, eigenvalues above 1, Pearson correlations and
  /// listwise deletion.
  bool has_spss_defaults = false;

  /// If set, the lower bound of every standardised uniqueness, unless the options give one.
  std::optional<double> min_uniqueness;
  /// If set, principal axis and alpha run the plain textbook iteration, and stop once no communality moves by
  /// this much. The result then depends on the start.
  std::optional<double> communality_tolerance;
  /// If set, a single start of an orthomax rotation sweeps from the unrotated loadings, and stops once a
  /// sweep raises p times the criterion by no more than this.
  std::optional<double> orthomax_tolerance;
  /// The same for quartimax, whose criterion is not multiplied by p.
  std::optional<double> quartimax_tolerance;
  /// If set, a single start of oblimin is Jennrich and Sampson's sweep from the unrotated loadings, which
  /// stops once it lowers the criterion by less than this share of its first value.
  std::optional<double> oblimin_tolerance;
  /// Whether extraction and rotation make only the classical start, unless a number of starts is given.
  bool has_single_start = false;

  /// Whether Kaiser's normalisation is the default of every rotation.
  bool normalizes_every_rotation = false;
  /// Whether promax gives the varimax loadings rows of unit length before it raises them to its power.
  bool normalizes_promax_target = false;
  /// Whether promax's factors keep the order and signs of their varimax.
  bool keeps_varimax_order = false;
  /// Whether every analysis of covariances rotates, orders and signs the standardised loadings.
  bool arranges_standardized_loadings = false;

  /// Whether regression scores use R^-1 even where it is so nearly singular that it blows up the misfit.
  bool always_scores_by_inverse = false;
  /// Whether a report gives oblique factors the sums of squares of the structure, which overlap and so have
  /// no shares, in place of diag(Phi L'L).
  bool reports_structure_variance = false;
  /// Of the percentages in a report.
  int percent_decimals = 2;

  /// Whether errors and tests are those of normal theory, even where there are rows.
  bool assumes_normality = false;
  /// Whether DWLS and ULS have the errors and test of WLSMV and ULSMV.
  bool follows_wlsmv = false;
  /// Geomin's delta for 2, for 3, and for more factors, unless the rotation names its own.
  std::array<double, 3> geomin_deltas{0.01, 0.01, 0.01};
};

[[nodiscard]] EFAKIT_API const ConventionRules& rules_of(Convention convention);

}  // namespace efakit
