// Principal axis: the top eigenpairs of R - Psi, with Psi = I - diag(L L'). Its fixed points are the
// stationary points of ULS (Harman and Jones 1966), which the minimiser reaches in far fewer steps.
#include "extraction/refactoring.hpp"

namespace efakit {

Extraction extract_principal_axis(const Task& task) {
  if (!is_textbook(task.options)) return extract_least_squares(task);
  return refactor(task, [](const Task& each, const VectorXd& /*uniquenesses*/) { return each.units; });
}

}  // namespace efakit
