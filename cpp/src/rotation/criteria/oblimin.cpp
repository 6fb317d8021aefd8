// Direct oblimin (Jennrich and Sampson 1966): over pairs of different factors, the sum of
// q_j'q_l - (gamma / p) sum(q_j) sum(q_l), with q the squared loadings.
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
