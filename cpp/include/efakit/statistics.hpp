#pragma once

#include <optional>
#include <string>
#include <utility>

#include "efakit/fit.hpp"

namespace efakit {

/// A statistic that is undefined for the fit is empty, and `note` says why.
struct Statistics {
  /// ((p - m)^2 - p - m) / 2. Empty for components and image, which are not models of R.
  std::optional<Index> df;
  /// The robust test, or under normal theory the classical one.
  std::optional<double> chi2;
  std::optional<double> p_value;
  std::optional<double> rmsea;
  /// 90%
  std::optional<std::pair<double, double>> rmsea_interval;
  std::optional<double> tli;
  std::optional<double> cfi;
  /// Over the standardised residuals on and below the diagonal.
  std::optional<double> srmr;
  /// chi2 - 2 df, and chi2 - df ln n: of the classical test if there is one, for the n that the design is
  /// worth.
  std::optional<double> aic;
  std::optional<double> bic;
  /// What the robust test divides its statistic by: the mean under the model, over df. 1 under normal theory.
  std::optional<double> scaling;
  /// The test of normal theory, with Bartlett's correction, as factanal and SPSS give it.
  std::optional<double> classical_chi2;
  std::optional<double> classical_p_value;
  /// Which theory `chi2`, the indices and the fit's standard errors follow.
  Inference inference = Inference::normal;
  /// Why one is missing or how to read it, and the same as English text.
  Findings notes;
  std::string note;
};

[[nodiscard]] EFAKIT_API Statistics statistics(const Fit& fit);

}  // namespace efakit
