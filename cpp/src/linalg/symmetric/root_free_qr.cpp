// The QR algorithm without square roots (Pal, Walker and Kahan, in Parlett 1980, section 8.15). Sweeps
// run downwards, which keeps the small eigenvalues of a matrix whose large elements come first.
#include <algorithm>
#include <cmath>
#include <functional>

#include "linalg/symmetric/tridiagonal.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

/// Keeps quotients defined without a branch, and moves no eigenvalue by more than its root.
constexpr double tiny = 1e-120;

/// One sweep over rows `first` to `last`, with Wilkinson's shift. `squares` are the squared couplings.
void sweep(VectorXd& diagonal, VectorXd& squares, Index first, Index last) {
  const double half_gap = (diagonal[last - 1] - diagonal[last]) / 2;
  const double radius = std::sqrt((half_gap * half_gap) + squares[last - 1]);
  const double shift = diagonal[last] - (squares[last - 1] / (half_gap + std::copysign(radius, half_gap)));
  double sine = 0;
  double gamma = diagonal[first] - shift;
  double pivot = (gamma * gamma) + tiny;
  for (Index i = first; i < last; ++i) {
    const double sum = pivot + squares[i];
    if (i > first) squares[i - 1] = sine * sum;
    sine = squares[i] / sum;
    const double next = ((pivot * (diagonal[i + 1] - shift)) - (squares[i] * gamma)) / sum;
    diagonal[i] = gamma + (diagonal[i + 1] - next);
    pivot = ((next * next) + tiny) * (sum / pivot);
    gamma = next;
  }
  squares[last - 1] = sine * pivot;
  diagonal[last] = shift + gamma;
}

}  // namespace

VectorXd eigenvalues_by_qr(Tridiagonal matrix) {
  VectorXd& diagonal = matrix.diagonal;
  VectorXd squares = matrix.couplings.cwiseAbs2();
  // An off-diagonal element is dropped below the unit roundoff times the geometric mean of its diagonal
  // neighbours, as in LAPACK's dsterf. The floor is above what `tiny` adds.
  const auto is_coupled = [&](Index i) {
    return squares[i] > (epsilon * epsilon / 4 * std::abs(diagonal[i] * diagonal[i + 1])) + 1e-90;
  };
  // Wilkinson's shift always converges, in about two sweeps for each eigenvalue.
  Index sweeps_left = 100 * diagonal.size();
  for (Index last = diagonal.size() - 1; last > 0; --last) {
    if (last % 64 == 0) checkpoint();
    for (; is_coupled(last - 1) && sweeps_left > 0; --sweeps_left) {
      Index first = last - 1;
      while (first > 0 && is_coupled(first - 1)) --first;
      if (first > 0) squares[first - 1] = 0;
      sweep(diagonal, squares, first, last);
    }
  }
  std::sort(diagonal.data(), diagonal.data() + diagonal.size(), std::greater());
  return diagonal;
}

}  // namespace efakit
