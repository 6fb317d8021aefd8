#include "retention/row_bic.hpp"

#include <algorithm>
#include <cmath>

#include "efakit/errors.hpp"
#include "retention/candidates.hpp"

namespace efakit {

BicSearch minimum_bic_from_rows(const Sample& sample, std::optional<Index> most_factors,
                                Index places_past_least, std::uint64_t seed) {
  const RowsInUse in_use(sample);
  const double n = sample.effective_n().value_or(1);
  const Index p = sample.n_variables();
  // Each variable is standardised by its own values, so with no factors the objective is 0.
  BicSearch search{.values = {0}};
  for (Index m = 1;
       m <= std::min(most_candidates(sample), most_factors.value_or(search.n_factors + places_past_least));
       ++m) {
    const Index n_loadings = (p * m) - (m * (m - 1) / 2);
    try {
      const Extraction found = candidate(sample, m, seed).extraction;
      // With too many factors for the values, the likelihood may have no maximum.
      if (!found.converged && m > 1) break;
      search.values.push_back((n * found.objective) + (static_cast<double>(n_loadings) * std::log(n)));
    } catch (const InputError& error) {
      // The design may allow no more, but a variable with few values must not cut a falling BIC short.
      const bool has_turned = search.n_factors < m - 1;
      if (m > 1 &&
          (error.kind() == Kind::too_many_factors || (error.kind() == Kind::too_few_rows && has_turned)))
        break;
      throw;
    }
    if (search.values[m] < search.values[search.n_factors]) search.n_factors = m;
  }
  return search;
}

}  // namespace efakit
