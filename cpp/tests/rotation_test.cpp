#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <numeric>
#include <string_view>
#include <vector>

#include "linalg/indexing.hpp"
#include "rotation/assignment.hpp"
#include "rotation/criterion.hpp"
#include "rotation/plane.hpp"
#include "rotation/problem.hpp"
#include "rotation/rotate.hpp"
#include "runtime/random.hpp"

namespace efakit::rotation {
namespace {

MatrixXd random_matrix(Index rows, Index cols, Random& random) {
  MatrixXd values(rows, cols);
  for (double& value : values.reshaped()) value = (2 * random.uniform()) - 1;
  return values;
}

TEST_CASE("each criterion's gradient is the slope of its value") {
  Random random(1);
  const MatrixXd loadings = random_matrix(9, 4, random);
  const MatrixXd step = 1e-6 * random_matrix(9, 4, random);
  MatrixXd target = random_matrix(9, 4, random);
  target(2, 1) = not_a_number;
  Derivatives derivatives{.gradient = loadings, .curvature = loadings};
  Rotation rotation{.gamma = 0.4, .kappa = 0.3, .target = to_matrix(target)};
  const Vector no_scale;
  std::vector<std::unique_ptr<Criterion>> criteria;
  criteria.push_back(geomin(1e-90));
  for (const std::string_view name : Choices<RotationMethod>::names) {
    rotation.method = parse<RotationMethod>(name);
    if (rotation.method == RotationMethod::none) continue;
    criteria.push_back(
        traits_of(rotation.method).criterion(Problem(loadings, no_scale, rotation, Convention::efakit)));
  }
  for (const auto& criterion : criteria) {
    const double above = criterion->evaluate(loadings + step, derivatives);
    const double below = criterion->evaluate(loadings - step, derivatives);
    criterion->evaluate(loadings, derivatives);
    CHECK((above - below) / 2 / derivatives.gradient.cwiseProduct(step).sum() ==
          doctest::Approx(1).epsilon(1e-6));
  }
}

TEST_CASE("quarter_angle agrees with atan2 on both of its routes") {
  for (const double angle : {0.0, 1e-9, 3.9e-3, -4.1e-3, 1.0, -2.0, 3.14159, -3.14159}) {
    const Angle quarter = quarter_angle(5 * std::cos(angle), 5 * std::sin(angle));
    CHECK(std::abs(quarter.sine - std::sin(angle / 4)) < 1e-15);
    CHECK(std::abs(quarter.cosine - std::cos(angle / 4)) < 1e-15);
  }
}

TEST_CASE("best_assignment is the best of all permutations") {
  Random random(2);
  for (int trial = 0; trial < 200; ++trial) {
    const MatrixXd gains = random_matrix(5, 5, random);
    const auto total = [&](const std::vector<Index>& columns) {
      double sum = 0;
      for (Index row = 0; const Index column : columns) sum += gains(row++, column);
      return sum;
    };
    std::vector<Index> columns(5);
    std::iota(columns.begin(), columns.end(), 0);
    double best = total(columns);
    while (std::ranges::next_permutation(columns).found) best = std::max(best, total(columns));
    CHECK(total(best_assignment(gains)) == best);
  }
}

TEST_CASE("rotate_near takes the order and signs of its reference") {
  Random random(3);
  const Matrix loadings = to_matrix(random_matrix(15, 4, random));
  for (const auto method : {RotationMethod::none, RotationMethod::varimax, RotationMethod::geomin}) {
    Rotation rotation;
    rotation.method = method;
    const Matrix best = rotate(loadings, rotation).loadings;
    const Matrix reference = to_matrix(-map(best)(AllIndices(), std::array{2, 0, 3, 1}));
    const Rotated near = rotate_near(loadings, reference, rotation, Convention::efakit, {});
    CHECK((map(near.loadings) - map(reference)).cwiseAbs().maxCoeff() < 1e-7);
  }
}

}  // namespace
}  // namespace efakit::rotation
