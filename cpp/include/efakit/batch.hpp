// Many fits of one shape in one call, threaded. Each item's result is that of fit(), but for rounding.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <vector>

#include "efakit/errors.hpp"
#include "efakit/fit.hpp"

namespace efakit {

/// `count` matrices of the shape and strides of `first`, each `stride` elements after the last.
struct DataStack {
  DataView first;
  Index count = 0;
  Index stride = 0;

  DataView operator[](Index item) const {
    return first.visit([&](const auto* values) {
      return DataView(values + (item * stride), first.rows(), first.cols(), first.row_stride(),
                      first.col_stride());
    });
  }
};

enum class Status : unsigned char { ok, not_converged, invalid };

/// The numbers that describe one item's fit.
struct Outcome {
  double objective;
  double gradient_norm;
  double rotation_criterion;
  /// Under normal theory. NaN where it is undefined, or the test is robust: see Fits::tests().
  double chi2;
  /// A checksum of the sample, by which Fits::at() notices other data.
  double fingerprint;
  int n_factors;
  int n_iterations;
  int n_extraction_optima;
  int n_rotation_optima;
  bool extraction_converged;
  bool rotation_converged;
  Status status;
  /// The one that was used.
  Method method;
};

/// Column i of each matrix holds item i's result, flattened row by row; NaN if the item is invalid.
struct Fits {
  Index n_variables = 0;
  /// The most that any item has. One with fewer, by a rule, has NaN for the rest.
  Index n_factors = 0;
  FitOptions options;
  Matrix loadings;
  Matrix unrotated_loadings;
  Matrix rotation_matrix;
  Matrix factor_correlations;
  Matrix uniquenesses;
  Matrix variance;
  /// p flags for each item.
  std::vector<unsigned char> heywood;
  std::vector<Outcome> outcomes;
  /// Why each invalid item is.
  std::map<Index, InputError> errors;
  /// For the items that have any: what is suspect in the sample, and the fallbacks that were taken.
  std::map<Index, Findings> findings;

  [[nodiscard]] Index size() const { return std::ssize(outcomes); }
  /// One item as a whole Fit, without refitting. A batch keeps no samples, so pass that item's again.
  [[nodiscard]] Fit at(Index item, const Sample& sample) const;
  /// p x B
  [[nodiscard]] Matrix communalities() const;
  /// Each item's chi-square and p-value, B x 2, with NaN where there is none. A robust test reads the rows,
  /// so it is made only here, from sample_of(i). That may be empty if no item's test is robust.
  [[nodiscard]] Matrix tests(const std::function<Sample(Index)>& sample_of = {}) const;
};

/// How many items had each kind of trouble, the gravest first.
[[nodiscard]] Findings findings(const Fits& fits);

/// Fits sample_of(i), which is called from several threads, for each i below `count`. An InputError from
/// one item makes that item invalid; only options that suit no item are thrown.
[[nodiscard]] Fits fit_each(Index count, Index n_variables, const std::function<Sample(Index)>& sample_of,
                            const FactorCount& n_factors, const FitOptions& options = {});

[[nodiscard]] Fits fit_many(const DataStack& datasets, const FactorCount& n_factors,
                            const FitOptions& options = {}, const SampleOptions& sample_options = {});

/// `n_obs` is empty, one number for all, or one for each.
[[nodiscard]] Fits fit_matrices(const DataStack& matrices, const FactorCount& n_factors,
                                std::span<const double> n_obs = {}, const FitOptions& options = {});

}  // namespace efakit
