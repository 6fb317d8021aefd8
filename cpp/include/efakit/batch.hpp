// Many fits of one shape in one call, threaded. Each item's result is that of fit(), but for rounding.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "efakit/alignment.hpp"
#include "efakit/errors.hpp"
#include "efakit/fit.hpp"
#include "efakit/statistics.hpp"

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

/// The input of a batch: it makes each item's sample on request, from any thread. Those that are costly to
/// measure, such as ordinal ones, are kept for the next request, up to 256 MB in all. So the rows must
/// outlive it. Copies share what is kept.
class Samples {
 public:
  EFAKIT_API Samples(Index count, Index n_variables, std::function<Sample(Index)> make);
  EFAKIT_API explicit Samples(const DataStack& datasets, SampleOptions options = {});
  /// `n_obs` is empty, one number for all, or one for each.
  EFAKIT_API static Samples from_matrices(const DataStack& matrices, std::span<const double> n_obs = {});
  /// From save_items(). These samples have no rows.
  EFAKIT_API static Samples from_saved(std::vector<std::string> items, Index n_variables);

  [[nodiscard]] Index size() const { return count_; }
  [[nodiscard]] EFAKIT_API Index n_variables() const;
  /// Throws InputError if the item cannot be measured, or was kept and its rows have changed.
  [[nodiscard]] EFAKIT_API Sample operator()(Index item) const;
  [[nodiscard]] EFAKIT_API Samples select(std::span<const Index> items) const;
  /// The item's fit as it was saved, if these are from_saved().
  [[nodiscard]] EFAKIT_API std::optional<Fit> saved(Index item) const;

 private:
  [[nodiscard]] EFAKIT_API Index position_of(Index item) const;

  struct Store;
  std::shared_ptr<Store> store_;
  Index count_;
  /// Empty unless this is a selection.
  std::shared_ptr<const std::vector<Index>> positions_;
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

/// Column i of each matrix holds item i's result, flattened row by row; NaN if the item is invalid, and for
/// the variables and factors that it lacks.
struct Fits {
  Index n_variables = 0;
  /// The most that any item has, or that a reference has with which they were aligned.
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
  /// The means and deviations, in two columns, of items whose fits estimated them: Sample::with_moments().
  std::map<Index, Matrix> moments;
  /// After alignment under a target: for each factor its column of the target, from 1, negative if flipped.
  Matrix target_columns;
  /// Whether the items are consecutive windows, each of whose rotations follows the one before.
  bool is_rolling = false;

  [[nodiscard]] Index size() const { return std::ssize(outcomes); }
  /// One item as a whole Fit, without refitting. A batch keeps no samples, so pass that item's again.
  [[nodiscard]] EFAKIT_API Fit at(Index item, const Sample& sample) const;
  [[nodiscard]] EFAKIT_API Fit at(Index item, const Samples& samples) const;
  /// p x B
  [[nodiscard]] EFAKIT_API Matrix communalities() const;
  /// Each item's chi-square and p-value, B x 2, with NaN where there is none. A robust test reads the rows,
  /// so it is made only here, from sample_of(i). That may be empty if no item's test is robust.
  [[nodiscard]] EFAKIT_API Matrix tests(const std::function<Sample(Index)>& sample_of = {}) const;
};

/// How many items had each kind of trouble, the gravest first.
[[nodiscard]] EFAKIT_API Findings findings(const Fits& fits);

/// Fits each of `samples`. An InputError from one item makes that item invalid; only options that suit no
/// item are thrown.
[[nodiscard]] EFAKIT_API Fits fit_many(const Samples& samples, const FactorCount& n_factors,
                                       const FitOptions& options = {});

/// The same for sample_of(i), which is called from several threads, for each i below `count`.
[[nodiscard]] EFAKIT_API Fits fit_each(Index count, Index n_variables,
                                       const std::function<Sample(Index)>& sample_of,
                                       const FactorCount& n_factors, const FitOptions& options = {});

[[nodiscard]] EFAKIT_API Fits fit_many(const DataStack& datasets, const FactorCount& n_factors,
                                       const FitOptions& options = {},
                                       const SampleOptions& sample_options = {});

/// `n_obs` is empty, one number for all, or one for each.
[[nodiscard]] EFAKIT_API Fits fit_matrices(const DataStack& matrices, const FactorCount& n_factors,
                                           std::span<const double> n_obs = {},
                                           const FitOptions& options = {});

/// These items, in this order. Samples::select() gives their input.
[[nodiscard]] EFAKIT_API Fits select(const Fits& fits, std::span<const Index> items);

/// The same extractions under another rotation. Only fits in the variables' own units read `samples`.
[[nodiscard]] EFAKIT_API Fits rotate(const Fits& fits, const Rotation& rotation, const Samples& samples);

struct AlignedFits {
  /// Column k of each item is its match for the reference's factor k, or NaN. Spare factors follow.
  Fits fits;
  /// For each of those columns and each item, the column that it came from, or -1.
  Matrix origins;
};

[[nodiscard]] EFAKIT_API AlignedFits align(const Fits& fits, const Reference& reference);

/// Laid out as the members of Fits, with NaN for an item that has none.
struct StackedErrors {
  Matrix loadings;
  Matrix factor_correlations;
  Matrix uniquenesses;
  /// Of items that lack them though they converged and have no Heywood case.
  Findings findings;
};

/// What takes the items' rows again. Where both come from the same costly work, asking for either gives both.
struct Inferences {
  /// One for each item. All of an invalid one's are empty.
  std::optional<std::vector<Statistics>> statistics;
  std::optional<StackedErrors> standard_errors;
};

[[nodiscard]] EFAKIT_API Inferences statistics(const Fits& fits, const Samples& samples);
/// Throws the first item's InputError if the method or the kind of sample has none.
[[nodiscard]] EFAKIT_API Inferences standard_errors(const Fits& fits, const Samples& samples);

/// Lower and upper limits, laid out as Fits::factor_correlations. Throws as standard_errors() does.
[[nodiscard]] EFAKIT_API std::pair<Matrix, Matrix> factor_correlation_interval(const Fits& fits,
                                                                               const Samples& samples,
                                                                               double level = 0.95);

/// Each item as save() stores a fit, in MessagePack, to stand in for its rows. An invalid one's is empty.
[[nodiscard]] EFAKIT_API std::vector<std::string> save_items(const Fits& fits, const Samples& samples);

}  // namespace efakit
