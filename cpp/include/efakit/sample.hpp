#pragma once

#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "efakit/choices.hpp"
#include "efakit/matrix.hpp"
#include "efakit/moments.hpp"

namespace efakit {

enum class Correlation : unsigned char { pearson, spearman, polychoric, mixed };
enum class Missing : unsigned char { raise, listwise, pairwise, mean, fiml };

template <>
struct Choices<Correlation> {
  static constexpr auto option = "method";
  static constexpr std::array names{"pearson", "spearman", "polychoric", "mixed"};
};

template <>
struct Choices<Missing> {
  static constexpr auto option = "missing";
  static constexpr std::array names{"raise", "listwise", "pairwise", "mean", "fiml"};
};

struct SampleOptions {
  Correlation method = Correlation::pearson;
  Missing missing = Missing::raise;
  /// Sampling or importance weights, one for each row, or empty. Their scale means nothing: n counts the
  /// rows.
  Vector weights;
  /// Replace an indefinite matrix with the nearest correlation matrix.
  bool smooth = false;
  /// How many identical observations each row stands for, or empty: n is their sum.
  Vector frequencies;
  /// For each row, a label from 0 up of its cluster and of its stratum, or empty. They bear only on
  /// standard errors, tests and resampling.
  std::vector<Index> clusters;
  std::vector<Index> strata;
  /// Make n the sum of the sampling weights, as it is for a sample that release 0.1 stored.
  bool keeps_weight_total = false;
  /// The values that mean "no answer", in any column. The data are copied if they hold any. Values that look
  /// like codes and are not listed are a finding, unless the list is given and empty.
  std::optional<Vector> missing_codes;
  /// For each column, the labels that its values 1, 2, ... stand for, if any, so that their order can be
  /// checked. May be empty.
  std::vector<std::vector<std::string>> labels;
  /// Accept constant columns, as components of the covariance matrix can. They correlate with nothing.
  bool allow_constant = false;
};

/// A copy with NaN in place of `codes`, or nothing if the data hold none of them.
[[nodiscard]] EFAKIT_API std::optional<Matrix> without_codes(DataView data, const Vector& codes);

/// moments_of with a sample's weights, frequencies, missing codes and labels.
[[nodiscard]] EFAKIT_API Moments moments_with(DataView block, const SampleOptions& options);

/// An ordinal item's categories. Both members are empty for a continuous variable.
struct Categories {
  /// The distinct values in the rows used, ascending.
  Vector values;
  /// One fewer, ascending. Threshold t cuts the item's standard normal variable between values t and t + 1.
  Vector thresholds;
};

/// Where a variable's values rank in a Spearman sample. Others rank by linear interpolation.
struct Ranks {
  /// The distinct values in the rows used, ascending. Of over 1000, enough to place any within 0.2% of the
  /// rows.
  Vector values;
  /// Their midranks, standardised to mean 0 and variance 1.
  Vector scores;
};

/// All that describes a sample except its rows and its correlation matrix.
struct SampleSummary {
  /// Empty if the sample is a matrix without means.
  Vector mean;
  /// ddof = 1. Ones if the sample is a correlation matrix.
  Vector std_dev;
  /// The number of rows used, or the sum of their frequencies; under pairwise deletion, the smallest pair
  /// count.
  std::optional<double> n_obs;
  /// How many rows were used, whatever their weights: this bounds the rank. For a matrix, n_obs.
  std::optional<double> n_rows;
  Correlation method = Correlation::pearson;
  Missing missing = Missing::raise;
  /// Whether the rows that were used had missing values.
  bool incomplete = false;
  /// Whether smoothing changed the matrix.
  bool smoothed = false;
  /// Of the rows used.
  WeightSummary weights;
  /// One for each variable of a polychoric or mixed sample. Any other sample has none at all, and nor has
  /// one that was stored in format 1.
  std::vector<Categories> categories;
  /// The same for a Spearman sample.
  std::vector<Ranks> ranks;
  /// Only of a stored sample, which lacks the rows to work it out.
  std::optional<double> eigenvalue_design_effect;
  /// They apply to rows that are scored, too.
  Vector missing_codes;
  /// False if FIML has no estimate of the correlations: see Sample::has_correlations().
  bool has_correlations = true;
  /// Whether the rows were a sparse matrix.
  bool is_sparse = false;
};

class SparseView;

/// A Matrix, or an Eigen matrix or array, as opposed to a view of one.
template <class T>
concept OwnsValues = std::is_same_v<T, Matrix> || std::is_same_v<T, typename T::PlainObject>;

/// The input of every analysis: observations, or their correlation or covariance matrix.
/// Immutable, cheap to copy and safe to share between threads.
class Sample {
 public:
  /// `data` has observations in rows. It is not copied, and must outlive the sample. If it is edited,
  /// whatever reads the rows again throws InputError.
  EFAKIT_API explicit Sample(DataView data, SampleOptions options = {});
  /// A temporary would be gone before the sample.
  template <OwnsValues Temporary>
  explicit Sample(const Temporary&& data, SampleOptions options = {}) = delete;
  /// The Pearson sample of a sparse matrix (efakit/sparse.hpp), which is viewed in the same way. It takes
  /// weights, frequencies and allow_constant.
  EFAKIT_API explicit Sample(const SparseView& data, SampleOptions options = {});
  /// A sample that keeps its rows alive itself.
  EFAKIT_API static Sample owning(Matrix rows, SampleOptions options = {});
  /// Copies a correlation or covariance matrix. One triangle may be left empty.
  EFAKIT_API static Sample from_matrix(DataView matrix, std::optional<double> n_obs = {},
                                       bool smooth = false);
  /// The Pearson sample of the rows that were measured. `missing` is raise or listwise.
  EFAKIT_API static Sample from_moments(Moments moments, Missing missing = Missing::raise);
  /// Rebuilds a stored sample. `corr` is empty for a wide one, whose corr() then throws InputError.
  EFAKIT_API static Sample from_summary(SampleSummary summary, Matrix corr);

  [[nodiscard]] EFAKIT_API const SampleSummary& summary() const;
  [[nodiscard]] EFAKIT_API const SampleOptions& options() const;
  [[nodiscard]] Index n_variables() const { return std::ssize(summary().std_dev); }
  [[nodiscard]] std::optional<double> n_obs() const { return summary().n_obs; }
  [[nodiscard]] const Vector& mean() const { return summary().mean; }
  /// As divisors: a constant column, where one is allowed, has a negligible one here and 0 in summary().
  [[nodiscard]] EFAKIT_API const Vector& std_dev() const;
  /// Throws InputError if they have changed, which takes a pass over them to tell.
  [[nodiscard]] EFAKIT_API std::optional<DataView> data() const;
  /// Frequency times sampling weight for each row of the data, the latter scaled so that they sum to n. It is
  /// 0 for a row that is wholly empty, was deleted listwise or has no weight. Empty if the sample holds no
  /// data.
  [[nodiscard]] EFAKIT_API Vector row_weights() const;

  /// Both triangles, with exact ones on the diagonal. Formed on first use where is_deferred().
  [[nodiscard]] EFAKIT_API const Matrix& corr() const;
  [[nodiscard]] EFAKIT_API Matrix cov() const;

  /// Whether it holds dense rows, which data() gives.
  [[nodiscard]] EFAKIT_API bool has_rows() const;
  /// False where FIML cannot estimate them, as for wide data with gaps, or two variables that never meet.
  /// corr() and all that reads it then throw InputError, and maximum likelihood fits the rows themselves.
  [[nodiscard]] bool has_correlations() const { return summary().has_correlations; }
  /// Whether the matrix is deferred, and products with it can be made through the rows, dense or sparse.
  [[nodiscard]] EFAKIT_API bool has_row_products() const;
  /// The rows of the data, dense or sparse, whether or not they are used. 0 if it holds none.
  [[nodiscard]] EFAKIT_API Index n_data_rows() const;
  /// How many unweighted, independent rows would be as precise. Empty for a matrix without n_obs.
  [[nodiscard]] EFAKIT_API std::optional<double> effective_n() const;
  /// n over the number of unweighted, independent rows in which chance gives as large a first eigenvalue.
  /// It is 1 without sampling weights or clusters.
  [[nodiscard]] EFAKIT_API double eigenvalue_design_effect() const;
  /// Whether the correlations are those of normal variables that lie behind ordered categories.
  [[nodiscard]] bool is_ordinal() const {
    return summary().method == Correlation::polychoric || summary().method == Correlation::mixed;
  }
  /// Whether there are too few rows (n <= p) for the correlation matrix to have full rank.
  [[nodiscard]] EFAKIT_API bool is_wide() const;
  /// Whether construction left the correlation matrix unformed, as it does for Pearson correlations
  /// of wide data or of many variables. This does not change when corr() is called.
  [[nodiscard]] EFAKIT_API bool is_deferred() const;
  /// Whether analyses do without the matrix and its inverse: for wide data, for sparse data of many
  /// variables, and where there are no correlations.
  [[nodiscard]] EFAKIT_API bool is_matrix_free() const;
  /// Whether the matrix is an ordinary Pearson one, as the chi-square tests and the analytic
  /// standard errors assume: not ordinal, ranked, smoothed or pieced together from incomplete rows.
  [[nodiscard]] EFAKIT_API bool has_normal_theory() const;

  /// Whether the matrix has a negative eigenvalue beyond rounding, as pairwise, ordinal and published
  /// ones can. It is worked out once.
  [[nodiscard]] EFAKIT_API bool is_indefinite() const;
  [[nodiscard]] EFAKIT_API double smallest_eigenvalue() const;
  /// The columns of the data that count the rows, as an ID does.
  [[nodiscard]] EFAKIT_API std::vector<Index> counting_columns() const;
  /// The pairs whose polychoric or mixed correlation came out as 1 or -1, before any smoothing.
  [[nodiscard]] EFAKIT_API const std::vector<std::pair<Index, Index>>& perfect_pairs() const;

  /// What is suspect in a sample that can be analysed. It is worked out once.
  [[nodiscard]] EFAKIT_API const Findings& findings() const;
  /// The same sample with these findings in place of its own: stored ones, or its own and a reader's.
  [[nodiscard]] EFAKIT_API Sample with_findings(Findings findings) const;

  /// The same rows under other frequencies, as a resample is. It keeps the sampling weights, and has no
  /// design.
  [[nodiscard]] EFAKIT_API Sample reweighted(Vector frequencies) const;

  /// The same rows under another kind of correlation and policy for gaps. The sample holds its rows.
  [[nodiscard]] EFAKIT_API Sample remeasured(Correlation method, Missing missing) const;

  /// The same sample with a model's estimates of the means and deviations. Where there are no correlations,
  /// each fit makes its own, and its sample holds them.
  [[nodiscard]] EFAKIT_API Sample with_moments(Vector mean, Vector std_dev) const;

  struct State;
  [[nodiscard]] const State& state() const { return *state_; }

 private:
  explicit Sample(std::shared_ptr<const State> state) : state_(std::move(state)) {}
  std::shared_ptr<const State> state_;
  std::shared_ptr<const Findings> given_findings_;
};

/// While it lives the rows are not edited, so they are checked at most once, or if they are known to be
/// unchanged not at all. It only saves time.
class RowsInUse {
 public:
  /// Views `sample`.
  EFAKIT_API explicit RowsInUse(const Sample& sample, bool are_known_unchanged = false);
  EFAKIT_API ~RowsInUse();
  RowsInUse(const RowsInUse&) = delete;
  RowsInUse& operator=(const RowsInUse&) = delete;

 private:
  const Sample& sample_;
};

}  // namespace efakit
