// All that sets one rotation method apart from another.
#pragma once

#include <memory>
#include <string_view>

#include "efakit/rotation.hpp"
#include "rotation/search.hpp"
#include "runtime/table.hpp"

namespace efakit::rotation {

class Criterion;
class Problem;

/// Which factors may correlate.
enum class Oblique : unsigned char { none, all, all_but_first };

struct Traits {
  RotationMethod method;
  /// The criterion of problem.loadings().
  Required<std::unique_ptr<Criterion> (*)(const Problem& problem)> criterion;
  /// Loadings c times as large have c^degree times the criterion, if its parameter is scaled along.
  int degree = 4;
  bool is_oblique = false;
  /// The member of Rotation that the method reads, if any.
  std::string_view parameter;
  /// The starts where the first optimum shows a clear simple structure, and where it does not. They were set
  /// by simulation, so that further starts improve on well under 1% of hard cases.
  Effort if_clear;
  Effort if_unclear{.least = 10, .per_optimum = 20, .most = 100};
  /// The first factor is a general one: it starts as the first unrotated factor, and stays first.
  bool has_general_factor = false;

  /// For the orthomax family, which is solved by plane rotations and normalised by default: the weight gamma
  /// for p x m loadings.
  double (*orthomax_weight)(double p, double m) = nullptr;
  /// An orthomax method that is known by the value of the equivalent Crawford-Ferguson criterion.
  bool reports_crawford_ferguson = false;
  /// Makes the final rotation matrix out of the criterion's orthogonal optimum, as promax does.
  MatrixXd (*second_stage)(const Problem& problem, const MatrixXd& orthogonal) = nullptr;

  [[nodiscard]] bool has_target() const { return parameter == "target"; }
  [[nodiscard]] bool is_orthomax() const { return orthomax_weight != nullptr; }
  /// A bifactor starts unrotated, as the first unrotated factor is the natural guess at a general one.
  [[nodiscard]] bool starts_from_varimax() const {
    return !is_orthomax() && !has_target() && !has_general_factor;
  }
};

[[nodiscard]] const Traits& traits_of(RotationMethod method);

}  // namespace efakit::rotation
