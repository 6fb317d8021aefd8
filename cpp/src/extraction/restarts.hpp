// Further starts. Local optima differ in which variables have a factor nearly to themselves, or in which of
// the weaker factors they take, so the starts vary those two things. To pin a variable is to give it a
// factor.
#pragma once

#include <cstdint>

#include "extraction/criterion.hpp"
#include "runtime/random.hpp"

namespace efakit {

enum class Restart : unsigned char {
  pinned,     ///< m random variables are pinned, each with a plausible uniqueness.
  heywood,    ///< The same, with their uniquenesses near the bound.
  repinned,   ///< One or two factors of the best optimum go to random variables.
  aimed,      ///< Its weakest goes to a variable that it explains far worse than the other variables do.
  exchanged,  ///< One of its last factors is exchanged for one that it leaves out.
};

/// Whether the start owes nothing to the optima found so far.
[[nodiscard]] constexpr bool is_independent(Restart kind) {
  return kind == Restart::pinned || kind == Restart::heywood;
}

class Restarts {
 public:
  /// `unexplained` is about the share of each variable that the others leave. Views it, and the criterion.
  Restarts(const Criterion& criterion, const VectorXd& unexplained, std::uint64_t seed)
      : criterion_(criterion), unexplained_(unexplained), random_(seed) {}

  /// Views the best optimum, whose loadings are in canonical form. `next_factors` may be empty.
  void surround(const Parameters& best, MatrixXd next_factors);

  /// Its uniquenesses may lie under their bounds.
  [[nodiscard]] Parameters next(Restart kind);

 private:
  [[nodiscard]] Parameters pinned(double share);
  [[nodiscard]] Parameters repinned();
  [[nodiscard]] Parameters aimed();
  [[nodiscard]] Parameters exchanged();
  [[nodiscard]] Index draw(const In& left);
  void pin(Index variable, Index k, double share, Parameters& point) const;

  const Criterion& criterion_;
  const VectorXd& unexplained_;
  Random random_;
  const Parameters* best_ = nullptr;
  MatrixXd next_factors_;
  Index n_exchanges_ = 0;
  /// How much each variable is worth aiming at, or 0 once it has been.
  ArrayXd aims_;
  ArrayXd weights_;
};

}  // namespace efakit
