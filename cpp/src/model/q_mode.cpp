#include "efakit/q_mode.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "data/blocks.hpp"
#include "efakit/retention.hpp"
#include "efakit/solution.hpp"
#include "efakit/uncertainty.hpp"
#include "linalg/top_eigenpairs.hpp"
#include "rotation/rotate.hpp"
#include "runtime/checks.hpp"
#include "runtime/draws.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

constexpr Index tile_length = 256;

/// W', the observations as columns of unit length, read a tile at a time.
class Profiles {
 public:
  Profiles(DataView data, const QModeOptions& options)
      : columns_(data.transposed()),
        centre_(VectorXd::Zero(data.rows())),
        scale_(VectorXd::Ones(data.rows())) {
    VectorXd profile(data.cols());
    for (Index i = 0; i < data.rows(); ++i) {
      if (i % tile_length == 0) checkpoint();
      pack_block(columns_.block(0, i, data.cols(), 1), &centre_[i], &scale_[i], profile);
      const auto position = static_cast<std::size_t>(i);
      const Index row = position < options.row_numbers.size() ? options.row_numbers[position] : i;
      if (!profile.allFinite()) refuse_values(profile, row);
      const bool centres = options.similarity == Similarity::correlation;
      if (centres) centre_[i] = profile[0] + (profile.array() - profile[0]).mean();
      profile.array() -= centre_[i];
      const double largest = profile.cwiseAbs().maxCoeff();
      scale_[i] = 1 / (largest * (profile / largest).norm());
      if (!std::isfinite(scale_[i]) || scale_[i] == 0) {
        throw InputError(Kind::constant, "Row " + std::to_string(row) +
                                             (centres ? " is constant" : " is all zeros") +
                                             ", so its similarity to other rows is undefined. Drop it.");
      }
    }
  }

  [[nodiscard]] Index n_rows() const { return columns_.cols(); }
  [[nodiscard]] Index n_variables() const { return columns_.rows(); }
  [[nodiscard]] Index order() const { return std::min(n_rows(), n_variables()); }
  [[nodiscard]] bool is_tall() const { return n_rows() > n_variables(); }

  /// Calls visit(tile, first variable, first observation) for tiles that span the shorter side.
  template <class Visit>
  void for_each_tile(const Visit& visit) const {
    const Index length = std::max(columns_.rows(), columns_.cols());
    MatrixXd tile;
    for (Index first = 0; first < length; first += tile_length) {
      checkpoint();
      const Index size = std::min(tile_length, length - first);
      const Index variable = is_tall() ? 0 : first;
      const Index observation = is_tall() ? first : 0;
      tile.resize(is_tall() ? columns_.rows() : size, is_tall() ? size : columns_.cols());
      pack_block(columns_.block(variable, observation, tile.rows(), tile.cols()),
                 centre_.data() + observation, scale_.data() + observation, tile);
      visit(tile, variable, observation);
    }
  }

 private:
  [[noreturn]] static void refuse_values(const VectorXd& profile, Index row) {
    std::vector<Index> columns;
    for (Index j = 0; j < profile.size(); ++j) {
      if (!std::isfinite(profile[j])) columns.push_back(j);
    }
    throw InputError(Kind::missing_values,
                     "Q mode needs complete, finite rows, but row " + std::to_string(row) +
                         " is missing or infinite in {columns}.",
                     columns);
  }

  DataView columns_;
  VectorXd centre_;
  VectorXd scale_;
};

/// Values that are not finite leave all as they are, for Profiles to name the row.
Matrix standard_columns(DataView data) {
  require_memory(static_cast<double>(data.rows()) * static_cast<double>(data.cols()),
                 "the standardised data");
  Matrix result(data.rows(), data.cols());
  const VectorXd zeros = VectorXd::Zero(data.cols());
  const VectorXd ones = VectorXd::Ones(data.cols());
  pack_block(data, zeros.data(), ones.data(), map(result));
  if (!map(result).allFinite()) return result;
  std::vector<Index> constant;
  for (Index j = 0; j < data.cols(); ++j) {
    auto column = map(result).col(j);
    column.array() -= data(0, j);
    const double largest = column.cwiseAbs().maxCoeff();
    if (largest == 0) constant.push_back(j);
    column /= largest;
    column.array() -= column.mean();
    column *= std::sqrt(static_cast<double>(data.rows() - 1)) / column.norm();
  }
  if (constant.empty()) return result;
  throw InputError(Kind::constant, "A constant column cannot be standardised. Drop {columns}.", constant);
}

/// W W' or W'W, which have the same eigenvalues but for zeros.
MatrixXd smaller_problem(const Profiles& profiles) {
  const Index order = profiles.order();
  require_memory(3 * static_cast<double>(order) * static_cast<double>(order), "the similarity matrix");
  MatrixXd gram = MatrixXd::Zero(order, order);
  profiles.for_each_tile([&](const MatrixXd& tile, Index /*variable*/, Index /*observation*/) {
    profiles.is_tall() ? outer_lower(tile, gram, Into::add) : cross_lower(tile, gram, Into::add);
  });
  mirror_lower(gram);
  return gram;
}

double spread_of(const MatrixXd& rows) {
  return (rows.rowwise() - Eigen::RowVectorXd(rows.colwise().mean())).squaredNorm();
}

/// Of rows that keep their mean profile and each variable's spread, but fall into no types.
VectorXd shuffled_eigenvalues(MatrixXd rows, Similarity similarity, Random random) {
  for (Index j = 0; j < rows.cols(); ++j) {
    double* column = rows.col(j).data();
    shuffle(random, static_cast<std::uint64_t>(rows.rows()),
            [column](std::uint64_t a, std::uint64_t b) { std::swap(column[a], column[b]); });
  }
  const double spread = spread_of(rows);
  if (similarity == Similarity::correlation) rows.colwise() -= VectorXd(rows.rowwise().mean());
  const ArrayXd lengths = rows.rowwise().norm();
  rows.array().colwise() /= ArrayXd((lengths > 0).select(lengths, 1));
  const Index order = std::min(rows.rows(), rows.cols());
  MatrixXd gram = MatrixXd::Zero(order, order);
  rows.rows() > order ? cross_lower(rows, gram, Into::add) : outer_lower(rows, gram, Into::add);
  // Centring and scaling the rows again took about 1 / p each of their spread, which the data have kept.
  const double left = spread_of(rows);
  return eigenvalues_of(gram) * (left > 0 ? spread / left : 1);
}

/// Parallel analysis with the columns of W shuffled. That leaves the profile which all rows share, so the
/// first factor is kept untested.
Index count_by_shuffling(const Profiles& profiles, const Vector& observed, const QModeOptions& options) {
  const auto size = static_cast<double>(profiles.n_rows()) * static_cast<double>(profiles.n_variables());
  const double cost = size * (static_cast<double>(profiles.order()) + 40);
  // About 1e9 multiplications, but at least the fewest replications that have a 95% quantile.
  const auto count = static_cast<Index>(std::clamp(1e9 / cost, 19.0, 199.0));
  const int n_workers = worker_count(count, cost * static_cast<double>(count));
  require_memory((1 + (2 * n_workers)) * size, "parallel analysis");
  MatrixXd rows(profiles.n_rows(), profiles.n_variables());
  profiles.for_each_tile([&](const MatrixXd& tile, Index variable, Index observation) {
    rows.block(observation, variable, tile.cols(), tile.rows()) = tile.transpose();
  });
  Matrix shuffled(profiles.order(), count);
  parallel_for(count, n_workers, [&](Index replicate, int /*worker*/) {
    const Random random(options.seed, static_cast<std::uint64_t>(replicate));
    map(shuffled).col(replicate) = shuffled_eigenvalues(rows, options.similarity, random);
  });
  const Vector threshold = percentile_interval(shuffled, 0.9).upper;
  Index kept = 1;
  while (kept < profiles.order() && observed[kept] > threshold[kept]) ++kept;
  return kept;
}

Index rank_of(const VectorXd& eigenvalues) { return (eigenvalues.array() > 1e-13 * eigenvalues[0]).count(); }

Index chosen_count(const FactorCount& count, const Profiles& profiles, const MatrixXd& gram,
                   const QModeOptions& options) {
  const VectorXd all = eigenvalues_of(gram);
  const Vector observed = to_vector(all);
  Index kept = 0;
  if (const double* share = count.share()) {
    kept = count_for_share(observed, *share);
  } else if (*count.rule() == RetentionRule::kaiser) {
    kept = kaiser(observed);
  } else if (*count.rule() == RetentionRule::parallel || *count.rule() == RetentionRule::automatic) {
    kept = count_by_shuffling(profiles, observed, options);
  } else {
    throw InputError(Kind::option, "Q mode has the rules 'auto', 'parallel' and 'kaiser', not '" +
                                       std::string(name_of(*count.rule())) + "'.");
  }
  return std::clamp<Index>(kept, 1, rank_of(all));
}

std::vector<Index> poles_of(const Matrix& loadings) {
  std::vector<Index> poles = groups(loadings);
  for (Index i = 0; Index& pole : poles) {
    if (loadings(i++, pole) < 0) pole += loadings.cols();
  }
  return poles;
}

}  // namespace

QMode q_mode(DataView data, const FactorCount& count, const QModeOptions& options) {
  if (data.rows() < 3 || data.cols() < 2)
    throw InputError(Kind::too_few_rows, "Q mode needs at least 3 rows and 2 columns.");
  Index n_factors = count.number() != nullptr ? *count.number() : 1;
  const auto refuse = [&](Index most) {
    return InputError(Kind::too_many_factors, "n_factors must be from 1 to " + std::to_string(most) +
                                                  ", the rank of the similarity matrix, not " +
                                                  std::to_string(n_factors) + ".");
  };
  const Index order = std::min(data.rows(), data.cols());
  if (n_factors < 1 || n_factors > order) throw refuse(order);

  const Matrix standard = options.standardize ? standard_columns(data) : Matrix();
  const Profiles profiles(options.standardize ? DataView(standard) : data, options);
  const MatrixXd gram = smaller_problem(profiles);
  if (count.number() == nullptr) n_factors = chosen_count(count, profiles, gram, options);
  validate(options.rotation, data.rows(), n_factors);
  require_memory(8 * static_cast<double>(data.rows() + data.cols()) * static_cast<double>(n_factors),
                 "the loadings");
  const Eigenpairs pairs = top_eigenpairs(gram, n_factors);
  if (const Index rank = rank_of(pairs.values); rank < n_factors) throw refuse(rank);

  Matrix loadings(data.rows(), n_factors);
  if (profiles.is_tall()) {
    profiles.for_each_tile([&](const MatrixXd& tile, Index /*variable*/, Index observation) {
      cross(tile, pairs.vectors, map(loadings).middleRows(observation, tile.cols()));
    });
  } else {
    map(loadings) = pairs.vectors * pairs.values.cwiseSqrt().asDiagonal();
  }
  orient(loadings);
  Rotated rotated = rotate(loadings, options.rotation, Convention::efakit, options.seed);

  // scores = W'L (L'L)^-1 = W'A Lambda^-1 T'^-1, for L = A T and A'A = Lambda.
  const MatrixXd divided = map(loadings) * pairs.values.cwiseInverse().asDiagonal();
  const MatrixXd weights = outer(divided, inverse(rotated.rotation_matrix));
  Matrix scores(data.cols(), n_factors);
  profiles.for_each_tile([&](const MatrixXd& tile, Index variable, Index observation) {
    multiply(tile, weights.middleRows(observation, tile.cols()),
             map(scores).middleRows(variable, tile.rows()), Into::add);
  });
  Vector communalities = to_vector(map(loadings).rowwise().squaredNorm());
  std::vector<Index> poles = poles_of(rotated.loadings);
  Shares explained{to_vector(map(rotated.variance) / static_cast<double>(data.rows())), Vector(n_factors)};
  std::partial_sum(explained.proportion.begin(), explained.proportion.end(), explained.cumulative.begin());
  return {to_vector(pairs.values),  std::move(loadings), std::move(rotated),  std::move(scores),
          std::move(communalities), std::move(poles),    std::move(explained)};
}

}  // namespace efakit
