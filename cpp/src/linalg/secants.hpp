#pragma once

#include <algorithm>

#include "linalg/dense.hpp"

namespace efakit {

/// The last steps and gradient changes of a minimiser, from which L-BFGS learns the curvature that
/// its preconditioner lacks (Nocedal and Wright 2006, section 7.2).
class Secants {
 public:
  void reset(Index size, Index memory) {
    steps_.resize(size, memory);
    changes_.resize(size, memory);
    reciprocals_.resize(memory);
    weights_.resize(memory);
    forget();
  }
  void forget() { count_ = 0; }
  [[nodiscard]] bool empty() const { return count_ == 0; }

  /// Keeps the pair, whose inner product `curvature` must be positive.
  template <class Step, class Change>
  void add(const Step& step, const Change& gradient_change, double curvature) {
    newest_ = count_ == 0 || newest_ + 1 == steps_.cols() ? 0 : newest_ + 1;
    count_ = std::min(count_ + 1, steps_.cols());
    steps_.col(newest_) = step;
    changes_.col(newest_) = gradient_change;
    reciprocals_[newest_] = 1 / curvature;
  }

  /// Makes the newest step conjugate to the one before, as an exact line search would have, if the two
  /// agree with one quadratic (Vlcek and Luksan 2013). It pays where convergence is slow.
  void conjugate_newest() {
    if (count_ < 2) return;
    const Index k = slot(1);
    const double forward = steps_.col(newest_).dot(changes_.col(k));
    const double backward = changes_.col(newest_).dot(steps_.col(k));
    const double curvature = (1 / reciprocals_[newest_]) - (forward * backward * reciprocals_[k]);
    const double asymmetry = (forward - backward) * (forward - backward) * reciprocals_[k];
    if (asymmetry > 1e-2 * curvature || curvature * reciprocals_[newest_] < 1e-2) return;
    steps_.col(newest_) -= (forward * reciprocals_[k]) * steps_.col(k);
    changes_.col(newest_) -= (backward * reciprocals_[k]) * changes_.col(k);
    reciprocals_[newest_] = 1 / curvature;
  }

  /// Replaces `vector` with H vector. `precondition()` must replace it with H0 vector.
  template <class Flat, class Precondition>
  void apply(Flat vector, const Precondition& precondition) {
    for (Index age = 0; age < count_; ++age) {
      const Index k = slot(age);
      weights_[k] = reciprocals_[k] * steps_.col(k).dot(vector);
      vector -= weights_[k] * changes_.col(k);
    }
    precondition();
    for (Index age = count_ - 1; age >= 0; --age) {
      const Index k = slot(age);
      vector += (weights_[k] - (reciprocals_[k] * changes_.col(k).dot(vector))) * steps_.col(k);
    }
  }

 private:
  [[nodiscard]] Index slot(Index age) const { return newest_ - age + (age > newest_ ? steps_.cols() : 0); }

  MatrixXd steps_;
  MatrixXd changes_;
  VectorXd reciprocals_;
  VectorXd weights_;
  Index newest_ = 0;
  Index count_ = 0;
};

}  // namespace efakit
