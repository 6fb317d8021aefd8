#pragma once

#include <optional>
#include <string>

#include "efakit/matrix.hpp"
#include "efakit/sample.hpp"

namespace efakit {

/// Whether the variables have enough in common to be factored.
struct Adequacy {
  /// Kaiser, Meyer and Olkin's measure: the squared correlations' share of the sum of squared correlations
  /// and squared partial correlations.
  double kmo = 0;
  /// The same for each variable. 0.5, the limit, for one that correlates with no other.
  Vector msa;
  /// Minus each pair's partial correlation given all other variables, with `msa` on the diagonal.
  Matrix anti_image;
  double log_determinant = 0;
  /// Bartlett's test that all correlations are zero. Where it does not hold, `note` says why.
  std::optional<double> bartlett_chi2;
  Index bartlett_df = 0;
  std::optional<double> bartlett_p;
  /// How to read the numbers, and its English text.
  Findings notes;
  std::string note;
};

/// Throws InputError if the correlation matrix has no inverse.
[[nodiscard]] EFAKIT_API Adequacy adequacy(const Sample& sample);

}  // namespace efakit
