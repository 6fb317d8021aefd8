// A further column a has the eigenvalue g = 1 + a'K a and the probe b = K a / sqrt(g). Its loadings are
// w = Z'b, and it gains -ln g less the sum of ln(1 - w_i^2 / psi_i).
#include "extraction/large/candidates.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "extraction/start.hpp"
#include "kernels/lanes.hpp"
#include "linalg/indexing.hpp"
#include "linalg/products.hpp"
#include "runtime/parallel.hpp"

namespace efakit::large {
namespace {

using Floats = Lanes<float>;

// The variables that are weighed in one pass.
constexpr Index block_size = 48;
// A near-duplicate pair doubles its eigenvalue at each step, and a looser group settles sooner.
constexpr int n_improvements = 4;
// A variable's own factor is weighed at this eigenvalue, at which single precision keeps four digits.
constexpr double own_value = 1000;
// A duplicate gains about ln(1 / bound), or 5.3, from its twin's factor.
constexpr double most_gain_per_twin = 6;
// Directions with a larger squared cosine lead to one factor.
constexpr double same_factor = 0.3;

std::vector<Index> by_descending(const VectorXd& values) {
  std::vector<Index> order(static_cast<std::size_t>(values.size()));
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](Index k) { return values[k]; });
  return order;
}

/// The first columns in this order, up to `most`, that are unlike those before them.
std::vector<Index> distinct(const In& probes, const std::vector<Index>& order, Index most) {
  std::vector<Index> chosen;
  MatrixXd units(probes.rows(), most);
  for (const Index k : order) {
    const Index count = std::ssize(chosen);
    if (count == most) break;
    units.col(count) = probes.col(k).normalized();
    if (count == 0 || cross(units.leftCols(count), units.col(count)).cwiseAbs2().maxCoeff() < same_factor)
      chosen.push_back(k);
  }
  return chosen;
}

}  // namespace

MatrixXd Remainder::probes(const In& directions, const VectorXd& values) const {
  MatrixXd result = directions;
  multiply(scores_, cross(scores_, directions), result, Into::subtract);
  for (Index k = 0; k < result.cols(); ++k) {
    const double length = directions.col(k).dot(result.col(k));
    result.col(k) *= length > 0 ? std::sqrt((1 - (1 / values[k])) / length) : 0;
  }
  return result;
}

VectorXd Remainder::gains(const In& probes, const VectorXd& values) const {
  // Under this, 1 - w^2 / psi is lost in single precision. A product of six such cannot underflow.
  constexpr float least_share = 1e-5F;
  constexpr Index terms_per_log = 6;
  Eigen::VectorXf sums = Eigen::VectorXf::Zero(Root::padded(probes.cols()));
  const Eigen::VectorXf precisions = uniquenesses_.cwiseInverse().cast<float>();
  likelihood_.root().scan(probes, [&](Span variables, Columns<Eigen::MatrixXf> loadings) {
    for (Index k = 0; k < sums.size(); k += Floats::width) {
      Floats sum = 0;
      for (Index first = 0; first < variables.size; first += terms_per_log) {
        Floats product = 1;
        for (Index j = first; j < std::min(first + terms_per_log, variables.size); ++j) {
          const Floats loading = Floats::load(&loadings(k, j));
          product *= max(1 - (loading * loading * precisions[variables.first + j]), least_share);
        }
        sum += log(product);
      }
      (Floats::load(&sums[k]) + sum).store(&sums[k]);
    }
  });
  VectorXd result(probes.cols());
  for (Index k = 0; k < result.size(); ++k) result[k] = -sums[k] - std::log(values[k]);
  return result;
}

MatrixXd Remainder::columns(const Index* variables, Index count) const {
  MatrixXd result(scores_.rows(), count);
  for (Index k = 0; k < count; ++k) result.col(k) = likelihood_.root().column(variables[k]);
  return result;
}

Screening Remainder::screen(Index count, double least_gain) const {
  const Index n_variables = uniquenesses_.size();
  // Only so large a group of near duplicates gains enough, and it is sampled about twice. Nor may the sample
  // cost more than a hundred steps of a descent.
  const double least_group = least_gain / most_gain_per_twin;
  const Index most_sampled = std::max<Index>(2048, 200 * scores_.cols());
  const Index stride = std::max(static_cast<Index>(least_group / 2), 1 + (n_variables / most_sampled));
  std::vector<Index> sampled;
  for (Index i = 0; i < n_variables; i += stride) sampled.push_back(i);

  VectorXd worth(std::ssize(sampled));
  const Index n_blocks = (worth.size() + block_size - 1) / block_size;
  const double flops = static_cast<double>(worth.size() * scores_.rows()) * static_cast<double>(n_variables);
  parallel_for(n_blocks, worker_count(n_blocks, flops), [&](Index block, int /*worker*/) {
    const Index first = block * block_size;
    const VectorXd values = VectorXd::Constant(std::min(block_size, worth.size() - first), own_value);
    worth.segment(first, values.size()) =
        gains(probes(columns(sampled.data() + first, values.size()), values), values);
  });
  std::vector<Index> best = by_descending(worth);
  best.resize(std::min(best.size(), static_cast<std::size_t>(4 * count)));
  for (Index& each : best) each *= stride;
  const MatrixXd own = columns(best.data(), std::ssize(best));
  std::iota(best.begin(), best.end(), 0);
  return {own(AllIndices(), distinct(probes(own, VectorXd::Constant(own.cols(), own_value)), best, count)),
          (worth.array() > least_gain).count()};
}

/// A step of EM for each candidate: a turns toward Z v, for v_i = w_i / (psi_i - w_i^2).
void Remainder::improve(MatrixXd& directions, VectorXd& values) const {
  const MatrixXd before = probes(directions, values);
  directions =
      likelihood_.root().round_trip<float>(before, [&](Span variables, Columns<Eigen::MatrixXf> loadings) {
        for (Index j = 0, i = variables.first; j < variables.size; ++j, ++i) {
          for (Index k = 0; k < loadings.rows(); k += Floats::width) {
            const Floats loading = Floats::load(&loadings(k, j));
            (loading / max(uniquenesses_[i] - (loading * loading), likelihood_.floors()[i]))
                .store(&loadings(k, j));
          }
        }
      });
  for (Index k = 0; k < values.size(); ++k)
    values[k] = std::max(before.col(k).dot(directions.col(k)) / (1 - (1 / values[k])), 1 + weakest_start);
}

std::vector<Candidate> Remainder::candidates(MatrixXd directions, double value) const {
  VectorXd values = VectorXd::Constant(directions.cols(), value);
  for (int step = 0; step < n_improvements; ++step) improve(directions, values);

  const MatrixXd last = probes(directions, values);
  const VectorXd worth = gains(last, values);
  std::vector<Candidate> found;
  for (const Index k : distinct(last, by_descending(worth), worth.size())) {
    // a'b = (g - 1) / sqrt(g)
    const double scale = (values[k] - 1) / (std::sqrt(values[k]) * directions.col(k).dot(last.col(k)));
    if (std::isfinite(scale)) found.push_back({scale * directions.col(k), worth[k]});
  }
  return found;
}

}  // namespace efakit::large
