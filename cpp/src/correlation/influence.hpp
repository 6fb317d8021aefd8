// How much each row moves a sample's correlations: the empirical influence function (Hampel 1974), from
// which the robust standard errors, the robust tests and the weights of DWLS all follow.
//
// The influence of row i on r_jk is the derivative U_ijk = d r_jk / d v_i, where v is row_weights() and the
// other weights stay as they are. For complete Pearson rows, U_ijk = (z_j z_k - r (z_j^2 + z_k^2) / 2) / n,
// with n the sum of the weights and z standardised by the divisor n. So
// - U is per unit of weight, and the sum of v_i U_i is 0. Frequencies, sampling weights, clusters and
//   strata are the consumer's concern: a kind of sample needs to know only v;
// - a table that was corrected for continuity is the exception: its U is no derivative, and does not sum to
// 0;
// - it describes the correlations before any smoothing;
// - it is always finite, and 0 for a correlation that is stuck at 1 or -1.
// Rows are the used ones, numbered as in UsedRows: row k is row state.rows.position(k) of the data.
#pragma once

#include <memory>

#include "data/blocks.hpp"
#include "efakit/sample.hpp"
#include "linalg/dense.hpp"

namespace efakit {

/// Polychoric and polyserial correlations have two forms. `exact` is the derivative. `mplus` puts the outer
/// product of the scores in place of the likelihood's curvature, as Mplus and lavaan do (Muthen 1984).
/// Every other correlation has the exact form only.
enum class InfluenceForm : unsigned char { exact, mplus };

/// The most rows that a reader is asked to hold.
inline constexpr Index most_influence_rows = 64;

/// One thread's view of one block of rows. What it writes for a row depends neither on the block in which
/// the row came, beyond rounding, nor on what it was asked before.
class InfluenceReader {
 public:
  virtual ~InfluenceReader() = default;

  /// Turns to 1 to most_influence_rows rows. Work that the variables share belongs here.
  virtual void load(Span rows) = 0;

  /// out(i, k - j - 1) = U_ijk for each loaded row i and each k > j. `out` is rows.size x (p - 1 - j), with
  /// any stride and alignment. j < p - 1, in any order and any number of times.
  virtual void correlations(Index j, Out out) = 0;

  /// out(i, j) = d ln std_dev_j / d v_i, leaving out the factor n / (n - 1), so that these too sum to 0.
  /// `out` is rows.size x p. Only a fit in the variables' own units asks for it.
  virtual void deviations(Out out) = 0;
};

/// What the readers share, such as tables or a factored information matrix. It is immutable once made,
/// so any number of threads may call it at once. It views the sample, and its readers view it.
class Influences {
 public:
  explicit Influences(const Sample& sample) : sample_(sample) {}
  virtual ~Influences() = default;

  [[nodiscard]] virtual std::unique_ptr<InfluenceReader> reader() const = 0;

  /// The sum over the rows of c_i U_ijk^2, p x p, in both triangles and with 0 on the diagonal. `multipliers`
  /// has c_i for each used row. Empty means c = v, where there are no sampling weights.
  /// This reads every row. Each DWLS fit calls it, so a sample that has a faster way, such as from the
  /// counts of its tables, overrides it.
  [[nodiscard]] virtual MatrixXd sums_of_squares(const Vector& multipliers) const;

 protected:
  const Sample& sample_;
};

/// The same for whatever a reader of p variables has, with a multiplier for each of its rows.
[[nodiscard]] MatrixXd sums_of_squares(InfluenceReader& reader, const VectorXd& multipliers, Index p);

/// For a sample that holds its rows. Throws InputError where the influences do not exist (Kind::undefined)
/// or do not fit in memory; the text is shown as the reason why a fit has no robust test.
[[nodiscard]] std::unique_ptr<Influences> influences_of(const Sample& sample, InfluenceForm form);

}  // namespace efakit
