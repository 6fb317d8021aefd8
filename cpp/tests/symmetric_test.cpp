#include <doctest/doctest.h>

#include <cmath>
#include <numbers>
#include <stdexcept>
#include <thread>

#include "efakit/execution.hpp"
#include "linalg/products.hpp"
#include "linalg/symmetric/blocked.hpp"
#include "runtime/random.hpp"

using namespace efakit;

namespace {

MatrixXd noise(Index rows, Index cols) {
  Random random(7);
  MatrixXd values(rows, cols);
  for (double& value : values.reshaped()) value = random.uniform() - 0.5;
  return values;
}

MatrixXd definite(Index size) {
  const MatrixXd rows = noise(3 * size, size);
  return cross(rows, rows) / static_cast<double>(size);
}

template <class Formula>
VectorXd sequence(Index size, const Formula& formula) {
  VectorXd values(size);
  for (Index i = 0; i < size; ++i) values[i] = formula(static_cast<double>(i));
  return values;
}

MatrixXd with_spectrum(const VectorXd& values) {
  const MatrixXd vectors = eigenpairs(definite(values.size())).vectors;
  const MatrixXd scaled = vectors * values.asDiagonal();
  return outer(scaled, vectors);
}

MatrixXd tridiagonal(const VectorXd& diagonal, const VectorXd& couplings) {
  MatrixXd matrix = diagonal.asDiagonal();
  matrix.diagonal(-1) = couplings.head(diagonal.size() - 1);
  return matrix;
}

double largest(const MatrixXd& matrix) { return matrix.cwiseAbs().maxCoeff<Eigen::PropagateNaN>(); }

/// Residuals, orthogonality and order, and the agreement of the three ways to ask.
void check_decomposition(MatrixXd matrix) {
  const Index size = matrix.rows();
  matrix.triangularView<Eigen::StrictlyUpper>().setConstant(not_a_number);
  const auto [values, vectors] = blocked_eigenpairs(matrix, size);
  const double rounding = 8 * epsilon * std::sqrt(static_cast<double>(size));
  const double error = rounding * largest(values);
  CHECK(largest(blocked_eigenvalues(matrix) - values) <= error);
  const Index count = (size / 3) + 1;
  const Eigenpairs top = blocked_eigenpairs(matrix, count);
  CHECK(top.values == values.head(count));
  CHECK(largest(top.vectors - vectors.leftCols(count)) <= rounding);
  mirror_lower(matrix);
  CHECK(largest(multiply(matrix, vectors) - (vectors * values.asDiagonal())) <= error);
  CHECK(largest(cross(vectors, vectors) - MatrixXd::Identity(size, size)) <= rounding);
  CHECK((values.head(size - 1).array() >= values.tail(size - 1).array()).all());
}

}  // namespace

TEST_CASE("the blocked eigensolver decomposes hard spectra") {
  for (const Index size : {2, 13, 17, 49, 64, 147}) {
    CAPTURE(size);
    const VectorXd ones = VectorXd::Ones(size);
    const VectorXd random = noise(size, 1);
    check_decomposition(noise(size, size));
    check_decomposition(1e300 * noise(size, size));
    check_decomposition(1e-290 * noise(size, size));
    check_decomposition(MatrixXd::Zero(size, size));
    check_decomposition(random.asDiagonal());
    check_decomposition(outer(random, random));
    check_decomposition(outer(ones, ones));
    check_decomposition(outer(ones, ones) + MatrixXd::Identity(size, size));
    check_decomposition(with_spectrum(sequence(size, [](double i) { return std::fmod(i, 3) - 1; })));
    check_decomposition(with_spectrum(sequence(size, [](double i) { return 1 + (1e-14 * i); })));
    check_decomposition(with_spectrum(sequence(size, [](double i) { return std::pow(0.6, i); })));
    check_decomposition(tridiagonal(0 * ones, ones));
    // Wilkinson's matrices of order 21, glued by weak couplings.
    check_decomposition(
        tridiagonal(sequence(size, [](double i) { return std::abs(std::fmod(i, 21) - 10); }),
                    sequence(size, [](double i) { return std::fmod(i, 21) < 20 ? 1 : 1e-8; })));
  }
}

TEST_CASE("the second-difference matrix has its known eigenvalues") {
  constexpr Index size = 300;
  const MatrixXd matrix = tridiagonal(VectorXd::Constant(size, 2), -VectorXd::Ones(size));
  const VectorXd known =
      sequence(size, [](double i) { return 2 + (2 * std::cos((i + 1) * std::numbers::pi / (size + 1))); });
  CHECK(largest(eigenvalues_of(matrix) - known) < 2e-14);
  CHECK(largest(eigenpairs(matrix).values - known) < 2e-14);
}

TEST_CASE("a graded matrix keeps its small eigenvalues") {
  constexpr Index size = 200;
  const VectorXd units = sequence(size, [](double i) { return std::pow(1e-10, i / size); });
  const MatrixXd matrix = units.asDiagonal() * definite(size) * units.asDiagonal();
  check_decomposition(matrix);
  // det(D A D) = det(D)^2 det(A), and V'M V has the eigenvalues on its diagonal.
  const double log_determinant =
      (2 * units.array().log().sum()) + eigenvalues_of(definite(size)).array().log().sum();
  const auto [values, vectors] = eigenpairs(matrix);
  CHECK(std::abs(values.array().log().sum() - log_determinant) < 1e-9);
  CHECK(std::abs(eigenvalues_of(matrix).array().log().sum() - log_determinant) < 1e-9);
  const MatrixXd whitening = vectors * values.cwiseSqrt().cwiseInverse().asDiagonal();
  CHECK(largest(cross(whitening, multiply(matrix, whitening)) - MatrixXd::Identity(size, size)) < 1e-6);
}

TEST_CASE("a matrix that is not finite has no eigenvalues") {
  for (const double bad : {not_a_number, infinity}) {
    MatrixXd matrix = definite(60);
    matrix(40, 3) = bad;
    CHECK(eigenpairs(matrix).values.array().isNaN().all());
    CHECK(eigenvalues_of(matrix).array().isNaN().all());
  }
}

TEST_CASE("the blocked eigensolver gives the same bits on any number of threads") {
  const MatrixXd matrix = noise(700, 700);
  const auto on_threads = [&](int n_threads) {
    const ExecutionScope scope({.n_threads = n_threads, .on_progress = {}});
    return eigenpairs(matrix);
  };
  const Eigenpairs alone = on_threads(1);
  const Eigenpairs shared = on_threads(3);
  CHECK(alone.values == shared.values);
  CHECK(alone.vectors == shared.vectors);
  CHECK(largest(cross(alone.vectors, alone.vectors) - MatrixXd::Identity(700, 700)) < 2e-14);
}

TEST_CASE("the blocked eigensolver can be cancelled") {
  const MatrixXd matrix = noise(200, 200);
  const ExecutionScope scope(
      {.n_threads = 1, .on_progress = [](Index, Index) { throw std::runtime_error("cancelled"); }});
  std::this_thread::sleep_for(std::chrono::milliseconds(60));  // until a report is due
  CHECK_THROWS_WITH((void)eigenvalues_of(matrix), "cancelled");
}
