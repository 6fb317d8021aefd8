#include "rotation/traits.hpp"

#include <algorithm>
#include <array>
#include <cstddef>

#include "efakit/conventions.hpp"
#include "rotation/criterion.hpp"
#include "rotation/problem.hpp"
#include "rotation/promax.hpp"

namespace efakit {
namespace rotation {
namespace {

auto orthomax_of(const Problem& problem) { return orthomax(problem.orthomax_kappa()); }
auto crawford_ferguson_of(const Problem& problem) { return crawford_ferguson(problem.rotation().kappa); }
auto oblimin_of(const Problem& problem) {
  return oblimin(problem.rotation().gamma, problem.loadings().rows());
}
auto bifactor_of(const Problem& /*problem*/) { return bifactor(); }
auto target_of(const Problem& problem) { return distance_to(problem.weighted(problem.rotation().target)); }
/// Delta is added to squared loadings, so it is scaled as they are. The limits keep it a normal double.
auto geomin_of(const Problem& problem) {
  const double delta =
      geomin_delta(problem.rotation(), problem.rules().convention, problem.loadings().cols());
  return geomin(std::clamp(delta / problem.unit() / problem.unit(), 1e-100, 1e100));
}
auto bigeomin_of(const Problem& problem) { return of_group_factors(geomin_of(problem)); }

// The orthomax weights gamma (Crawford and Ferguson 1970).
double varimax_weight(double /*p*/, double /*m*/) { return 1; }
double quartimax_weight(double /*p*/, double /*m*/) { return 0; }
double equamax_weight(double /*p*/, double m) { return m / 2; }
double parsimax_weight(double p, double m) { return p * (m - 1) / std::max(p + m - 2, 1.0); }

// These criteria have local optima even where the structure is clear.
constexpr Effort wide{.least = 16, .per_optimum = 30, .most = 400};
constexpr Effort wider{.least = 40, .per_optimum = 30, .most = 400};
constexpr Effort targeted{.least = 16, .per_optimum = 16, .most = 200};

constexpr std::array table{
    Traits{.method = RotationMethod::none, .criterion = nullptr},
    Traits{.method = RotationMethod::varimax, .criterion = orthomax_of, .orthomax_weight = varimax_weight},
    Traits{
        .method = RotationMethod::quartimax, .criterion = orthomax_of, .orthomax_weight = quartimax_weight},
    Traits{.method = RotationMethod::equamax,
           .criterion = orthomax_of,
           .orthomax_weight = equamax_weight,
           .reports_crawford_ferguson = true},
    Traits{.method = RotationMethod::parsimax,
           .criterion = orthomax_of,
           .orthomax_weight = parsimax_weight,
           .reports_crawford_ferguson = true},
    Traits{.method = RotationMethod::geomin_orthogonal,
           .criterion = geomin_of,
           .degree = 2,
           .parameter = "delta",
           .if_clear = wide,
           .if_unclear = wider},
    Traits{.method = RotationMethod::bifactor,
           .criterion = bifactor_of,
           .if_clear = wider,
           .if_unclear = wider,
           .has_general_factor = true},
    Traits{.method = RotationMethod::target_orthogonal,
           .criterion = target_of,
           .degree = 2,
           .parameter = "target",
           .if_clear = targeted,
           .if_unclear = targeted},
    Traits{.method = RotationMethod::promax,
           .criterion = orthomax_of,
           .is_oblique = true,
           .parameter = "power",
           .orthomax_weight = varimax_weight,
           .second_stage = promax},
    Traits{
        .method = RotationMethod::oblimin, .criterion = oblimin_of, .is_oblique = true, .parameter = "gamma"},
    Traits{.method = RotationMethod::geomin,
           .criterion = geomin_of,
           .degree = 2,
           .is_oblique = true,
           .parameter = "delta",
           .if_clear = wide,
           .if_unclear = wider},
    Traits{.method = RotationMethod::crawford_ferguson,
           .criterion = crawford_ferguson_of,
           .is_oblique = true,
           .parameter = "kappa"},
    Traits{.method = RotationMethod::target,
           .criterion = target_of,
           .degree = 2,
           .is_oblique = true,
           .parameter = "target",
           .if_clear = targeted,
           .if_unclear = targeted},
    Traits{.method = RotationMethod::bifactor_oblique,
           .criterion = bifactor_of,
           .is_oblique = true,
           .if_clear = wider,
           .if_unclear = wider,
           .has_general_factor = true},
    Traits{.method = RotationMethod::bigeomin,
           .criterion = bigeomin_of,
           .degree = 2,
           .is_oblique = true,
           .parameter = "delta",
           .if_clear = wider,
           .if_unclear = wider,
           .has_general_factor = true},
    Traits{.method = RotationMethod::bigeomin_orthogonal,
           .criterion = bigeomin_of,
           .degree = 2,
           .parameter = "delta",
           .if_clear = wider,
           .if_unclear = wider,
           .has_general_factor = true},
};
static_assert(has_every_row(table, &Traits::method), "Each RotationMethod needs a name and a row, in order.");

}  // namespace

const Traits& traits_of(RotationMethod method) { return table.at(static_cast<std::size_t>(method)); }

}  // namespace rotation

bool is_oblique(RotationMethod method) { return rotation::traits_of(method).is_oblique; }

bool has_general_factor(RotationMethod method) { return rotation::traits_of(method).has_general_factor; }

std::string_view parameter_of(RotationMethod method) { return rotation::traits_of(method).parameter; }

double geomin_delta(const Rotation& rotation, Convention convention, Index n_factors) {
  return rotation.delta.value_or(
      rules_of(convention).geomin_deltas.at(std::clamp<Index>(n_factors, 2, 4) - 2));
}

bool is_normalized(const Rotation& rotation, Convention convention) {
  if (rotation.method == RotationMethod::none) return false;
  return rotation.normalize.value_or(rules_of(convention).normalizes_every_rotation ||
                                     rotation::traits_of(rotation.method).is_orthomax());
}

}  // namespace efakit
