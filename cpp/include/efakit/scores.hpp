#pragma once

#include <memory>
#include <span>

#include "efakit/choices.hpp"
#include "efakit/fit.hpp"
#include "efakit/pca.hpp"

namespace efakit {

enum class ScoreMethod : unsigned char { regression, bartlett, anderson_rubin, ten_berge };

template <>
struct Choices<ScoreMethod> {
  static constexpr auto option = "score method";
  static constexpr std::array names{"regression", "bartlett", "anderson_rubin", "ten_berge"};
};

/// Scores rows in the variables' own units. It is made once, at O(p^3), and a complete row then costs O(p m).
/// Immutable, cheap to copy and safe to share between threads.
///
/// A score is a weighted sum of standardised values. For a Spearman sample these are the row's ranks in the
/// sample, and for an ordinal item the mean of its latent variable in the row's category. An incomplete row
/// is scored from the values that it has, and a row with none gets NaN.
class Scorer {
 public:
  EFAKIT_API explicit Scorer(const Fit& fit, ScoreMethod method = ScoreMethod::regression);
  /// Scores whose variances are the eigenvalues.
  EFAKIT_API explicit Scorer(const Pca& pca);

  [[nodiscard]] EFAKIT_API Index n_variables() const;
  [[nodiscard]] EFAKIT_API Index n_scores() const;
  /// p x m weights for the standardised values, or for the centred ones if the model is in their units.
  [[nodiscard]] EFAKIT_API Matrix weights() const;

  /// n x m scores, on several threads if the rows are many. If the sample has no means, those of `data`
  /// stand in for them.
  [[nodiscard]] EFAKIT_API Matrix scores(DataView data) const;
  /// Writes each row's m scores in turn to `out`, on the calling thread. Complete rows allocate nothing.
  /// Throws InputError if the sample has no means.
  EFAKIT_API void score_into(DataView data, std::span<double> out) const;

 private:
  class State;
  std::shared_ptr<const State> state_;
};

/// These make a Scorer for one use.
[[nodiscard]] EFAKIT_API Matrix score_weights(const Fit& fit, ScoreMethod method = ScoreMethod::regression);
[[nodiscard]] EFAKIT_API Matrix scores(const Fit& fit, DataView data,
                                       ScoreMethod method = ScoreMethod::regression);
[[nodiscard]] EFAKIT_API Matrix scores(const Pca& pca, DataView data);

/// Each factor's correlation with the regression score of a complete row, under the model.
[[nodiscard]] EFAKIT_API Vector determinacy(const Fit& fit);

}  // namespace efakit
