// Alpha factoring (Kaiser and Caffrey 1965): the top eigenpairs of H^-1/2 (R - Psi) H^-1/2, with H = I - Psi,
// which gives every variable's common part unit variance.
#include "extraction/refactoring.hpp"

namespace efakit {
namespace {

// A variable that shares nothing with the others would get an infinite weight.
constexpr double least_communality = 0.005;

VectorXd by_communality(const Task& /*task*/, const VectorXd& uniquenesses) {
  return (1 - uniquenesses.array()).max(least_communality).sqrt().inverse();
}

}  // namespace

Extraction extract_alpha(const Task& task) { return refactor(task, by_communality); }

}  // namespace efakit
