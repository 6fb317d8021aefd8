// Crawford and Ferguson (1970) weigh the complexity of the rows against that of the columns. With q the
// squared loadings:
//   4 f = (1 - kappa) sum_i sum_(j != l) q_ij q_il + kappa sum_j sum_(i != k) q_ij q_kj,
//   df/dl_ij = l_ij ((1 - kappa) sum_l q_il + kappa sum_k q_kj - q_ij).
#include "rotation/criteria/quartic.hpp"

namespace efakit::rotation {
namespace {

class CrawfordFerguson final : public Quartic {
 public:
  explicit CrawfordFerguson(double kappa) : kappa_(kappa) {}

 protected:
  void weigh(MatrixXd::ConstColXpr column, const ArrayXd& row_sums, MatrixXd::ColXpr weights) const override {
    weights = ((1 - kappa_) * row_sums) + (kappa_ * column.squaredNorm()) - column.array().square();
  }

 private:
  double kappa_;
};

}  // namespace

std::unique_ptr<Criterion> crawford_ferguson(double kappa) {
  return std::make_unique<CrawfordFerguson>(kappa);
}

}  // namespace efakit::rotation
