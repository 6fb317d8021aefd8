#include "efakit/simulation.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>

#include "efakit/errors.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/products.hpp"
#include "runtime/checks.hpp"
#include "runtime/draws.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

// What rounding may leave in a correlation or a communality that the user computed.
constexpr double user_rounding = 1e-9;
// So many rows fill whole vectors of any width, so their columns' constants can be laid end to end.
constexpr Index strip_rows = 8;
// A thread takes about this many values at a time, which have a random stream to themselves.
constexpr Index block_values = 8192;
// Keeps the streams apart from those of parallel analysis and the bootstrap, which default to seed 0 too.
constexpr std::uint64_t own_streams = 0x73696d756c617465U;

void check_factor_correlations(const Matrix& correlations, Index m) {
  if (correlations.rows() != m || correlations.cols() != m) {
    throw InputError(Kind::mismatch, "factor_correlations must be " + std::to_string(m) + " x " +
                                         std::to_string(m) + ", as the loadings have so many columns, not " +
                                         std::to_string(correlations.rows()) + " x " +
                                         std::to_string(correlations.cols()) + ".");
  }
  const auto phi = map(correlations);
  if (!phi.allFinite() || (phi - phi.transpose()).cwiseAbs().maxCoeff() > user_rounding ||
      (phi.diagonal().array() - 1).abs().maxCoeff() > user_rounding) {
    throw InputError("factor_correlations must be finite and symmetric, with ones on the diagonal.");
  }
  if (const double least = eigenvalues_of(correlations)[m - 1]; least < -user_rounding) {
    throw InputError(Kind::indefinite,
                     "No factors can correlate as factor_correlations says: it has the negative eigenvalue " +
                         text(least) + ".");
  }
}

void check_thresholds(const std::vector<Vector>& thresholds, Index p) {
  if (thresholds.size() > 1 && std::ssize(thresholds) != p) {
    throw InputError(Kind::mismatch,
                     "thresholds must be one list for all variables, or one for each of the " +
                         std::to_string(p) + ", not " + std::to_string(thresholds.size()) + ".");
  }
  std::vector<Index> faulty;
  for (Index j = 0; const Vector& cuts : thresholds) {
    if (!map(cuts).allFinite() || std::ranges::adjacent_find(cuts, std::greater_equal()) != cuts.end())
      faulty.push_back(j);
    ++j;
  }
  if (faulty.empty()) return;
  const std::string rule = "thresholds must be finite and strictly ascending";
  if (thresholds.size() == 1) throw InputError(Kind::option, rule + ".");
  throw InputError(Kind::option, rule + ", but those of {columns} are not.", faulty);
}

/// L Phi^1/2, the loadings on independent factors. The symmetric root is unique, and a singular Phi has one.
MatrixXd independent_loadings(const Population& population) {
  if (population.factor_correlations.empty()) return map(population.loadings);
  return multiply(population.loadings, symmetric_power(population.factor_correlations, 0.5));
}

/// Draws one block of rows at a time, a strip at a time. A column of a strip is a row of the data.
class Simulator {
 public:
  Simulator(const Population& population, std::uint64_t seed)
      : loadings_(independent_loadings(population)), seed_(seed ^ own_streams) {
    const Index p = loadings_.rows();
    deviations_ = (1 - loadings_.rowwise().squaredNorm().array()).max(0.0).sqrt().replicate(strip_rows, 1);
    const std::vector<Vector>& thresholds = population.thresholds;
    Index most = 0;
    for (const Vector& cuts : thresholds) most = std::max(most, std::ssize(cuts));
    require_memory(static_cast<double>(most) * static_cast<double>(strip_rows * p), "the thresholds");
    cuts_.setConstant(strip_rows * p, most, infinity);
    for (Index i = 0; most > 0 && i < cuts_.rows(); ++i) {
      const Vector& own = thresholds[static_cast<std::size_t>(thresholds.size() == 1 ? 0 : i % p)];
      cuts_.row(i).head(std::ssize(own)) = map(own).transpose();
    }
  }

  [[nodiscard]] Index block_rows() const {
    return strip_rows * std::max(block_values / (strip_rows * loadings_.rows()), Index{1});
  }

  /// The first `n_rows` of the block. Whole strips are drawn, so that n_obs changes no row.
  void draw(Index sample, Index block, Index n_rows, double* out) const {
    const Index p = loadings_.rows();
    MatrixXd factors(loadings_.cols(), strip_rows);
    MatrixXd values(p, strip_rows);
    Random random(Random(seed_, static_cast<std::uint64_t>(sample)).bits(),
                  static_cast<std::uint64_t>(block));
    for (Index first = 0; first < n_rows; first += strip_rows) {
      draw_normals(random, {factors.data(), static_cast<std::size_t>(factors.size())});
      draw_normals(random, {values.data(), static_cast<std::size_t>(values.size())});
      ArrayXd::Map(values.data(), values.size()) *= deviations_;
      if (factors.size() > 0) multiply(loadings_, factors, values, Into::add);
      if (cuts_.cols() > 0) cut(values.data());
      std::copy_n(values.data(), std::min(strip_rows, n_rows - first) * p, out + (first * p));
    }
  }

 private:
  void cut(double* strip) const {
    using Values = Eigen::Array<double, strip_rows, 1>;
    for (Index i = 0; i < cuts_.rows(); i += strip_rows) {
      const Values normal = Values::Map(strip + i);
      Values answers = Values::Ones();
      for (Index t = 0; t < cuts_.cols(); ++t) {
        const double* cuts = &cuts_(i, t);
        for (Index k = 0; k < strip_rows; ++k) answers[k] += normal[k] > cuts[k] ? 1 : 0;
      }
      for (Index k = 0; k < strip_rows; ++k)
        strip[i + k] = cuts_(i + k, 0) < infinity ? answers[k] : normal[k];
    }
  }

  MatrixXd loadings_;
  std::uint64_t seed_;
  /// Of the unique parts, for a strip.
  ArrayXd deviations_;
  /// Column t has threshold t of each value in a strip, or infinity.
  MatrixXd cuts_;
};

}  // namespace

void validate(const Population& population, Index n_obs, Index n_samples) {
  const Index p = population.loadings.rows();
  if (p == 0) throw InputError("The loadings need a row for each variable, and have none.");
  if (!map(population.loadings).allFinite())
    throw InputError("The loadings have a missing or infinite value.");
  if (n_obs < 1 || n_samples < 1) throw InputError(Kind::option, "n_obs and n_samples must be 1 or more.");
  if (!population.factor_correlations.empty())
    check_factor_correlations(population.factor_correlations, population.loadings.cols());
  check_thresholds(population.thresholds, p);
  const VectorXd communalities = independent_loadings(population).rowwise().squaredNorm();
  std::vector<Index> excessive;
  for (Index j = 0; j < p; ++j) {
    if (!(communalities[j] <= 1 + user_rounding)) excessive.push_back(j);
  }
  if (!excessive.empty()) {
    throw InputError(Kind::input,
                     "The variables are standardised, so no communality can exceed 1, but that of {columns} "
                     "does (the largest is " +
                         text(communalities.maxCoeff()) + "). Lower the loadings or the factor correlations.",
                     excessive);
  }
  require_memory(static_cast<double>(n_samples) * static_cast<double>(n_obs) * static_cast<double>(p),
                 "the simulated rows");
}

void simulate(const Population& population, Index n_obs, Index n_samples, std::uint64_t seed,
              std::span<double> rows) {
  validate(population, n_obs, n_samples);
  const Index p = population.loadings.rows();
  if (std::ssize(rows) != n_samples * n_obs * p)
    throw InputError(Kind::mismatch, "The simulated rows need room for n_samples x n_obs x p values.");
  const Simulator simulator(population, seed);
  const Index height = simulator.block_rows();
  const Index n_blocks = (n_obs + height - 1) / height;
  const int n_workers = worker_count(n_samples * n_blocks, 40 * static_cast<double>(rows.size()));
  const auto draw = [&](Index item, int /*worker*/) {
    const Index sample = item / n_blocks;
    const Index first = item % n_blocks * height;
    simulator.draw(sample, item % n_blocks, std::min(height, n_obs - first),
                   rows.data() + (((sample * n_obs) + first) * p));
  };
  parallel_for(n_samples * n_blocks, n_workers, draw, Progress::counted);
}

Matrix simulate(const Population& population, Index n_obs, std::uint64_t seed) {
  validate(population, n_obs, 2);
  Matrix rows(population.loadings.rows(), n_obs);
  simulate(population, n_obs, 1, seed, {rows.data(), static_cast<std::size_t>(rows.rows() * n_obs)});
  return to_matrix(map(rows).transpose());
}

}  // namespace efakit
