// A criterion is one small file that defines one of these factories. The table in traits.cpp names them.
#pragma once

#include <memory>
#include <utility>

#include "rotation/layout.hpp"

namespace efakit::rotation {

/// Some rows of the loadings, laid out as in layout.hpp, and what a criterion reads and writes beside them.
template <class T>
struct Strip {
  Block<Lanes<T>> loadings;
  /// Set if the criterion needs them: the same rows of its target, and 1 x m sums over all rows.
  Block<Lanes<T>> target;
  Block<Lanes<T>> column_squares;

  Block<Lanes<T>> gradient;
  /// Roughly the second derivative by each loading. It only preconditions: it cannot move the optimum.
  Block<Lanes<T>> curvature;
};

struct Needs {
  bool column_squares = false;
  /// p x m, or empty. Rows that only pad are NaN.
  MatrixXd target;
  /// What a row of zeros adds to the value, which must not count where it only pads.
  double value_of_zeros = 0;
};

/// A measure of the complexity of loadings, to be minimised. It is a sum over the rows.
class Criterion {
 public:
  explicit Criterion(Needs needs) : needs_(std::move(needs)) {}
  Criterion(const Criterion&) = delete;
  Criterion& operator=(const Criterion&) = delete;
  virtual ~Criterion() = default;

  [[nodiscard]] const Needs& needs() const { return needs_; }
  /// Sets the derivatives, and returns the value of the rows in each lane.
  [[nodiscard]] virtual Lanes<double> evaluate(const Strip<double>& strip) const = 0;
  [[nodiscard]] virtual Lanes<float> evaluate(const Strip<float>& strip) const = 0;

 private:
  Needs needs_;
};

/// The criterion of a formula that is written once, for both precisions.
template <class Formula>
std::unique_ptr<Criterion> criterion_of(Formula formula, Needs needs) {
  struct Both final : Criterion {
    Both(Formula given, Needs needed) : Criterion(std::move(needed)), formula(std::move(given)) {}
    [[nodiscard]] Lanes<double> evaluate(const Strip<double>& strip) const override { return formula(strip); }
    [[nodiscard]] Lanes<float> evaluate(const Strip<float>& strip) const override { return formula(strip); }
    Formula formula;
  };
  return std::make_unique<Both>(std::move(formula), std::move(needs));
}

[[nodiscard]] std::unique_ptr<Criterion> orthomax(double kappa);
[[nodiscard]] std::unique_ptr<Criterion> crawford_ferguson(double kappa);
[[nodiscard]] std::unique_ptr<Criterion> oblimin(double gamma, Index n_variables);
[[nodiscard]] std::unique_ptr<Criterion> geomin(double delta);
[[nodiscard]] std::unique_ptr<Criterion> bifactor();
/// Of a criterion that needs no target and no column's sum.
[[nodiscard]] std::unique_ptr<Criterion> of_group_factors(std::unique_ptr<Criterion> criterion);
/// NaN leaves a loading free.
[[nodiscard]] std::unique_ptr<Criterion> distance_to(MatrixXd target);

}  // namespace efakit::rotation
