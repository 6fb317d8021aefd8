// A survey's design: which rows were sampled together, and within which strata.
#pragma once

#include <vector>

#include "data/rows.hpp"
#include "efakit/findings.hpp"

namespace efakit {

/// Clusters are nested in strata, so the same label in two strata is two clusters. A stratum with a single
/// sampling unit says nothing of its variance, so such strata are collapsed (Cochran 1977, section 5A.12):
/// into one, or if there is only one of them into the smallest other. Each stratum then has 2 units or more.
struct SurveyDesign {
  /// For each used row, its cluster, from 0. Empty if there are none: each observation is then a unit.
  std::vector<Index> cluster_of_row;
  /// For each used row, its stratum, from 0. Empty if there are none.
  std::vector<Index> stratum_of_row;
  Index n_clusters = 0;
  Index n_strata = 1;
  /// How many strata had a single unit.
  Index n_collapsed = 0;
};

/// Throws InputError unless the options label each used row, and there are 2 clusters or more.
[[nodiscard]] SurveyDesign design_of(Index n_rows, const UsedRows& rows, const SampleOptions& options);

[[nodiscard]] Findings design_findings(const SurveyDesign& design);

}  // namespace efakit
