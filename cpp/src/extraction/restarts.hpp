// Further starts. Local optima differ in which variables are near their bound, or in which of the
// weaker factors they take, so the starts vary those two things.
#pragma once

#include <vector>

#include "extraction/bounds.hpp"
#include "extraction/criterion.hpp"
#include "runtime/random.hpp"

namespace efakit {

/// The surroundings of one optimum.
class Neighbourhood {
 public:
  /// `wider` has the optimum's m canonical columns of loadings and then those of the next factors.
  /// `weights` says how much each variable weighs on the eigenvectors around the cut.
  Neighbourhood(MatrixXd wider, Index n_factors, const VectorXd& weights);

  /// `uniquenesses` with the variable that has this rank by weight put on or near its bound.
  [[nodiscard]] Parameters pinned(const Criterion& criterion, Bounds& bounds, VectorXd uniquenesses,
                                  Index rank) const;

  /// One of the last factors exchanged for one of the next, the closest pairs first.
  [[nodiscard]] Parameters exchanged(Index choice) const;
  [[nodiscard]] Index n_exchanges() const;

  /// m random mixtures of all the factors.
  [[nodiscard]] Parameters mixed(Random& random) const;

 private:
  MatrixXd wider_;
  Index n_factors_;
  std::vector<Index> by_weight_;
};

}  // namespace efakit
