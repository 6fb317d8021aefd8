#include <doctest/doctest.h>

#include <cmath>

#include "linalg/anderson.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/top_eigenpairs.hpp"
#include "runtime/random.hpp"

using namespace efakit;

namespace {

MatrixXd noise(Index rows, Index cols, std::uint64_t seed) {
  Random random(seed);
  MatrixXd values(rows, cols);
  for (double& value : values.reshaped()) value = random.uniform() - 0.5;
  return values;
}

MatrixXd by_definition(const MatrixXd& a, const MatrixXd& b) {
  MatrixXd out = MatrixXd::Zero(a.rows(), b.cols());
  for (Index j = 0; j < b.cols(); ++j) {
    for (Index k = 0; k < a.cols(); ++k) out.col(j) += a.col(k) * b(k, j);
  }
  return out;
}

double distance(const MatrixXd& a, const MatrixXd& b) {
  return (a - b).cwiseAbs().maxCoeff<Eigen::PropagateNaN>();
}
MatrixXd lower(const MatrixXd& a) { return a.triangularView<Eigen::Lower>(); }

MatrixXd with_spectrum(const VectorXd& values) {
  const MatrixXd vectors = eigenpairs(noise(values.size(), values.size(), 5)).vectors;
  const MatrixXd scaled = vectors * values.asDiagonal();
  return outer(scaled, vectors);
}

void check_products(Index rows, Index depth, Index cols) {
  const MatrixXd a = noise(rows, depth, 1);
  const MatrixXd b = noise(depth, cols, 2);
  const MatrixXd a_transposed = a.transpose();
  const MatrixXd b_transposed = b.transpose();
  const MatrixXd expected = by_definition(a, b);
  CHECK(distance(multiply(a, b), expected) < 1e-12);
  MatrixXd sum = expected;
  cross(a_transposed, b, sum, Into::add);
  CHECK(distance(sum, 2 * expected) < 1e-12);
  outer(a, b_transposed, sum, Into::subtract);
  CHECK(distance(sum, expected) < 1e-12);

  const MatrixXd gram = by_definition(a, a_transposed);
  MatrixXd half(rows, rows);
  cross_lower(a_transposed, half);
  mirror_lower(half);
  CHECK(distance(half, gram) < 1e-12);
  outer_lower(a, half, Into::add);
  CHECK(distance(lower(half), 2 * lower(gram)) < 1e-12);
}

void check_top(const VectorXd& spectrum, Index count, const BlockOptions& options = {}) {
  const MatrixXd matrix = with_spectrum(spectrum);
  const TopEigenpairs top = block_eigenpairs(DenseOperator(matrix), count, options);
  CHECK(top.converged);
  CHECK(distance(top.values, spectrum.head(count)) < 1e-9);
  CHECK(distance(multiply(matrix, top.vectors), top.vectors * top.values.asDiagonal()) < 1e-9);
  CHECK(distance(cross(top.vectors, top.vectors), MatrixXd::Identity(count, count)) < 1e-12);
}

}  // namespace

TEST_CASE("products agree with their definition at every ragged edge") {
  for (Index rows = 1; rows <= 41; ++rows) {
    for (const Index depth : {1, 3, 4, 5, 8, 14}) check_products(rows, depth, 1 + (rows * depth % 17));
  }
  check_products(387, 515, 291);
  check_products(100, 70, 33);
}

TEST_CASE("a large matrix times a thin one agrees with the definition") {
  const MatrixXd a = noise(2051, 101, 1);
  const MatrixXd b = noise(2051, 11, 2);
  const MatrixXd expected = by_definition(a.transpose(), b);
  MatrixXd sum = cross(a, b);
  CHECK(distance(sum, expected) < 1e-12);
  cross(a, b, sum, Into::add);
  CHECK(distance(sum, 2 * expected) < 1e-12);
  cross(a, b, sum, Into::subtract);
  CHECK(distance(sum, expected) < 1e-12);
}

TEST_CASE("Cholesky factors and inverses reproduce the matrix") {
  for (const Index order : {1, 2, 3, 5, 9, 12, 13, 27, 48, 49, 131}) {
    const VectorXd spectrum = VectorXd::LinSpaced(order, 9, 0.5);
    const MatrixXd matrix = with_spectrum(spectrum);
    MatrixXd factor = lower(matrix);
    REQUIRE(cholesky(factor));
    CHECK(distance(outer(factor, factor), matrix) < 1e-12);
    MatrixXd inverted = lower(matrix);
    CHECK(invert_definite(inverted) == doctest::Approx(spectrum.array().log().sum()).epsilon(1e-12));
    CHECK(distance(multiply(inverted, matrix), MatrixXd::Identity(order, order)) < 1e-12);
    MatrixXd indefinite = matrix - 0.6 * MatrixXd::Identity(order, order);
    CHECK(std::isnan(invert_definite(indefinite)));
  }
}

TEST_CASE("the block solver finds the top pairs") {
  VectorXd spectrum = VectorXd::LinSpaced(150, 2, -3);
  SUBCASE("with a small gap") { check_top(spectrum, 4); }
  SUBCASE("in a cluster") {
    spectrum.head(6) = VectorXd::LinSpaced(6, 5 + 1e-7, 5);
    check_top(spectrum, 5);
  }
  SUBCASE("when an eigenvalue repeats past the block") {
    spectrum.head(9).setConstant(4);
    check_top(spectrum, 3);
  }
  SUBCASE("beyond the rank") {
    spectrum.tail(148).setZero();
    check_top(spectrum, 5);
  }
  SUBCASE("of a matrix smaller than its basis") { check_top(spectrum.head(7), 3); }
  SUBCASE("from exact eigenvectors that are the wrong ones") {
    spectrum.head(2) << 9, 8;
    BlockOptions options;
    options.start = eigenpairs(with_spectrum(spectrum)).vectors.middleCols(1, 2);
    check_top(spectrum, 2, options);
  }
}

TEST_CASE("Anderson acceleration solves a slow linear iteration in a few steps") {
  const VectorXd rates = VectorXd::LinSpaced(3, 0.9, 0.99);
  Anderson anderson(3, 4);
  VectorXd point = VectorXd::Zero(3);
  for (int step = 0; step < 12; ++step) anderson.advance(point, (rates.array() * point.array() + 1).matrix());
  CHECK(distance(point, (1 - rates.array()).inverse().matrix()) < 1e-6);
}
