#include "extraction/textbook_path.hpp"

#include <utility>

#include "extraction/start.hpp"
#include "linalg/top_eigenpairs.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

// The change of a uniqueness in one step at which the minimiser takes over. Of 1,673 problems from real
// tables, taking over at 3e-3 led 6 to a worse optimum than the textbook's, at 1e-3 one, and at this none.
constexpr double slowed = 3e-4;

}  // namespace

std::optional<Destination> textbook_destination(const Criterion& criterion, Bounds& bounds,
                                                VectorXd uniquenesses, Index n_factors, Spectrum& known,
                                                int most_steps) {
  const VectorXd scale = criterion.scale(uniquenesses);
  BlockOptions block{.tolerance = slowed, .max_columns = 100 * (n_factors + 2), .start = {}};
  for (int step = 1; !known.keeps_gap_until(uniquenesses); ++step) {
    checkpoint();
    TopEigenpairs pairs =
        top_eigenpairs(Reduced(criterion.correlations(), scale, uniquenesses), n_factors, block);
    Parameters next = start_from(loadings_from(pairs, scale));
    bounds.enforce(next.uniquenesses());
    const double change = (next.uniquenesses() - uniquenesses).cwiseAbs().maxCoeff();
    const bool has_slowed = change < slowed * bounds.refinement(uniquenesses);
    if (has_slowed || step == most_steps) return Destination{std::move(next), has_slowed};
    uniquenesses = next.uniquenesses();
    block.start = std::move(pairs.vectors);
  }
  return {};
}

}  // namespace efakit
