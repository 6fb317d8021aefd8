#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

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
  bifactor_oblique,
  bigeomin,
  bigeomin_orthogonal,
};

template <>
struct Choices<RotationMethod> {
  static constexpr auto option = "rotation";
  static constexpr std::array names{"none",     "varimax",           "quartimax", "equamax",
                                    "parsimax", "geomin_orthogonal", "bifactor",  "target_orthogonal",
                                    "promax",   "oblimin",           "geomin",    "crawford_ferguson",
                                    "target",   "bifactor_oblique",  "bigeomin",  "bigeomin_orthogonal"};
};

struct Rotation {
  RotationMethod method = RotationMethod::varimax;
  /// Kaiser's row normalisation. Unset: on for varimax, quartimax, equamax, parsimax and promax.
  std::optional<bool> normalize;
  /// The standard start, and n_starts - 1 random ones.
  int n_starts = automatic;
  double power = 4;             ///< promax
  double gamma = 0;             ///< oblimin
  std::optional<double> delta;  ///< geomin and bi-geomin; unset, see geomin_delta()
  double kappa = 0;             ///< Crawford-Ferguson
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
  /// The minimised value, on the normalised loadings if they were. For promax, that of its varimax.
  double criterion = 0;
  bool converged = true;
  /// How many distinct optima the starts reached.
  int n_optima = 1;
};

[[nodiscard]] EFAKIT_API bool is_oblique(RotationMethod method);

/// Whether the method is a bifactor one. With three factors or more, the first is then a general factor,
/// which is uncorrelated with the others, the group factors. These may correlate if the method is oblique.
[[nodiscard]] EFAKIT_API bool has_general_factor(RotationMethod method);

/// The member of Rotation that the method reads: "power", "gamma", "delta", "kappa", "target", or empty.
[[nodiscard]] EFAKIT_API std::string_view parameter_of(RotationMethod method);

/// Whether a target specifies too few loadings to single out one rotation.
[[nodiscard]] EFAKIT_API bool is_underdetermined(const Rotation& rotation);

/// Whether Kaiser's normalisation applies. Under SPSS's convention it is every rotation's default.
[[nodiscard]] EFAKIT_API bool is_normalized(const Rotation& rotation,
                                            Convention convention = Convention::efakit);

/// The rotation's own delta, or else the convention's, which is 0.01 unless that is Mplus's.
[[nodiscard]] EFAKIT_API double geomin_delta(const Rotation& rotation, Convention convention,
                                             Index n_factors);

/// Throws InputError if a parameter is out of its range. Every call that rotates checks this too.
EFAKIT_API void validate(const Rotation& rotation);

/// Rotates, then orders the factors by variance and makes each column sum to 0 or more. A bifactor's
/// general factor stays first. A target fixes the order, and the signs of its nonzero columns.
/// A convention may have other rules (conventions.hpp).
/// RotationMethod::none returns the loadings as they are, with T = I.
[[nodiscard]] EFAKIT_API Rotated rotate(const Matrix& loadings, const Rotation& rotation = {},
                                        Convention convention = Convention::efakit, std::uint64_t seed = 0);

/// Tucker's congruence, the cosine between each column of `first` (rows of the result) and each
/// column of `second`. A column of zeros has congruence 0 with all others.
[[nodiscard]] EFAKIT_API Matrix congruence(const Matrix& first, const Matrix& second);

}  // namespace efakit
