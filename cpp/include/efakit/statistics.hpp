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
  /// With Bartlett's correction.
  std::optional<double> chi2;
  std::optional<double> p_value;
  std::optional<double> rmsea;
  /// 90%
  std::optional<std::pair<double, double>> rmsea_interval;
  std::optional<double> tli;
  std::optional<double> cfi;
  /// Over the standardised residuals on and below the diagonal.
  std::optional<double> srmr;
  /// chi2 - 2 df, and chi2 - df ln n.
  std::optional<double> aic;
  std::optional<double> bic;
  /// Why one is missing or how to read it, and the same as English text.
  Findings notes;
  std::string note;
};

[[nodiscard]] Statistics statistics(const Fit& fit);

}  // namespace efakit
