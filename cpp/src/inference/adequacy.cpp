#include "efakit/adequacy.hpp"

#include <algorithm>

#include "correlation/inverse.hpp"
#include "inference/distributions.hpp"
#include "runtime/checks.hpp"

namespace efakit {
namespace {

/// As correlations vanish they become equal to their partial correlations, so the limit is 1/2.
double share_of_correlations(double correlations, double partials) {
  return correlations + partials > 0 ? correlations / (correlations + partials) : 0.5;
}

double squares_off_diagonal(const Matrix& matrix, Index j) {
  const auto column = map(matrix).col(j);
  return column.head(j).squaredNorm() + column.tail(matrix.rows() - j - 1).squaredNorm();
}

void measure_sampling_adequacy(const Matrix& corr, const CorrelationInverse& inverse, Adequacy& result) {
  const Index p = corr.rows();
  const ArrayXd scale = inverse.diagonal.array().sqrt().inverse();
  result.anti_image = to_matrix(inverse.matrix());
  result.msa.resize(p);
  double all_correlations = 0;
  double all_partials = 0;
  for (Index j = 0; j < p; ++j) {
    map(result.anti_image).col(j).array() *= scale * scale[j];
    const double correlations = squares_off_diagonal(corr, j);
    const double partials = squares_off_diagonal(result.anti_image, j);
    result.anti_image(j, j) = result.msa[j] = share_of_correlations(correlations, partials);
    all_correlations += correlations;
    all_partials += partials;
  }
  result.kmo = share_of_correlations(all_correlations, all_partials);
}

/// Empty if the test holds. Under pairwise deletion every correlation rests on at least n_obs rows, so
/// the test keeps its level.
std::string obstacle_to_test(const Sample& sample) {
  const SampleSummary& summary = sample.summary();
  if (!summary.n_obs) return "it needs the number of observations: give n_obs";
  if (summary.method != Correlation::pearson) {
    return "its chi-square distribution does not hold for " + std::string(name_of(summary.method)) +
           " correlations";
  }
  if (summary.smoothed) return "its chi-square distribution does not hold for a smoothed matrix";
  if (summary.incomplete && summary.missing != Missing::pairwise) {
    return "it would count incomplete rows as whole ones, and so overstate the evidence";
  }
  if (*summary.n_obs <= static_cast<double>(sample.n_variables())) {
    return "it needs more observations than variables";
  }
  return {};
}

void test_sphericity(const Sample& sample, Adequacy& result) {
  const Index p = sample.n_variables();
  result.bartlett_df = p * (p - 1) / 2;
  if (const std::string obstacle = obstacle_to_test(sample); !obstacle.empty()) {
    result.note = "Bartlett's test is left out, because " + obstacle + ".";
    return;
  }
  const double n = sample.n_obs().value_or(0);
  const double chi2 =
      std::max(0.0, -(n - 1 - (static_cast<double>((2 * p) + 5) / 6)) * result.log_determinant);
  result.bartlett_chi2 = chi2;
  result.bartlett_p = chi_square_upper_tail(chi2, static_cast<double>(result.bartlett_df));
  if (sample.summary().incomplete) {
    result.note =
        "Bartlett's test counts only the " + text(n) + " rows of the smallest pair, so it is conservative.";
  }
}

}  // namespace

Adequacy adequacy(const Sample& sample) {
  if (sample.n_variables() < 2) throw InputError("Sampling adequacy needs at least 2 variables.");
  const CorrelationInverse inverse = invert(sample, "Sampling adequacy");
  Adequacy result;
  result.log_determinant = inverse.log_determinant;
  measure_sampling_adequacy(sample.corr(), inverse, result);
  test_sphericity(sample, result);
  if (sample.summary().smoothed) {
    result.note +=
        " Smoothing leaves the matrix nearly singular, so KMO and MSA say little: take them from "
        "Pearson correlations of the same rows.";
  }
  return result;
}

}  // namespace efakit
