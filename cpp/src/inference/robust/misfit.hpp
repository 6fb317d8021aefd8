// The misfit that sampling alone causes. A unit's y is sqrt(w) o (U less the part that the loadings follow).
#pragma once

#include "correlation/design.hpp"
#include "inference/robust/projection.hpp"

namespace efakit {

/// The influences on the covariance residuals, U_jk + e_jk (dln s_j + dln s_k), which are those on Pearson
/// correlations where the model holds. The term in e that this removes makes the test's bias grow with the
/// variables' kurtosis: with it, 25 to 50% of true models were rejected for skewed data of about 130 x 100.
/// Views `residuals`.
[[nodiscard]] ReaderFactory under_the_model(ReaderFactory rows, const MatrixXd& residuals);

/// |y|^2 of each unit, before its multiplier.
/// `meat`, if given, gets the sum over the units of c c', with c their products (unit_products.hpp).
[[nodiscard]] VectorXd misfits(const Units& units, const Estimator& estimator, const Projection& projection,
                               MatrixXd* meat = nullptr);

/// The same for complete Pearson rows under the model, where w_jk = k_j k_k, in O(p^2) for each.
[[nodiscard]] VectorXd pearson_misfits(const Sample& sample, const Estimator& estimator);

/// The sum of (y_g . y_h)^2 over all g and h, after their multipliers.
[[nodiscard]] double squared_products(const Units& units, const Estimator& estimator,
                                      const Projection& projection);

}  // namespace efakit
