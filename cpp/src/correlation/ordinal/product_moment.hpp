// Pearson and Spearman correlations of coded columns. They differ in the scores that they give the levels.
#pragma once

#include <vector>

#include "correlation/ordinal/coding.hpp"
#include "correlation/ordinal/table.hpp"
#include "linalg/dense.hpp"

namespace efakit {

enum class Scoring : unsigned char { values, midranks };

/// Each level's score, with mean 0 and mean square 1 under `counts`. Empty if only one level is occupied.
[[nodiscard]] Vector standard_scores(const Vector& levels, const Vector& counts, Scoring scoring);

/// On the rows that have both columns, which are ranked anew. NaN if either is constant there.
[[nodiscard]] double product_moment(const Coding& x, const Coding& y, const Vector& weights, Scoring scoring);
[[nodiscard]] double product_moment(const Coding& x, const Coding& y, const Table& table, Scoring scoring);

struct ScoredColumn {
  const Coding* coding;
  const Vector* scores;
};

/// The lower triangle of the correlations of complete columns, all at once.
[[nodiscard]] MatrixXd product_moments(const std::vector<ScoredColumn>& columns, const Vector& weights);

}  // namespace efakit
