#pragma once

#include <cstdint>
#include <optional>

#include "efakit/choices.hpp"
#include "efakit/matrix.hpp"

namespace efakit {

enum class RotationMethod : unsigned char {
  none,
  varimax,
  quartimax,
  equamax,
  parsimax,
  geomin_orthogonal,
  bifactor,
  target_orthogonal,
  promax,
  oblimin,
  geomin,
  crawford_ferguson,
  target,
};

template <>
struct Choices<RotationMethod> {
  static constexpr auto option = "rotation";
  static constexpr std::array names{"none",     "varimax",           "quartimax", "equamax",
                                    "parsimax", "geomin_orthogonal", "bifactor",  "target_orthogonal",
                                    "promax",   "oblimin",           "geomin",    "crawford_ferguson",
                                    "target"};
};

struct Rotation {
  RotationMethod method = RotationMethod::varimax;
  /// Kaiser's row normalisation. Unset: on for varimax, quartimax, equamax, parsimax and promax.
  std::optional<bool> normalize;
  int n_starts = automatic;
  double power = 4;     ///< promax
  double gamma = 0;     ///< oblimin
  double delta = 0.01;  ///< geomin
  double kappa = 0;     ///< Crawford-Ferguson
  /// p x m. NaN leaves a loading free.
  Matrix target;
};

/// With A the unrotated loadings: A T = L, L Phi L' = A A', structure = L Phi.
struct Rotated {
  Matrix loadings;
  Matrix rotation_matrix;
  Matrix factor_correlations;
  Matrix structure;
  /// diag(Phi L'L), by which the factors are ordered.
  Vector variance;
  double criterion = 0;
  bool converged = true;
  /// How many distinct optima the starts reached.
  int n_optima = 1;
};

[[nodiscard]] bool is_oblique(RotationMethod method);

/// Rotates, then orders the factors by variance and makes each column sum to 0 or more.
/// RotationMethod::none returns the loadings as they are, with T = I.
[[nodiscard]] Rotated rotate(const Matrix& loadings, const Rotation& rotation = {},
                             Convention convention = Convention::efakit, std::uint64_t seed = 0);

}  // namespace efakit
