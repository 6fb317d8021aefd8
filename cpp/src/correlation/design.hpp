// The sampling design applied to the rows' influences: which sums of them are independent of one another.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <vector>

#include "correlation/influence.hpp"

namespace efakit {

using ReaderFactory = std::function<std::unique_ptr<InfluenceReader>()>;

/// Rows, clusters or strata, each with an influence U. The covariance of the correlations is the sum of
/// sign * multiplier * U U' over them.
struct Units {
  ReaderFactory reader;
  VectorXd multipliers;
  double sign = 1;
  /// Each cluster's stratum, from 0. Empty unless the units are clusters.
  std::vector<Index> strata;

  [[nodiscard]] Index count() const { return multipliers.size(); }
};

/// How many identical rows each used row stands for.
[[nodiscard]] VectorXd row_frequencies(const Sample& sample);

/// The used rows as if there were no clusters or strata. A row that stands for f rows of sampling weight s
/// has the multiplier f s^2.
[[nodiscard]] Units row_units(const Sample& sample, ReaderFactory rows);

[[nodiscard]] bool has_clusters_or_strata(const Sample& sample);

/// The units of the design's own variance (Binder 1983): the clusters' totals, centred within their strata;
/// or the rows, less what their strata's means explain; or the rows alone. Sampling is taken to be with
/// replacement.
[[nodiscard]] std::vector<Units> design_units(const Sample& sample, const ReaderFactory& rows);

[[nodiscard]] ReaderFactory readers_of(const Sample& sample, InfluenceForm form);

/// While it lives, readers_of() works out this sample's influences once for all its callers on this thread.
/// They must all be at work on the same fit.
class SharedInfluences {
 public:
  /// Views `sample`.
  explicit SharedInfluences(const Sample& sample);
  ~SharedInfluences();
  SharedInfluences(const SharedInfluences&) = delete;
  SharedInfluences& operator=(const SharedInfluences&) = delete;

  [[nodiscard]] static std::shared_ptr<const Influences> of(const Sample& sample, InfluenceForm form);
  /// Where the test of one fit of `sample` may leave the sum of c c' for its sandwich. Null outside a scope.
  [[nodiscard]] static MatrixXd* meat_of(const Sample& sample);

 private:
  [[nodiscard]] static const SharedInfluences* scope_of(const Sample& sample);

  const Sample& sample_;
  const SharedInfluences* enclosing_;
  mutable std::array<std::shared_ptr<const Influences>, 2> by_form_;
  mutable MatrixXd meat_;
};

/// How many independent rows of equal weight would give the correlations the same mean variance (Rao and
/// Scott 1981). Without clusters or strata it is the sample's effective_n(). NaN if n is unknown.
[[nodiscard]] double design_size(const Sample& sample);

/// The weights of DWLS, 1 / (n var r_jk), with 0 on the diagonal. As in Mplus and lavaan, the variances are
/// of the Mplus form and ignore clusters and strata. The sample holds its rows.
[[nodiscard]] const Matrix& precision_weights(const Sample& sample);

}  // namespace efakit
