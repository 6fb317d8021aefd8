// Geomin (Yates 1987; Browne 2001): the sum over the rows of the geometric mean of l^2 + delta.
#include <algorithm>
#include <cmath>

#include "rotation/criterion.hpp"

namespace efakit::rotation {
namespace {

class Geomin final : public Criterion {
 public:
  explicit Geomin(double delta)
      : delta_(delta), run_(static_cast<Index>(280 / std::clamp(std::abs(std::log10(delta)), 4.0, 280.0))) {}

  double evaluate(const MatrixXd& loadings, Derivatives& derivatives) override {
    const Index m = loadings.cols();
    const auto shifted = [&](Index j) { return loadings.col(j).array().square() + delta_; };
    means_.setZero(loadings.rows());
    for (Index first = 0; first < m; first += run_) {
      products_ = shifted(first);
      for (Index j = first + 1; j < std::min(first + run_, m); ++j) products_ *= shifted(j);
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
  // How many columns can share one logarithm before their product might leave the range of a double.
  Index run_;
  ArrayXd products_;
  ArrayXd means_;
};

}  // namespace

std::unique_ptr<Criterion> geomin(double delta) { return std::make_unique<Geomin>(delta); }

}  // namespace efakit::rotation
