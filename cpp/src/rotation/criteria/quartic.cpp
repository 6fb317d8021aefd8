// The criteria that are quadratic forms in the squared loadings q.
#include "rotation/criteria/quartic.hpp"

namespace efakit::rotation {

/// Crawford and Ferguson (1970) weigh the complexity of the rows against that of the columns:
///   4 f = (1 - kappa) sum_i sum_(j != l) q_ij q_il + kappa sum_j sum_(i != k) q_ij q_kj.
std::unique_ptr<Criterion> crawford_ferguson(double kappa) {
  return criterion_of(Quartic{.by_row = 1 - kappa, .by_column = kappa});
}

/// Direct oblimin (Jennrich and Sampson 1966): 4 f = sum_(j != l) (sum_i q_ij q_il - gamma s_j s_l / p).
std::unique_ptr<Criterion> oblimin(double gamma) { return criterion_of(Quartic{.by_others = -gamma}); }

/// Bi-quartimin (Jennrich and Bentler 2011), over the group factors: f = sum_i sum_(j != l) q_ij q_il.
std::unique_ptr<Criterion> bifactor() {
  return of_group_factors(criterion_of(Quartic{.by_row = 4, .by_own = 4}));
}

}  // namespace efakit::rotation
