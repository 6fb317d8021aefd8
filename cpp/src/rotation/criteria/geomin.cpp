// Geomin (Yates 1987; Browne 2001):
//   f = sum_i g_i,  g_i = (prod_j (l_ij^2 + delta))^(1/m),  df/dl_ij = 2 g_i l_ij / (m (l_ij^2 + delta)).
#include <algorithm>
#include <cmath>

#include "rotation/criterion.hpp"

namespace efakit::rotation {
namespace {

/// Logarithms are the cost, so a row's terms are multiplied first, as many as cannot leave the range of a
/// double. A term is at least delta, and taken to be under 1e4 unless delta is larger, as loadings are scaled
/// to about 1.
Index terms_per_logarithm(double delta) {
  constexpr double decades_in_range = 280;  // of 308, with some to spare
  constexpr double decades_of_loadings = 4;
  const double decades_per_term =
      std::clamp(std::abs(std::log10(delta)), decades_of_loadings, decades_in_range);
  return static_cast<Index>(decades_in_range / decades_per_term);
}

class Geomin final : public Criterion {
 public:
  explicit Geomin(double delta) : delta_(delta), n_terms_(terms_per_logarithm(delta)) {}

  double evaluate(const MatrixXd& loadings, Derivatives& derivatives) override {
    const Index m = loadings.cols();
    const auto shifted = [&](Index j) { return loadings.col(j).array().square() + delta_; };
    means_.setZero(loadings.rows());
    for (Index first = 0; first < m; first += n_terms_) {
      products_ = shifted(first);
      for (Index j = first + 1; j < std::min(first + n_terms_, m); ++j) products_ *= shifted(j);
      means_ += products_.log();
    }
    const double share = 1 / static_cast<double>(m);
    means_ = (share * means_).exp();
    for (Index j = 0; j < m; ++j) derivatives.curvature.col(j) = 2 * share * means_ / shifted(j);
    derivatives.gradient = loadings.cwiseProduct(derivatives.curvature);
    return means_.sum();
  }

 private:
  double delta_;
  Index n_terms_;
  ArrayXd products_;
  ArrayXd means_;
};

}  // namespace

std::unique_ptr<Criterion> geomin(double delta) { return std::make_unique<Geomin>(delta); }

}  // namespace efakit::rotation
