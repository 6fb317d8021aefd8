// The squared distance from a partly specified target (Browne 1972):
//   f = sum (l_ij - t_ij)^2 over the specified t_ij,  df/dl_ij = 2 (l_ij - t_ij) there, and 0 elsewhere.
#include "rotation/criterion.hpp"

namespace efakit::rotation {
namespace {

struct Distance {
  MatrixXd weights;
  MatrixXd target;

  template <class Real>
  Real operator()(const Block<Real> loadings, const Derivatives<Real> out) const {
    for_each_row<Real>(loadings.size(), [=, weight = block_of(weights), aim = block_of(target)](auto row) {
      row.set(out.curvature, 0, row(weight));
      row.set(out.gradient, 0, row(weight) * (row(loadings) - row(aim)));
    });
    return dot(out.gradient, out.gradient) / 4;
  }
};

}  // namespace

std::unique_ptr<Criterion> distance_to(const MatrixXd& target) {
  return criterion_of(Distance{.weights = 2 * target.array().isFinite().cast<double>(),
                               .target = target.array().isFinite().select(target, 0)});
}

}  // namespace efakit::rotation
