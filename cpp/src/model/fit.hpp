#pragma once

#include <optional>
#include <span>
#include <vector>

#include "efakit/fit.hpp"
#include "extraction/minimizer.hpp"
#include "linalg/products.hpp"

namespace efakit {

/// Throws InputError unless the options suit every problem of this size.
void validate_all(const FitOptions& options, Index n_variables, Index n_factors);

/// Extracts and rotates just what it is told to: the method is not automatic, and nothing falls back.
[[nodiscard]] Fit estimate(const Sample& sample, Index n_factors, const FitOptions& options);

/// What estimate() would find for one sample, worked out beforehand along with others.
struct Prepared {
  Method method;
  Extraction extraction;
  std::optional<Rotated> rotated;
};

/// Takes over what extract_together() found under these options, and rotates it: near `reference`, if there
/// is one.
[[nodiscard]] std::vector<std::optional<Prepared>> prepare_together(
    std::span<std::optional<Extraction>> extractions, const FitOptions& options, const Matrix* reference);

/// The same in the caller's minimiser, whose buffers serve one problem after another. It takes over what was
/// `prepared` for this request, if that is by this method.
[[nodiscard]] Fit estimate(const Sample& sample, Index n_factors, const FitOptions& options,
                           Minimizer& minimizer, Prepared* prepared = nullptr);

/// With the one start that n_starts = 1 implies.
[[nodiscard]] Rotation rotation_of(const FitOptions& options);

/// Whether the rotation sees each row of the loadings divided by its variable's standard deviation.
[[nodiscard]] bool rescales_rotation(const FitOptions& options);

/// The loadings of the standardised variables, for loadings in the fit's units.
[[nodiscard]] MatrixXd standardized(const Fit& fit, const Matrix& loadings);
[[nodiscard]] VectorXd standardized_uniquenesses(const Fit& fit);

}  // namespace efakit
