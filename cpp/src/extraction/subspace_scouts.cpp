// The likelihood as a function of the uniquenesses and the span of the loadings alone. With R = C C', a basis
// X for which X'Psi^-1 X = I, and T = C'Psi^-1 X,
//
//   F = ln|Psi| + ln|T'T| + |Psi^-1/2 (C - X T')|^2 - ln|R| - (p - m).
//
// The residual is formed before it is squared, so F has errors of epsilon / sqrt(psi), where Woodbury's form
// has epsilon / psi^2 in its gradient. That is what lets single precision serve real data. A step is Fisher's
// scoring without a line search, which is enough for a scout. docs/solver.md derives it.
#include "extraction/subspace_scouts.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "extraction/team.hpp"
#include "kernels/lane_triangles.hpp"

namespace efakit {
namespace {

// At this bound the value's error is about 1e-4.
constexpr double least_subspace_bound = 1e-6;
// It gives a singular R a factor too, and is far under every uniqueness.
constexpr double root_ridge = 1e-12;

// These shape the path alone, and were chosen by counting steps and missed optima on real tables.
// A sweep goes further than its equations say, or less far once the value has risen.
constexpr double over_relaxation = 1.2;
constexpr double under_relaxation = 0.7;
// The curvature of a uniqueness vanishes where its variable has a factor to itself.
constexpr double least_relative_curvature = 1e-4;
// In one step a uniqueness falls to no less than this share of itself. It grows by at most as many times
// itself as there have been steps, up to this limit, so that the span can adapt to a pinned variable before
// that is let go.
constexpr double least_share = 0.3;
constexpr double most_growth = 3;
// Momentum sets in after so many steps downhill, and then grows as Nesterov's k / (k + 3).
constexpr double steps_before_momentum = 3;

struct SharedFactor {
  Arena<float> arena;
  /// C, and the bounds. Padded rows hold no variance, and their uniquenesses are held at 1.
  Block<float> factor;
  Block<float> bounds;
  Index n_variables;
  Index n_factors;
  double constant;
};

class SubspaceSquad {
 public:
  using Real = Lanes<float>;
  using Shared = SharedFactor;

  explicit SubspaceSquad(const SharedFactor& root) : root_(root), p_(root.n_variables), m_(root.n_factors) {
    const Index rows = root.factor.rows;
    arena_.lay_out([&] {
      for (Block<Real>* each : {&basis_, &next_basis_, &image_}) *each = arena_.take(rows, m_);
      for (Block<Real>* each : {&psi_, &next_psi_, &precisions_, &left_, &change_, &last_change_})
        *each = arena_.take(rows);
      for (Block<Real>* each : {&triangle_, &square_}) *each = arena_.take(m_, m_);
    });
    for (const Block<Real> each : {basis_, next_basis_, last_change_}) each.fill(0);
    for (const Block<Real> each : {psi_, next_psi_}) each.fill(1);
    for (Index k = 0; k < m_; ++k) next_basis_(k, k) = 1;
  }

  void load(int index, const Parameters& start) {
    for (Index k = 0; k < m_; ++k) {
      for (Index i = 0; i < p_; ++i) set_lane(next_basis_(i, k), index, start.values(i, k));
    }
    for (Index i = 0; i < p_; ++i)
      set_lane(next_psi_(i), index, std::max<double>(start.values(i, m_), root_.bounds(i)));
    set_lane(n_trials_, index, 0);
  }

  Standing<Real> try_step() {
    std::swap(basis_, next_basis_);
    std::swap(psi_, next_psi_);
    const Real before = value_;
    const Real rounding = evaluate();
    n_falls_ = select(n_trials_ > 0 && value_ < before + (rounding / 8), n_falls_ + 1, 0);
    Real promise = step_uniquenesses();
    promise += step_basis();
    const Real n_iterations = std::exchange(n_trials_, n_trials_ + 1);
    return {value_, rounding, promise, n_iterations, {}, {psi_.data, p_, 1}};
  }

  /// The best loadings in the span are X times a square root of T'T - I.
  [[nodiscard]] Parameters point(int index) const {
    Parameters result{MatrixXd::Zero(p_, m_ + 1)};
    MatrixXd root(m_, m_);
    for (Index k = 0; k < m_; ++k) {
      for (Index l = k; l < m_; ++l) {
        double sum = l == k ? -1 : 0;
        for (Index j = 0; j <= k; ++j)
          sum += static_cast<double>(lane(triangle_(j, k), index)) * lane(triangle_(j, l), index);
        for (Index j = 0; j < k; ++j) sum -= root(k, j) * root(l, j);
        // Zero loadings would be a stationary point.
        root(l, k) = l == k ? std::sqrt(std::max(sum, 1e-6)) : sum / root(k, k);
        for (Index i = 0; i < p_; ++i) result.values(i, k) += root(l, k) * lane(basis_(i, l), index);
      }
    }
    for (Index i = 0; i < p_; ++i) result.values(i, m_) = lane(psi_(i), index);
    return result;
  }

  /// A free lane goes on descending, unwatched.
  void go_on(MaskOf<Real> /*ended*/) {}

 private:
  /// Leaves T = image_ triangle_, and in `left_` the residual's sum of squares in each row, over psi. Returns
  /// the bound on the value's rounding error.
  Real evaluate() {
    const Block<Real> precisions = precisions_;
    Real total = 0;
    for (Index i = 0; i < psi_.rows; ++i) total += precisions(i) = 1 / psi_(i);
    const Block<Real> weighted = next_basis_;
    scale_rows(precisions, basis_, weighted);
    factor_cross(basis_, weighted, triangle_);
    // Each Cholesky factor is a long chain of roots and quotients, so work that needs none of it comes next.
    const Real log_uniquenesses = sum_of_logs(Block<Real>{psi_.data, p_, 1});
    divide_by_upper(triangle_, basis_);
    scale_rows(precisions, basis_, weighted);
    cross_lower(root_.factor, weighted, image_);
    factor_cross(image_, image_, triangle_);
    residual_squares(root_.factor, basis_, image_, left_);
    const Block<Real> roots = square_.col(0);
    for (Index k = 0; k < m_; ++k) roots(k) = triangle_(k, k);
    const Real log_determinant = 2 * sum_of_logs(roots);
    divide_by_upper(triangle_, image_);
    Real unexplained = 0;
    for (Index i = 0; i < p_; ++i) unexplained += left_(i) *= precisions(i);
    value_ = (unexplained - root_.constant) + (log_determinant + log_uniquenesses);
    return 8 * epsilon_of<Real> * (static_cast<double>(p_) + sqrt(total));
  }

  /// With V = Psi^-1/2 X and Q = I - V V', the relative changes x solve (Q o Q) x = left - diag(Q). This is
  /// one Gauss-Seidel sweep within the bounds. Returns its promise.
  Real step_uniquenesses() {
    constexpr int side = triangle_side;
    const Block<Real> basis = basis_;
    const Block<Real> precisions = precisions_;
    // The lower triangle of V' diag(x) V over the rows so far.
    const Block<Real> moved = square_;
    moved.fill(0);
    const Real run = max(n_falls_ - steps_before_momentum, 0);
    const Real momentum = run / (run + 3);
    const Real omega = select(n_trials_ > 0 && n_falls_ <= 0, under_relaxation, over_relaxation);
    const Real growth = min(n_trials_, most_growth);
    Real promise = 0;
    for (Index first = 0; first < basis.rows; first += side) {
      Real pushed[side] = {0, 0, 0};
      Real inner[side][side] = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}};
      for (Index k = 0; k < basis.cols; ++k) {
        const Real* column = &basis(first, k);
        Real sums[side];
        for (int r = 0; r < side; ++r) sums[r] = 0.5 * moved(k, k) * column[r];
        for (Index l = 0; l < k; ++l) {
          for (int r = 0; r < side; ++r) sums[r] = mul_add(moved(k, l), basis(first + r, l), sums[r]);
        }
        for (int r = 0; r < side; ++r) {
          pushed[r] = mul_add(sums[r], column[r], pushed[r]);
          for (int s = 0; s <= r; ++s) inner[r][s] = mul_add(column[r], column[s], inner[r][s]);
        }
      }
      Real weights[side];
      for (int r = 0; r < side; ++r) {
        const Index i = first + r;
        const Real psi = psi_(i);
        const Real precision = precisions(i);
        const Real bound = root_.bounds(i);
        const Real own = max(1 - (inner[r][r] * precision), epsilon_of<Real>);
        const Real share = omega / (own * (own + least_relative_curvature));
        const Real lowest = max(bound, least_share * psi) - psi;
        const Real highest = min(1 - psi, growth * psi);
        Real coupled = 2 * pushed[r];
        for (int s = 0; s < r; ++s) coupled = mul_add(inner[r][s] * inner[r][s], weights[s], coupled);
        const Real slope = left_(i) - own;
        const Real change = min(max((slope - (coupled * precision)) * (share * psi), lowest), highest);
        weights[r] = change * (precision * precision);
        promise = mul_add(slope * precision, change, promise);
        const Real carried = select(momentum > 0, momentum * last_change_(i), 0);
        last_change_(i) = min(max(change + carried, lowest), highest);
        change_(i) = last_change_(i) * precision;
        next_psi_(i) = max(psi + last_change_(i), bound);
      }
      if (first + side == basis.rows) break;
      for (Index k = 0; k < basis.cols; ++k) {
        Real scaled[side];
        for (int r = 0; r < side; ++r) scaled[r] = weights[r] * basis(first + r, k);
        for (Index l = 0; l <= k; ++l) {
          Real sum = moved(k, l);
          for (int r = 0; r < side; ++r) sum = mul_add(scaled[r], basis(first + r, l), sum);
          moved(k, l) = sum;
        }
      }
    }
    return select(n_trials_ > 0, abs(promise), 1);
  }

  /// One step of subspace iteration, X <- (R - Psi') Psi^-1 X at the new uniquenesses Psi', which also sorts
  /// the columns toward the eigenvectors. Returns its promise.
  Real step_basis() {
    constexpr int side = triangle_side;
    const Block<Real> basis = basis_;
    const Block<Real> next = next_basis_;
    multiply_lower(root_.factor, image_, next);
    // The eigenvalues that are left out lie within about sqrt(F) of 1, and must not outgrow a weak factor.
    const Real least_gap = min(1.6 * sqrt(max(value_, 1e-4)), 0.5);
    Real squares[side] = {0, 0, 0};
    for (Index k = 0; k < basis.cols; ++k) {
      const Real root = triangle_(k, k);
      const Real gap = max((root * root) - 1, least_gap);
      const Real shift = (root * root) - gap;
      const Real reciprocal = 1 / gap;
      for (Index first = 0; first < basis.rows; first += side) {
        Real errors[side];
        for (int r = 0; r < side; ++r) errors[r] = next(first + r, k);
        for (Index l = k; l < basis.cols; ++l) {
          for (int r = 0; r < side; ++r) errors[r] -= triangle_(k, l) * basis(first + r, l);
        }
        for (int r = 0; r < side; ++r) {
          const Index i = first + r;
          squares[r] = mul_add(errors[r] * precisions_(i), errors[r], squares[r]);
          next(i, k) = ((root * next(i, k)) - ((shift + change_(i)) * basis(i, k))) * reciprocal;
        }
      }
    }
    return 2 * (squares[0] + squares[1] + squares[2]);
  }

  const SharedFactor& root_;
  Index p_;
  Index m_;
  Arena<Real> arena_;
  Block<Real> basis_;
  Block<Real> next_basis_;
  Block<Real> image_;
  Block<Real> psi_;
  Block<Real> next_psi_;
  Block<Real> precisions_;
  Block<Real> left_;
  /// Of the uniquenesses: this step's as a share of them, and the same as it is.
  Block<Real> change_;
  Block<Real> last_change_;
  Block<Real> triangle_;
  Block<Real> square_;
  Real value_ = 0;
  Real n_trials_ = 0;
  Real n_falls_ = 0;
};

}  // namespace

std::unique_ptr<Scouts> subspace_scouts(const Criterion& criterion, const VectorXd& bounds, Index n_factors) {
  if (bounds.minCoeff() < least_subspace_bound) return nullptr;
  MatrixXd factor = map(criterion.correlations().sample().corr());
  factor.diagonal().array() += root_ridge;
  if (!cholesky(factor)) return nullptr;

  const Index p = factor.rows();
  const Index rows = (p + triangle_side - 1) / triangle_side * triangle_side;
  SharedFactor root{.n_variables = p,
                    .n_factors = n_factors,
                    .constant = criterion.terms().constant + static_cast<double>(p - n_factors)};
  root.arena.lay_out([&] {
    root.factor = root.arena.take(rows, rows);
    root.bounds = root.arena.take(rows);
  });
  root.factor.fill(0);
  root.bounds.fill(1);
  for (Index j = 0; j < p; ++j) {
    for (Index i = j; i < p; ++i) root.factor(i, j) = static_cast<float>(factor(i, j));
    root.bounds(j) = static_cast<float>(bounds[j]);
  }
  return std::make_unique<Team<SubspaceSquad>>(std::move(root));
}

}  // namespace efakit
