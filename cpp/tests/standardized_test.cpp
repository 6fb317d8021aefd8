#include "correlation/pearson/standardized.hpp"

#include <doctest/doctest.h>

#include <utility>
#include <vector>

#include "linalg/products.hpp"
#include "runtime/random.hpp"

namespace efakit {
namespace {

MatrixXd uniform(Index rows, Index cols, std::uint64_t seed) {
  Random random(seed);
  MatrixXd values(rows, cols);
  for (double& value : values.reshaped()) value = random.uniform();
  return values;
}

// Z as its definition gives it, where `weights` are 0 for the rows that are left out.
MatrixXd explicit_z(const Sample& sample) {
  const DataView data = *sample.data();
  const Vector weights = sample.row_weights();
  MatrixXd z(data.rows(), data.cols());
  for (Index j = 0; j < z.cols(); ++j) {
    for (Index i = 0; i < z.rows(); ++i) {
      const double score = (data(i, j) - map(sample.mean())[j]) / map(sample.std_dev())[j];
      z(i, j) = std::isnan(score) ? 0 : score * std::sqrt(map(weights)[i] / (*sample.n_obs() - 1));
    }
  }
  return z;
}

double distance(const MatrixXd& got, const MatrixXd& expected) {
  return (got - expected).cwiseAbs().maxCoeff<Eigen::PropagateNaN>() / expected.cwiseAbs().maxCoeff();
}

void check_products(const Sample& sample) {
  REQUIRE(sample.is_deferred());
  const MatrixXd z = explicit_z(sample);
  CHECK(distance(z.colwise().squaredNorm(), MatrixXd::Ones(1, z.cols())) < 1e-11);
  const MatrixXd block = uniform(z.cols(), 7, 2);
  MatrixXd image(z.cols(), 7);
  data_operator(sample)->apply(block, image);
  CHECK(distance(image, cross(z, multiply(z, block))) < 1e-11);
  const MatrixXd scores = uniform(z.rows(), 5, 3);
  CHECK(distance(cross_with_data(sample, scores), cross(z, scores)) < 1e-11);
  const VectorXd scale = uniform(z.cols(), 1, 4);
  const MatrixXd scaled = z.array().rowwise() * scale.array().transpose();
  CHECK(distance(row_gram(sample, scale), outer(scaled, scaled)) < 1e-11);
}

TEST_CASE("products with the standardised data match their definitions") {
  for (const auto& [n, p] : std::vector<std::pair<Index, Index>>{{11, 30}, {53, 6001}, {615, 603}}) {
    for (const Missing missing : {Missing::raise, Missing::listwise, Missing::mean}) {
      MatrixXd data = uniform(n, p, 1).array() + (n == 11 ? 1e3 : 0.0);
      SampleOptions options;
      options.missing = missing;
      if (missing != Missing::raise) data(2, 5) = data(7, p - 1) = not_a_number;
      if (missing == Missing::mean) options.frequencies = to_vector((4 * uniform(n, 1, 5).array()).round());
      const MatrixXd transposed = data.transpose();
      check_products(Sample(data, options));
      check_products(Sample(DataView(transposed).transposed(), options));
    }
  }
}

}  // namespace
}  // namespace efakit
