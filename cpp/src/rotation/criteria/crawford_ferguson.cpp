// Crawford and Ferguson (1970): (1 - kappa) times the complexity of the rows plus kappa times that of
// the columns, each the sum of the products of different squared loadings.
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
