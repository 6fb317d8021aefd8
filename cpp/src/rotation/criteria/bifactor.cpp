// Bi-quartimin (Jennrich and Bentler 2011): the sum of q_ij q_il over the rows and over pairs of
// different factors other than the first, with q the squared loadings.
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
