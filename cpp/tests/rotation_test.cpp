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
#include "rotation/descent.hpp"
#include "rotation/orthomax_surface.hpp"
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
  MatrixXd gradient = loadings;
  MatrixXd curvature = loadings;
  const Derivatives<double> derivatives{.gradient = block_of(gradient), .curvature = block_of(curvature)};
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
    const double above = criterion->evaluate(block_of((loadings + step).eval()), derivatives);
    const double below = criterion->evaluate(block_of((loadings - step).eval()), derivatives);
    CHECK(criterion->evaluate(block_of(loadings), derivatives) == doctest::Approx((above + below) / 2));
    CHECK((above - below) / 2 / gradient.cwiseProduct(step).sum() == doctest::Approx(1).epsilon(1e-6));
  }
}

TEST_CASE("the orthomax surface has the derivatives of its value, in both precisions") {
  Random random(2);
  // Light tails in one column and heavy ones in the other keep the curvature off its floor.
  MatrixXd loadings = random_matrix(531, 4, random);
  loadings.col(1) = loadings.col(1).array().cube().cube();
  OrthomaxSurface<double> exact(loadings, 0.002);
  OrthomaxSurface<float> rough(loadings, 0.002);
  const auto value_at = [](Surface<double>& surface, double angle) {
    MatrixXd turn = MatrixXd::Identity(4, 4);
    turn.topLeftCorner(2, 2) << std::cos(angle), std::sin(angle), -std::sin(angle), std::cos(angle);
    return surface.move_to(block_of(turn));
  };
  const double step = 1e-4;
  const double above = value_at(exact, 0.1 + step);
  const double below = value_at(exact, 0.1 - step);
  const double value = value_at(exact, 0.1);
  MatrixXd gradient(4, 4);
  MatrixXd own(4, 4);
  MatrixXd mirrored(4, 4);
  for (Surface<double>* surface : std::initializer_list<Surface<double>*>{&exact, &rough}) {
    CHECK(value_at(*surface, 0.1) == doctest::Approx(value));
    surface->gradient(block_of(gradient));
    surface->curvature({block_of(own), block_of(mirrored)});
    CHECK(2 * gradient(0, 1) == doctest::Approx((above - below) / 2 / step).epsilon(1e-4));
    CHECK(2 * own(0, 1) ==
          doctest::Approx(std::abs(above + below - (2 * value)) / step / step).epsilon(1e-4));
  }
}

TEST_CASE("a scout depends neither on its lane nor on its neighbours, and nears an optimum") {
  Random random(3);
  const MatrixXd loadings = random_matrix(14, 4, random);
  const MatrixXd start = MatrixXd::Identity(4, 4);
  for (const Oblique oblique : {Oblique::none, Oblique::all}) {
    const auto scout = [&](int index, int delay) {
      ObjectiveOf<Scout> objective(loadings, geomin(0.01), oblique);
      Stepper<Scout> stepper(objective);
      for (int tick = 0; tick < delay; ++tick) {
        stepper.begin(tick % Scout::width, random_matrix(4, 4, random));
        stepper.advance(loose_tolerance);
      }
      stepper.begin(index, start);
      while (any(stepper.is_running())) stepper.advance(loose_tolerance);
      Solution solution{.transformation = start};
      stepper.read(index, solution);
      return solution;
    };
    const Solution alone = scout(0, 0);
    CHECK(alone.converged);
    CHECK(alone.transformation == scout(Scout::width - 1, 23).transformation);
    Objective objective(loadings, geomin(0.01), oblique);
    Solution finished = alone;
    Descent(objective).minimize(finished, tight_tolerance);
    CHECK(finished.value == doctest::Approx(alone.value).epsilon(1e-4));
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
