// A criterion is one small file that defines one of these factories. The table in traits.cpp names them.
#pragma once

#include <memory>
#include <utility>

#include "kernels/blocks.hpp"
#include "linalg/dense.hpp"

namespace efakit::rotation {

/// One start in each lane. Single precision is enough to come near an optimum.
using Scout = Lanes<float>;

/// Both p x m.
template <class Real>
struct Derivatives {
  Block<Real> gradient;
  /// Roughly the second derivative by each loading. It only preconditions: it cannot move the optimum.
  Block<Real> curvature;
};

/// A measure of the complexity of loadings, to be minimised.
class Criterion {
 public:
  Criterion() = default;
  Criterion(const Criterion&) = delete;
  Criterion& operator=(const Criterion&) = delete;
  virtual ~Criterion() = default;

  /// Returns the value.
  [[nodiscard]] virtual double evaluate(Block<double> loadings, Derivatives<double> out) const = 0;
  [[nodiscard]] virtual Scout evaluate(Block<Scout> loadings, Derivatives<Scout> out) const = 0;
};

/// The criterion of a formula that is written once, for any Real.
template <class Formula>
std::unique_ptr<Criterion> criterion_of(Formula formula) {
  struct Both final : Criterion {
    explicit Both(Formula given) : formula(std::move(given)) {}
    [[nodiscard]] double evaluate(Block<double> loadings, Derivatives<double> out) const override {
      return formula(loadings, out);
    }
    [[nodiscard]] Scout evaluate(Block<Scout> loadings, Derivatives<Scout> out) const override {
      return formula(loadings, out);
    }
    Formula formula;
  };
  return std::make_unique<Both>(std::move(formula));
}

[[nodiscard]] std::unique_ptr<Criterion> crawford_ferguson(double kappa);
[[nodiscard]] std::unique_ptr<Criterion> oblimin(double gamma);
[[nodiscard]] std::unique_ptr<Criterion> geomin(double delta);
[[nodiscard]] std::unique_ptr<Criterion> bifactor();
[[nodiscard]] std::unique_ptr<Criterion> of_group_factors(std::unique_ptr<Criterion> criterion);
/// NaN leaves a loading free.
[[nodiscard]] std::unique_ptr<Criterion> distance_to(const MatrixXd& target);

}  // namespace efakit::rotation
