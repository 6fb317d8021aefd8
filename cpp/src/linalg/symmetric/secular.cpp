#include "linalg/symmetric/secular.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/symmetric.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

/// The equation as c - near / t + far / (gap - t), with a pole at the origin and one at `gap`.
struct TwoPoles {
  double near;
  double far;
  double gap;

  /// With c set to give `value` at `offset`: the root between the poles, or else the one beyond them.
  [[nodiscard]] double root(double offset, double value, bool between) const {
    const double constant = value + (near / offset) - (far / (gap - offset));
    const double linear = (constant * gap) + near + far;
    const double difference = (constant * gap) - near + far;
    const double radical = std::sqrt((difference * difference) + (4 * near * far));
    const double sum = linear + std::copysign(radical, linear);
    return std::signbit(linear) != between ? 2 * near * gap / sum : sum / (2 * constant);
  }
};

/// Bounds on the size of an offset, which may be of any order of magnitude.
struct Bracket {
  double low;
  double high;

  [[nodiscard]] bool holds(double size) const { return size > low && size < high; }
  /// Bisects the exponent. With no lower bound yet, it steps down by ten bits.
  [[nodiscard]] double middle() const { return low > 0 ? std::sqrt(low) * std::sqrt(high) : high / 1024; }
};

}  // namespace

SecularEquation::SecularEquation(ArrayXd poles, const ArrayXd& z)
    : poles_(std::move(poles)), origins_(z.size()), offsets_(z.size()), fitted_(ArrayXd::Ones(z.size())) {
  const ArrayXd weights = z.square();
  ArrayXd gaps(z.size());
  for (Index i = 0; i < z.size(); ++i) {
    if (i % 256 == 255) checkpoint();
    find_root(i, weights);
    // Loewner's formula, which makes the eigenvectors orthogonal (Gu and Eisenstat 1995).
    gaps = poles_ - poles_[i];
    gaps[i] = -1;
    fitted_ *= distances(i) / gaps;
  }
  fitted_ = (z < 0).select(-fitted_.sqrt(), fitted_.sqrt());
}

/// Rational interpolation by the "middle way" and "fixed weight" rules of Li (1994), inside a bracket.
void SecularEquation::find_root(Index i, const ArrayXd& weights) {
  const Index size = poles_.size();
  const bool between = i + 1 < size;
  const Index split = between ? i + 1 : i;
  double& origin = origins_[i] = poles_[i];
  double& offset = offsets_[i] = between ? (poles_[split] - origin) / 2 : weights.sum();
  if (size == 1) return;

  Index near = i;
  Index far = between ? split : i - 1;
  Bracket bracket{.low = 0, .high = 2 * offset};
  bool fixes_weight = false;
  double previous = infinity;
  // Interpolation takes a few steps as a rule. Should it stall, 100 bisections exhaust a double.
  constexpr int most_interpolations = 30;
  for (int step = 0; step < most_interpolations + 100; ++step) {
    const SecularSum left = secular_sum(poles_.data(), weights.data(), split, origin, offset);
    const SecularSum right = secular_sum(&poles_[split], &weights[split], size - split, origin, offset);
    const double value = 1 + left.value + right.value;
    // The value is no larger than the rounding of its own three terms.
    if (std::abs(value) <= 2 * epsilon * (1 + std::abs(left.value) + std::abs(right.value))) return;
    if (step == 0 && between && value < 0) {
      std::swap(near, far);
      origin = poles_[near];
      offset = -offset;
    }
    ((value > 0) == (offset > 0) ? bracket.high : bracket.low) = std::abs(offset);

    TwoPoles model{.near = weights[near], .far = weights[far], .gap = poles_[far] - origin};
    if (step > 0) {
      // Li's switch: take the other rule when a step leaves over a tenth of the value, with its sign.
      if (value / previous > 0.1) fixes_weight = !fixes_weight;
      previous = value;
      double near_derivative = near < split ? left.derivative : right.derivative;
      double far_derivative = near < split ? right.derivative : left.derivative;
      if (fixes_weight) {
        const double own = weights[near] / offset / offset;
        far_derivative += std::max(near_derivative - own, 0.0);
        near_derivative = own;
      }
      model.near = near_derivative * offset * offset;
      model.far = far_derivative * (model.gap - offset) * (model.gap - offset);
    }
    const double side = std::copysign(1.0, offset);
    const double next = model.root(offset, value, between);
    if (std::min(std::abs(next - offset), bracket.high - bracket.low) <= 2 * epsilon * std::abs(offset))
      return;
    offset = step < most_interpolations && bracket.holds(side * next) ? next : side * bracket.middle();
  }
}

void SecularEquation::eigenvector(Index i, ArrayXd& vector) const {
  vector = fitted_ / distances(i);
  vector *= 1 / vector.matrix().norm();
}

}  // namespace efakit
