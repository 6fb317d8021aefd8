// Starts near an optimum of a large problem. There a start costs as much as a fit, so factors are exchanged
// by what each is worth with the others held still.
#pragma once

#include <optional>
#include <vector>

#include "extraction/large/candidates.hpp"
#include "extraction/large/frame.hpp"
#include "runtime/random.hpp"

namespace efakit::large {

/// The starts' frames are still to be made.
class Moves {
 public:
  /// Views the likelihood. The optimum must just have been renewed. Candidates grow from its guards, and from
  /// those of an earlier optimum or, if `earlier` is empty, from the most promising variables.
  Moves(const Likelihood& likelihood, Position optimum, const std::vector<Candidate>& earlier);

  [[nodiscard]] const std::vector<Candidate>& candidates() const { return candidates_; }

  /// Whether many variables are nearly worth a factor of their own, as with few rows for each factor.
  [[nodiscard]] bool is_rugged() const { return is_rugged_; }

  /// Takes in all the candidates that are worth more than the weakest factors, if several are.
  [[nodiscard]] std::optional<Position> sure_exchanges() const;
  /// Exchanges one factor for one candidate, if that may pay. The likeliest to pay has rank 0.
  [[nodiscard]] std::optional<Position> exchange(Index rank) const;
  /// Gives some factors, most often one of the weakest, to random candidates and variables.
  [[nodiscard]] Position random(Random& random) const;

 private:
  /// A direction among the factors, and how much f rises without it.
  struct Drop {
    VectorXd direction;
    double loss;
  };
  /// Places in `drops_` and `candidates_`, and the rise of f before the other factors adapt.
  struct Exchange {
    std::size_t drop;
    std::size_t candidate;
    double rise;
  };

  void weigh_factors(const In& loadings);
  [[nodiscard]] Position unchanged() const;

  const Likelihood& likelihood_;
  Position optimum_;
  VectorXd uniquenesses_;
  /// These are in the order of their promise.
  std::vector<Drop> drops_;
  std::vector<Candidate> candidates_;
  std::vector<Exchange> exchanges_;
  bool is_rugged_ = false;
};

}  // namespace efakit::large
