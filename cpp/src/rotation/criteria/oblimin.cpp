// Direct oblimin (Jennrich and Sampson 1966), with q the squared loadings and s their column sums:
//   4 f = sum_(j != l) (sum_i q_ij q_il - gamma s_j s_l / p),  df/dl_ij = l_ij sum_(l != j) (q_il - gamma s_l
//   / p).
#include "rotation/criteria/quartic.hpp"

namespace efakit::rotation {
namespace {

class Oblimin final : public Quartic {
 public:
  explicit Oblimin(double gamma) : gamma_(gamma) {}

 protected:
  void weigh(MatrixXd::ConstColXpr column, const ArrayXd& row_sums, MatrixXd::ColXpr weights) const override {
    weights = row_sums - column.array().square();
    if (gamma_ != 0) weights.array() -= gamma_ * weights.mean();
  }

 private:
  double gamma_;
};

}  // namespace

std::unique_ptr<Criterion> oblimin(double gamma) { return std::make_unique<Oblimin>(gamma); }

}  // namespace efakit::rotation
