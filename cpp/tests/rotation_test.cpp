#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <string_view>
#include <vector>

#include "linalg/indexing.hpp"
#include "linalg/products.hpp"
#include "rotation/assignment.hpp"
#include "rotation/criterion.hpp"
#include "rotation/descent.hpp"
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

TEST_CASE("each method's gradient is the slope of its value, in both precisions") {
  Random random(1);
  // The longer loadings take several strips, and the last ends in padding.
  for (const Index p : {9, 2111}) {
    const MatrixXd loadings = random_matrix(p, 4, random);
    MatrixXd target = random_matrix(p, 4, random);
    target(2, 1) = not_a_number;
    Rotation rotation{.gamma = 0.4, .kappa = 0.3, .target = to_matrix(target)};
    const Vector no_scale;
    for (const std::string_view name : Choices<RotationMethod>::names) {
      rotation.method = parse<RotationMethod>(name);
      if (rotation.method == RotationMethod::none) continue;
      const Problem problem(loadings, no_scale, rotation, Convention::efakit);
      Objective exact = objective_of(problem);
      auto rough = objective_of<double, float>(problem);
      MatrixXd turn = MatrixXd::Identity(4, 4) + (0.3 * random_matrix(4, 4, random));
      MatrixXd step = 1e-5 * random_matrix(4, 4, random);
      if (problem.oblique() == Oblique::none) step -= step.transpose().eval();
      MatrixXd gradient(4, 4);
      MatrixXd rough_gradient(4, 4);
      const double value = exact.move_to(block_of(turn), false);
      exact.gradient(block_of(gradient));
      CHECK(rough.move_to(block_of(turn), false) == doctest::Approx(value));
      rough.gradient(block_of(rough_gradient));
      CHECK((rough_gradient - gradient).norm() < 1e-5 * std::abs(value));
      const auto value_along = [&](double sign) {
        MatrixXd moved = turn + (sign * multiply(turn, step));
        return exact.move_to(block_of(moved), false);
      };
      const double slope = (value_along(1) - value_along(-1)) / 2;
      CHECK(slope / gradient.cwiseProduct(step).sum() == doctest::Approx(1).epsilon(1e-5));
    }
  }
}

TEST_CASE("a scout depends neither on its lane nor on its neighbours, and nears an optimum") {
  Random random(3);
  const MatrixXd loadings = random_matrix(14, 4, random);
  const MatrixXd start = MatrixXd::Identity(4, 4);
  for (const Oblique oblique : {Oblique::none, Oblique::all}) {
    const auto scout = [&](int index, int delay) {
      ObjectiveOf<Scout, float> objective(loadings, geomin(0.01), oblique);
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
    CHECK(alone.converged());
    CHECK(alone.transformation == scout(Scout::width - 1, 23).transformation);
    Objective objective(loadings, geomin(0.01), oblique);
    Solution finished = alone;
    Descent(objective).minimize(finished, tight_tolerance);
    CHECK(finished.value == doctest::Approx(alone.value).epsilon(1e-4));
  }
}

TEST_CASE("rotate_together finds what rotate does, whatever an item's place and neighbours") {
  Random random(4);
  std::vector<Matrix> loadings;
  std::vector<const Matrix*> forward;
  // Geomin keeps loadings of different magnitudes in different vectors.
  for (int item = 0; item < 19; ++item)
    loadings.push_back(to_matrix(random_matrix(31, 3, random) / (1 + (item % 2))));
  forward.reserve(loadings.size());
  for (const Matrix& each : loadings) forward.push_back(&each);
  std::vector<const Matrix*> backward(forward.rbegin(), forward.rend());
  backward.push_back(nullptr);
  for (const std::string_view name : Choices<RotationMethod>::names) {
    const Rotation rotation{.method = parse<RotationMethod>(name), .kappa = 0.3};
    if (rotation.method == RotationMethod::none || parameter_of(rotation.method) == "target") continue;
    const auto first = rotate_together(forward, rotation, Convention::efakit, 0);
    const auto second = rotate_together(backward, rotation, Convention::efakit, 0);
    CHECK(!second.back());
    for (std::size_t item = 0; item < loadings.size(); ++item) {
      const auto found = map(first[item].value().loadings);
      CHECK(found == map(second[loadings.size() - 1 - item].value().loadings));
      CHECK((found - map(rotate(loadings[item], rotation).loadings)).cwiseAbs().maxCoeff() < 1e-6);
    }
  }
}

TEST_CASE("rotate_together follows a reference as rotate_near does") {
  Random random(5);
  const MatrixXd centre = random_matrix(31, 3, random);
  std::vector<Matrix> loadings;
  for (int item = 0; item < 11; ++item)
    loadings.push_back(to_matrix(centre + (0.05 * random_matrix(31, 3, random))));
  std::vector<const Matrix*> each;
  each.reserve(loadings.size());
  for (const Matrix& item : loadings) each.push_back(&item);
  for (const RotationMethod method :
       {RotationMethod::varimax, RotationMethod::promax, RotationMethod::oblimin, RotationMethod::geomin}) {
    const Rotation rotation{.method = method};
    // In an order and with signs that rotate() would not choose.
    const Matrix reference =
        to_matrix(-map(rotate(to_matrix(centre), rotation).loadings).rowwise().reverse());
    const auto together = rotate_together(each, rotation, Convention::efakit, 0, &reference);
    const auto last = rotate_together(std::span(each).last(1), rotation, Convention::efakit, 0, &reference);
    CHECK(map(last[0].value().loadings) == map(together.back().value().loadings));
    for (std::size_t item = 0; item < loadings.size(); ++item) {
      const Rotated alone = rotate_near(loadings[item], reference, rotation, Convention::efakit, {});
      CHECK((map(together[item].value().loadings) - map(alone.loadings)).cwiseAbs().maxCoeff() < 1e-6);
    }
  }
}

TEST_CASE("quarter_angle agrees with atan2 on both of its routes") {
  for (const double angle : {0.0, 1e-9, 1.9e-4, -2.1e-4, 1.0, -2.0, 3.14159, -3.14159}) {
    const auto quarter = quarter_angle<Item>(5 * std::cos(angle), 5 * std::sin(angle), {}, {});
    CHECK(std::abs(lane(quarter.sine, 0) - std::sin(angle / 4)) < 1e-15);
    CHECK(std::abs(lane(quarter.cosine, 0) - std::cos(angle / 4)) < 1e-15);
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
