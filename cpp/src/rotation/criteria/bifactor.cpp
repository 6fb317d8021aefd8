// Bi-quartimin (Jennrich and Bentler 2011), with q the squared loadings and the first factor left out:
//   f = sum_i sum_(j != l) q_ij q_il,  df/dl_ij = 4 l_ij sum_(l != j) q_il.
#include "rotation/criteria/quartic.hpp"

namespace efakit::rotation {
namespace {

class Bifactor final : public Quartic {
 public:
  Bifactor() : Quartic(1) {}

 protected:
  void weigh(MatrixXd::ConstColXpr column, const ArrayXd& row_sums, MatrixXd::ColXpr weights) const override {
    weights = 4 * (row_sums - column.array().square());
  }
};

}  // namespace

std::unique_ptr<Criterion> bifactor() { return std::make_unique<Bifactor>(); }

}  // namespace efakit::rotation
