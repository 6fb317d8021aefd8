// A criterion is one small file that defines one of these factories. The table in traits.cpp names them.
#pragma once

#include <memory>

#include "linalg/dense.hpp"

namespace efakit::rotation {

/// Both p x m, sized by the caller.
struct Derivatives {
  MatrixXd gradient;
  /// Roughly the second derivative by each loading. It only preconditions: it cannot move the optimum.
  MatrixXd curvature;
};

/// A measure of the complexity of loadings, to be minimised.
class Criterion {
 public:
  Criterion() = default;
  Criterion(const Criterion&) = delete;
  Criterion& operator=(const Criterion&) = delete;
  virtual ~Criterion() = default;

  /// Returns the value. Allocates nothing after the first call.
  virtual double evaluate(const MatrixXd& loadings, Derivatives& derivatives) = 0;
};

[[nodiscard]] std::unique_ptr<Criterion> crawford_ferguson(double kappa);
[[nodiscard]] std::unique_ptr<Criterion> oblimin(double gamma);
[[nodiscard]] std::unique_ptr<Criterion> geomin(double delta);
[[nodiscard]] std::unique_ptr<Criterion> bifactor();
/// NaN leaves a loading free.
[[nodiscard]] std::unique_ptr<Criterion> distance_to(const MatrixXd& target);

}  // namespace efakit::rotation
