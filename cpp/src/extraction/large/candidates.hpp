// Factors that an optimum leaves out. With the others held still, each is a problem of one factor, and all of
// them share each pass over Z.
#pragma once

#include <vector>

#include "extraction/large/likelihood.hpp"

namespace efakit::large {

struct Candidate {
  /// A further column for the scores A.
  VectorXd column;
  /// How much f falls with it.
  double gain;
};

struct Screening {
  /// The columns of Z for the unlike variables that gain most, up to the count that was asked for.
  MatrixXd columns;
  /// How many gain enough.
  Index n_hopeful;
};

/// What the factors at `point` leave of the data: K Z, for K = (I + A A')^-1 = I - S S'.
class Remainder {
 public:
  /// Views the likelihood and the uniquenesses at the point.
  Remainder(const Likelihood& likelihood, const In& point, const VectorXd& uniquenesses)
      : likelihood_(likelihood), scores_(Scores(point).values), uniquenesses_(uniquenesses) {}

  /// Finds what the variables gain by a factor of their own. Some that gain under `least_gain` may be missed.
  [[nodiscard]] Screening screen(Index count, double least_gain) const;
  /// Distinct factors by descending gain. They grow from these directions, starting at the eigenvalue
  /// `value`.
  [[nodiscard]] std::vector<Candidate> candidates(MatrixXd directions, double value) const;

 private:
  [[nodiscard]] MatrixXd probes(const In& directions, const VectorXd& values) const;
  [[nodiscard]] VectorXd gains(const In& probes, const VectorXd& values) const;
  [[nodiscard]] MatrixXd columns(const Index* variables, Index count) const;
  void improve(MatrixXd& directions, VectorXd& values) const;

  const Likelihood& likelihood_;
  MatrixXd scores_;
  const VectorXd& uniquenesses_;
};

}  // namespace efakit::large
