#include "efakit/q_mode.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "data/blocks.hpp"
#include "efakit/solution.hpp"
#include "linalg/top_eigenpairs.hpp"
#include "rotation/rotate.hpp"
#include "runtime/checks.hpp"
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

  [[nodiscard]] bool is_tall() const { return columns_.cols() > columns_.rows(); }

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

Eigenpairs smaller_problem(const Profiles& profiles, Index order, Index n_factors) {
  require_memory(3 * static_cast<double>(order) * static_cast<double>(order), "the similarity matrix");
  MatrixXd gram = MatrixXd::Zero(order, order);
  profiles.for_each_tile([&](const MatrixXd& tile, Index /*variable*/, Index /*observation*/) {
    profiles.is_tall() ? outer_lower(tile, gram, Into::add) : cross_lower(tile, gram, Into::add);
  });
  mirror_lower(gram);
  return top_eigenpairs(gram, n_factors);
}

std::vector<Index> poles_of(const Matrix& loadings) {
  std::vector<Index> poles = groups(loadings);
  for (Index i = 0; Index& pole : poles) {
    if (loadings(i++, pole) < 0) pole += loadings.cols();
  }
  return poles;
}

}  // namespace

QMode q_mode(DataView data, Index n_factors, const QModeOptions& options) {
  const auto refuse = [&](Index most) {
    return InputError(Kind::too_many_factors, "n_factors must be from 1 to " + std::to_string(most) +
                                                  ", the rank of the similarity matrix, not " +
                                                  std::to_string(n_factors) + ".");
  };
  if (data.rows() < 3 || data.cols() < 2)
    throw InputError(Kind::too_few_rows, "Q mode needs at least 3 rows and 2 columns.");
  const Index order = std::min(data.rows(), data.cols());
  if (n_factors < 1 || n_factors > order) throw refuse(order);
  validate(options.rotation, data.rows(), n_factors);
  require_memory(8 * static_cast<double>(data.rows() + data.cols()) * static_cast<double>(n_factors),
                 "the loadings");

  const Profiles profiles(data, options);
  const Eigenpairs pairs = smaller_problem(profiles, order, n_factors);
  const Index rank = (pairs.values.array() > 1e-13 * pairs.values[0]).count();
  if (rank < n_factors) throw refuse(rank);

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
  return {to_vector(pairs.values), std::move(loadings),      std::move(rotated),
          std::move(scores),       std::move(communalities), std::move(poles)};
}

}  // namespace efakit
