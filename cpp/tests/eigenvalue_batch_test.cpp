#include "linalg/eigenvalue_batch.hpp"

#include <doctest/doctest.h>

#include <vector>

#include "linalg/decompositions.hpp"
#include "linalg/products.hpp"
#include "runtime/draws.hpp"

namespace efakit {
namespace {

MatrixXd normal_matrix(Random& random, Index rows, Index cols) {
  MatrixXd matrix(rows, cols);
  draw_normals(random, {matrix.data(), matrix.data() + matrix.size()});
  return matrix;
}

std::vector<MatrixXd> awkward_matrices(Index p) {
  Random random(p);
  const MatrixXd thin = normal_matrix(random, p, 2);
  MatrixXd blocks = normal_matrix(random, p, p);
  blocks.bottomLeftCorner(p - (p / 2), p / 2).setZero();
  MatrixXd path = MatrixXd::Zero(p, p);
  if (p > 1) path.diagonal(-1).setOnes();
  MatrixXd wilkinson = path;
  wilkinson.diagonal() = (ArrayXd::LinSpaced(p, -1, 1) * static_cast<double>(p - 1) / 2).abs();
  const MatrixXd identity = MatrixXd::Identity(p, p);
  return {normal_matrix(random, p, p),
          identity,
          MatrixXd::Zero(p, p),
          MatrixXd::Ones(p, p),
          outer(thin, thin),
          blocks,
          path,
          wilkinson,
          identity + (1e-9 * normal_matrix(random, p, p)),
          MatrixXd::Constant(p, p, 0.3) + (0.7 * identity),
          normal_matrix(random, p, p).array().round().matrix()};
}

TEST_CASE("a batch has the eigenvalues of its matrices, full or not, and can be used again") {
  for (const Index p : {1, 2, 3, 4, 7, 21, 50}) {
    const std::vector<MatrixXd> matrices = awkward_matrices(p);
    EigenvalueBatch batch(p);
    for (Index first = 0; first < std::ssize(matrices); ++first) {
      const Index count = std::min(EigenvalueBatch::capacity(p), std::ssize(matrices) - first);
      for (Index i = 0; i < count; ++i) batch.add(matrices[first + i]);
      const MatrixXd values = batch.solve();
      REQUIRE(values.cols() == count);
      for (Index i = 0; i < count; ++i) {
        CAPTURE(p);
        CAPTURE(first + i);
        CHECK(values.col(i).allFinite());
        CHECK((values.col(i) - eigenvalues_of(matrices[first + i])).lpNorm<Eigen::Infinity>() < 1e-12);
      }
    }
  }
}

}  // namespace
}  // namespace efakit
