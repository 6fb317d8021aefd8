// The one place that knows what each convention does.
#include "efakit/conventions.hpp"

#include <array>
#include <cstddef>

#include "runtime/table.hpp"

namespace efakit {
namespace {

constexpr std::array table{
    ConventionRules{.convention = Convention::efakit},
    // The tolerances are the defaults of ECONVERGE and RCONVERGE in SPSS's FACTOR command. It prints a
    // Heywood case's communality as 0.999.
    ConventionRules{.convention = Convention::spss,
                    .has_spss_defaults = true,
                    .min_uniqueness = 0.001,
                    .communality_tolerance = 0.001,
                    .orthomax_tolerance = 1e-4,
                    .quartimax_tolerance = 1e-4,
                    .oblimin_tolerance = 1e-4,
                    .has_single_start = true,
                    .normalizes_every_rotation = true,
                    .normalizes_promax_target = true,
                    .keeps_varimax_order = true,
                    .arranges_standardized_loadings = true,
                    .always_scores_by_inverse = true,
                    .reports_structure_variance = true,
                    .percent_decimals = 3,
                    .assumes_normality = true},
    ConventionRules{
        .convention = Convention::mplus, .follows_wlsmv = true, .geomin_deltas = {1e-4, 1e-3, 0.01}},
};
static_assert(has_every_row(table, &ConventionRules::convention), "Each Convention needs a row, in order.");

}  // namespace

const ConventionRules& rules_of(Convention convention) {
  return table.at(static_cast<std::size_t>(convention));
}

}  // namespace efakit
