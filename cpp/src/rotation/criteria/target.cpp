// The squared distance from a partly specified target (Browne 1972):
//   f = sum (l_ij - t_ij)^2 over the specified t_ij,  df/dl_ij = 2 (l_ij - t_ij) there, and 0 elsewhere.
#include "rotation/criterion.hpp"

namespace efakit::rotation {
namespace {

struct Distance {
  template <class T>
  Lanes<T> operator()(const Strip<T> strip) const {
    for (Index i = 0; i < strip.loadings.size(); ++i) {
      const Lanes<T> aim = strip.target.data[i];
      const auto is_specified = equal(aim, aim);
      strip.curvature.data[i] = select(is_specified, 2, 0);
      strip.gradient.data[i] = select(is_specified, 2 * (strip.loadings.data[i] - aim), 0);
    }
    return dot(strip.gradient, strip.gradient) * 0.25;
  }
};

}  // namespace

std::unique_ptr<Criterion> distance_to(MatrixXd target) {
  return criterion_of(Distance(), {.target = std::move(target)});
}

}  // namespace efakit::rotation
