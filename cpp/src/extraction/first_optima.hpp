// Many small samples, one in each vector lane: the inverse, the classical start, the
// descent, and the checks of Spectrum. It answers only where the first optimum is the whole answer.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "extraction/minimizer.hpp"

namespace efakit {

struct SmallProblem {
  /// p x p
  const double* corr;
  /// The largest eigenvalue that may be left out, beside what the gap allows.
  double noise_edge;
  /// The largest value that needs no search.
  double noise_misfit;
};

struct SmallProblems {
  std::span<const SmallProblem> each;
  /// Any but the pairwise one. Least squares has K = I.
  Formula formula;
  Index n_variables;
  Index n_factors;
  Stopping stopping;
  std::optional<double> fixed_bound;
  /// Whether a suspect optimum would be searched around.
  bool may_search;
  /// Whether the optimum must be the one that the textbook iteration reaches.
  bool follows_textbook;
  /// One point, p x (m + 1), for all to start from. Null for the classical start.
  const double* start;
};

struct FirstOptima {
  struct End {
    /// Otherwise the problem needs the whole of extract(), and the rest means nothing.
    bool is_final = false;
    double value = 0;
    double gradient_norm = 0;
    int n_iterations = 0;
  };
  std::vector<End> ends;
  /// A column for each problem. The loadings are in canonical form.
  Matrix points;
  Matrix bounds;
};

/// What a problem gets depends on no other, nor on its place among them.
[[nodiscard]] FirstOptima first_optima(const SmallProblems& problems);

}  // namespace efakit
