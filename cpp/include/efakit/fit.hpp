#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "efakit/choices.hpp"
#include "efakit/count.hpp"
#include "efakit/matrix.hpp"
#include "efakit/rotation.hpp"
#include "efakit/sample.hpp"

namespace efakit {

/// `automatic` leaves the choice to the sample and the convention.
enum class Method : unsigned char { ml, paf, pc, uls, gls, alpha, image, dwls, automatic };

template <>
struct Choices<Method> {
  static constexpr auto option = "method";
  static constexpr std::array names{"ml", "paf", "pc", "uls", "gls", "alpha", "image", "dwls", "auto"};
};

/// Where the standard errors and the test come from: the rows' influences on the correlations, or normal
/// theory. A sample without rows gets normal theory, and so does SPSS's convention.
enum class Inference : unsigned char { robust, normal };

template <>
struct Choices<Inference> {
  static constexpr auto option = "inference";
  static constexpr std::array names{"robust", "normal"};
};

/// factanal's lower bound of a uniqueness, as a share of the variable's variance.
inline constexpr double uniqueness_bound = 0.005;

struct FitOptions {
  /// Automatic is DWLS for ordinal rows, and otherwise maximum likelihood. Principal axis stands in for a
  /// singular or indefinite matrix, and components where that fails too. A method that is named is never
  /// replaced.
  Method method = Method::automatic;
  Rotation rotation;
  /// False: the solution is in the variables' own units.
  bool standardize = true;
  /// 1 is the classical single start, for the rotation too unless it names its own number.
  int n_starts = automatic;
  /// Starting uniquenesses, in the units of the solution. Empty: the method's classical start.
  Vector start;
  /// Loadings to start from along with `start`, such as a neighbouring sample's unrotated ones.
  Matrix start_loadings;
  /// One lower bound for all uniquenesses, as a share of each variable's variance. Unset, the bound follows
  /// the data: min(uniqueness_bound, 0.05 / (R^-1)_ii). Components and image have no bound.
  std::optional<double> min_uniqueness;
  /// The largest scaled gradient element that counts as converged.
  double tol = 1e-8;
  int max_iter = 5000;
  Convention convention = Convention::efakit;
  std::uint64_t seed = 0;
  /// For a step of a pipeline, which must give some fit: one factor where a rule finds none, and under the
  /// automatic method components where the factors are too many to identify.
  bool always_fit = false;
  Inference inference = Inference::robust;
};

/// The unrotated solution, and how the solver reached it.
struct Extraction {
  Matrix loadings;
  Vector uniquenesses;
  /// NaN for methods that minimise nothing.
  double objective = 0;
  bool converged = true;
  int n_iterations = 0;
  double gradient_norm = 0;
  /// The variables whose uniqueness is on its bound.
  std::vector<Index> heywood;
  /// How many distinct optima the starts reached.
  int n_optima = 1;
};

struct Kept;

struct Fit {
  Sample sample;
  /// With the method that was used.
  FitOptions options;
  Extraction extraction;
  Rotated rotated;
  /// The fallbacks that led to this method and number of factors. findings() has these and all others.
  Findings choices;
  /// Null unless the fit was loaded: the results that only its rows or its correlation matrix could give.
  /// They belong to the extraction, and hold under any rotation.
  std::shared_ptr<const Kept> kept;

  [[nodiscard]] Index n_factors() const { return rotated.loadings.cols(); }
  /// The pattern, p x m.
  [[nodiscard]] const Matrix& loadings() const { return rotated.loadings; }
  [[nodiscard]] const Vector& uniquenesses() const { return extraction.uniquenesses; }
  [[nodiscard]] bool converged() const { return extraction.converged && rotated.converged; }
};

/// Extracts and rotates. Throws InputError; a solver that stops early is reported by converged().
[[nodiscard]] EFAKIT_API Fit fit(const Sample& sample, const FactorCount& n_factors,
                                 const FitOptions& options = {});

/// The same extraction under another rotation.
[[nodiscard]] EFAKIT_API Fit rotate(const Fit& fit, const Rotation& rotation);

/// Whether the method's solution in the variables' own units is the standardised one, rescaled.
/// Components, principal axis and ULS analyse the covariance matrix instead.
[[nodiscard]] EFAKIT_API bool is_scale_free(Method method);

/// Whether the options ask for the one-step principal-factor solution, which is not meant to converge.
[[nodiscard]] inline bool is_one_step(const FitOptions& options) {
  return options.method == Method::paf && options.max_iter == 1;
}

/// The most factors that leave a common-factor model of p variables 0 or more degrees of freedom.
[[nodiscard]] EFAKIT_API Index max_factors(Index n_variables);
/// The most that `fit` accepts for this sample under these options.
[[nodiscard]] EFAKIT_API Index max_factors(const Sample& sample, const FitOptions& options);

/// All p eigenvalues of the correlation (or covariance) matrix, in descending order.
[[nodiscard]] EFAKIT_API Vector eigenvalues(const Sample& sample, bool standardize = true);

}  // namespace efakit
