#include "efakit/sample.hpp"

#include <doctest/doctest.h>

#include <future>

#include "efakit/execution.hpp"
#include "linalg/dense.hpp"
#include "runtime/random.hpp"

namespace efakit {
namespace {

MatrixXd with_gaps(Index n, Index p, double share) {
  Random random(1);
  MatrixXd data(n, p);
  for (double& value : data.reshaped()) value = random.uniform() < share ? not_a_number : random.uniform();
  return data;
}

Sample measured(DataView data, Missing missing, int n_threads = 1) {
  const ExecutionScope scope({.n_threads = n_threads, .on_progress = {}});
  SampleOptions options;
  options.missing = missing;
  return Sample(data, options);
}

double distance(const Sample& a, const Sample& b) {
  return (map(a.corr()) - map(b.corr())).cwiseAbs().maxCoeff<Eigen::PropagateNaN>();
}

TEST_CASE("every policy gives the same sample in either layout and precision, at every ragged size") {
  for (const Missing missing : {Missing::listwise, Missing::pairwise, Missing::mean, Missing::fiml}) {
    for (Index p = 1; p < 19; ++p) {
      const Eigen::MatrixXf floats = with_gaps(250 + p, p, 0.03).cast<float>();
      const MatrixXd transposed = floats.cast<double>().transpose();
      CHECK(distance(measured(floats, missing), measured(DataView(transposed).transposed(), missing)) < 1e-9);
    }
  }
}

TEST_CASE("threads change no bit of a sample") {
  const MatrixXd data = with_gaps(9001, 41, 0.002);
  for (const Missing missing : {Missing::listwise, Missing::pairwise, Missing::mean, Missing::fiml}) {
    CHECK(distance(measured(data, missing, 1), measured(data, missing, 3)) == 0);
  }
}

TEST_CASE("threads that ask for a deferred matrix get the same one") {
  const MatrixXd data = with_gaps(20, 301, 0);
  const Sample sample(data);
  auto other = std::async(std::launch::async, [&] { return sample.corr().data(); });
  const double* const own = sample.corr().data();
  CHECK(other.get() == own);
}

TEST_CASE("merged moments are those of all the rows") {
  const MatrixXd data = with_gaps(100, 7, 0.02);
  const Moments moments = merge(moments_of(data.topRows(1)), moments_of(data.bottomRows(99)));
  CHECK(distance(Sample::from_moments(moments, Missing::listwise), measured(data, Missing::listwise)) <
        1e-13);
  CHECK_THROWS_AS(Sample::from_moments(moments), InputError);
}

}  // namespace
}  // namespace efakit
