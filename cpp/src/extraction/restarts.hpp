// Further starts. Local optima differ in which variables have a factor nearly to themselves, or in which of
// the weaker factors they take, so the starts vary those two things. To pin a variable is to give it a
// factor.
#pragma once

#include <cstdint>
#include <vector>

#include "extraction/criterion.hpp"
#include "runtime/random.hpp"

namespace efakit {

enum class Restart : unsigned char {
  pinned,     ///< m random variables are pinned, each with a plausible uniqueness.
  heywood,    ///< The same, with their uniquenesses near the bound.
  repinned,   ///< One or two factors of the best optimum go to random variables.
  steered,    ///< The same, favouring those that it explains far worse than the other variables do.
  aimed,      ///< Its weakest goes to the worst of those that has not had its turn.
  exchanged,  ///< One of its last factors is exchanged for one that it leaves out.
};

/// Whether the start owes nothing to the optima found so far.
[[nodiscard]] constexpr bool is_independent(Restart kind) {
  return kind == Restart::pinned || kind == Restart::heywood;
}

class Restarts {
 public:
  /// `unexplained` is about the share of each variable that the others leave. Views it, and the criterion.
  Restarts(const Criterion& criterion, const VectorXd& unexplained, std::uint64_t seed);

  /// Views the best optimum, whose loadings are in canonical form. `next_factors` may be empty.
  void surround(const Parameters& best, MatrixXd next_factors);

  /// It holds until the next call. Its uniquenesses may lie under their bounds.
  [[nodiscard]] const Parameters& next(Restart kind);

 private:
  void pinned(double share);
  void repinned(bool steers);
  void aimed();
  void exchanged();
  [[nodiscard]] Index draw();
  [[nodiscard]] Index draw_steered();
  [[nodiscard]] Index draw_by_weights();
  void pin(Index variable, Index k, double share);
  void keep(Index marker, Index k);
  void take_out(Index variable, Index k, double pivot);

  const Criterion& criterion_;
  const VectorXd& unexplained_;
  Random random_;
  Parameters point_;
  /// How likely each variable is to be drawn, and how often it has been.
  VectorXd favour_;
  VectorXd n_draws_;
  VectorXd weights_;

  const Parameters* best_ = nullptr;
  MatrixXd next_factors_;
  Index n_exchanges_ = 0;
  /// How much each variable is worth aiming at, or 0 once it has been.
  ArrayXd aims_;
  /// For each factor of the best optimum, the variable that marks it most clearly.
  std::vector<Index> markers_;
};

}  // namespace efakit
