// Pearson's influence, (x y - r (x^2 + y^2) / 2) / n, on the rows that have both columns. A row also moves
// Spearman's correlation by raising the rank of each row above it by one, and of its ties by a half.
#include "correlation/ordinal/pair_influences.hpp"

namespace efakit {
namespace {

/// One column, on the rows that have both, by level.
struct Side {
  explicit Side(const Coding& coding) : counts(coding.levels.size()), terms(coding.levels.size()) {}

  /// Turns `terms` from the sums of the other column's scores into all that depends on this level alone.
  void finish(Scoring scoring, double r, double n) {
    // Ranks are scores times their deviation, which is their mean product with the scores.
    double below = 0;
    double deviation = 0;
    for (std::size_t level = 0; level < counts.size(); ++level) {
      deviation += counts[level] / n * scores[level] * (below + (counts[level] / 2));
      below += counts[level];
    }
    const double per_rank = scoring == Scoring::midranks ? 1 / deviation : 0;
    double above = 0;
    for (std::size_t level = counts.size(); level-- > 0;) {
      const double pull = per_rank * (terms[level] - (r * counts[level] * scores[level]));
      terms[level] = above + (pull / 2) - (r / 2 * scores[level] * scores[level]);
      above += pull;
    }
  }

  Vector counts;
  Vector terms;
  Vector scores;
};

/// `each_common(use)` calls use(a, b, weight, place) for the rows or cells that have both columns.
void fill(const Coding& x_coding, const Coding& y_coding, Scoring scoring, double r,
          const auto& each_common) {
  Side x(x_coding);
  Side y(y_coding);
  each_common([&](Index a, Index b, double weight, double& /*place*/) {
    x.counts[a] += weight;
    y.counts[b] += weight;
  });
  x.scores = standard_scores(x_coding.levels, x.counts, scoring);
  y.scores = standard_scores(y_coding.levels, y.counts, scoring);
  each_common([&](Index a, Index b, double weight, double& /*place*/) {
    x.terms[a] += weight * y.scores[b];
    y.terms[b] += weight * x.scores[a];
  });
  const double n = map(x.counts).sum();
  x.finish(scoring, r, n);
  y.finish(scoring, r, n);
  each_common([&, share = 1 / n](Index a, Index b, double /*weight*/, double& place) {
    place = share * ((x.scores[a] * y.scores[b]) + x.terms[a] + y.terms[b]);
  });
}

}  // namespace

void product_moment_influences(const Coding& x, const Coding& y, const Table& table, Scoring scoring,
                               double r, Out out) {
  const In counts = table.counts();
  fill(x, y, scoring, r, [&](const auto& use) {
    for (Index b = 0; b < counts.cols(); ++b) {
      for (Index a = 0; a < counts.rows(); ++a) use(a, b, counts(a, b), out(a, b));
    }
  });
}

void product_moment_influences(const Coding& x, const Coding& y, const Vector& weights, Scoring scoring,
                               double r, Out out) {
  fill(x, y, scoring, r, [&](const auto& use) {
    for (Index i = 0; i < out.rows(); ++i) {
      if (x.codes[i] == x.missing() || y.codes[i] == y.missing()) continue;
      use(x.codes[i], y.codes[i], weights.empty() ? 1 : weights[i], out(i, 0));
    }
  });
}

}  // namespace efakit
