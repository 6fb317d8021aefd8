// The squared distance from a partly specified target (Browne 1972):
//   f = sum (l_ij - t_ij)^2 over the specified t_ij,  df/dl_ij = 2 (l_ij - t_ij) there, and 0 elsewhere.
#include "rotation/criterion.hpp"

namespace efakit::rotation {
namespace {

class Distance final : public Criterion {
 public:
  explicit Distance(const MatrixXd& target)
      : weights_(2 * target.array().isFinite().cast<double>()),
        target_(target.array().isFinite().select(target, 0)) {}

  double evaluate(const MatrixXd& loadings, Derivatives& derivatives) override {
    derivatives.curvature = weights_;
    derivatives.gradient = weights_.cwiseProduct(loadings - target_);
    return derivatives.gradient.squaredNorm() / 4;
  }

 private:
  MatrixXd weights_;
  MatrixXd target_;
};

}  // namespace

std::unique_ptr<Criterion> distance_to(const MatrixXd& target) { return std::make_unique<Distance>(target); }

}  // namespace efakit::rotation
