#pragma once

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

/// p x m weights for the standardised variables, or for the centred ones if the fit is in their units.
[[nodiscard]] Matrix score_weights(const Fit& fit, ScoreMethod method = ScoreMethod::regression);

/// n x m scores of rows in the variables' own units. An incomplete row is scored from the values that it
/// has, and a row with none gets NaN. If the sample has no means, those of `data` stand in for them.
[[nodiscard]] Matrix scores(const Fit& fit, DataView data, ScoreMethod method = ScoreMethod::regression);

/// The standardised or centred rows times the eigenvectors: their variances are the eigenvalues.
[[nodiscard]] Matrix scores(const Pca& pca, DataView data);

/// Each factor's correlation with its regression score, under the model.
[[nodiscard]] Vector determinacy(const Fit& fit);

}  // namespace efakit
