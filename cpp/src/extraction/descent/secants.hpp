#pragma once

#include <array>

#include "kernels/blocks.hpp"

namespace efakit {

/// The last steps and gradient changes of a descent, from which L-BFGS learns the curvature that its
/// preconditioner lacks (Nocedal and Wright 2006, section 7.2).
///
/// Every trial takes the place of the oldest pair, in all lanes at once. One that is not kept leaves a gap,
/// which weighs 0. So what a lane remembers depends on its own trials alone.
template <class Real, int MostPairs = 10>
class SecantRing {
  using Mask = MaskOf<Real>;

 public:
  static constexpr int most_pairs = MostPairs;

  struct Pair {
    Block<Real> step;
    Block<Real> change;
    /// 1 / step'change, or 0 for a gap.
    Real reciprocal = 0;
  };

  void take(Arena<Real>& arena, Index size, int n_pairs) {
    n_pairs_ = n_pairs;
    newest_ = 0;
    for (int k = 0; k < n_pairs; ++k) pairs_[k] = {arena.take(size), arena.take(size), 0};
  }

  void forget(Mask where) {
    using namespace lanewise;
    for (int k = 0; k < n_pairs_; ++k) pairs_[k].reciprocal = select(where, 0, pairs_[k].reciprocal);
  }

  [[nodiscard]] Mask remembers() const {
    Real total = 0;
    for (int k = 0; k < n_pairs_; ++k) total += pairs_[k].reciprocal;
    return total > 0;
  }

  /// The pair to write the next trial in. Even a gap must hold finite numbers.
  Pair& advance() {
    newest_ = newest_ + 1 == n_pairs_ ? 0 : newest_ + 1;
    return pairs_[newest_];
  }

  /// Keeps a trial where its `curvature`, step'change, is positive. Elsewhere it need not be finite.
  void add(Block<Real> step, Block<Real> change, Real curvature) {
    using namespace lanewise;
    Pair& pair = advance();
    const Mask is_kept = curvature > 0;
    for (Index i = 0; i < step.size(); ++i) {
      pair.step(i) = select(is_kept, step.data[i], 0);
      pair.change(i) = select(is_kept, change.data[i], 0);
    }
    pair.reciprocal = select(is_kept, 1 / curvature, 0);
  }

  /// Makes the newest step conjugate to the one before, as an exact line search would have, if the two
  /// agree with one quadratic (Vlcek and Luksan 2013). It pays where convergence is slow.
  void conjugate_newest(Mask where) {
    using namespace lanewise;
    Pair& newest = aged(0);
    const Pair& last = aged(1);
    where = where && newest.reciprocal > 0 && last.reciprocal > 0;
    if (!any(where)) return;
    const Real forward = dot(newest.step, last.change);
    const Real backward = dot(newest.change, last.step);
    const Real curvature = (1 / newest.reciprocal) - (forward * backward * last.reciprocal);
    const Real asymmetry = (forward - backward) * (forward - backward) * last.reciprocal;
    where = where && asymmetry <= 1e-2 * curvature && curvature * newest.reciprocal >= 1e-2;
    if (!any(where)) return;
    add_multiple(select(where, -forward * last.reciprocal, 0), last.step, newest.step);
    add_multiple(select(where, -backward * last.reciprocal, 0), last.change, newest.change);
    newest.reciprocal = select(where, 1 / curvature, newest.reciprocal);
  }

  /// Replaces `vector` with H vector. `precondition()` must replace it with H0 vector.
  template <class Precondition>
  void apply(Block<Real> vector, const Precondition& precondition) {
    using namespace lanewise;
    std::array<const Pair*, most_pairs> used{};
    std::array<Real, most_pairs> weights;
    const Block<Real> none;
    int count = 0;
    for (int age = 0; age < n_pairs_; ++age) {
      if (any(aged(age).reciprocal > 0)) used[count++] = &aged(age);
    }
    const auto weigh = [&](int k, Real product) {
      return select(used[k]->reciprocal > 0, used[k]->reciprocal * product, 0);
    };
    Real product = count > 0 ? dot(vector, used[0]->step) : 0;
    for (int k = 0; k < count; ++k) {
      weights[k] = weigh(k, product);
      product = add_multiple(-weights[k], used[k]->change, vector, k + 1 < count ? used[k + 1]->step : none);
    }
    precondition();
    if (count > 0) product = dot(vector, used[count - 1]->change);
    for (int k = count - 1; k >= 0; --k) {
      product = add_multiple(weights[k] - weigh(k, product), used[k]->step, vector,
                             k > 0 ? used[k - 1]->change : none);
    }
  }

 private:
  Pair& aged(int age) { return pairs_[newest_ - age + (age > newest_ ? n_pairs_ : 0)]; }

  std::array<Pair, most_pairs> pairs_;
  int n_pairs_ = 0;
  int newest_ = 0;
};

}  // namespace efakit
