#include "extraction/incomplete/imputed.hpp"

#include <cmath>
#include <vector>

#include "efakit/errors.hpp"
#include "extraction/methods.hpp"
#include "linalg/products.hpp"
#include "runtime/checks.hpp"
#include "runtime/draws.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

/// A column for each row. A gap gets its expectation, plus a draw of the unique part.
MatrixXd imputed_rows(RowLikelihood& likelihood, const RowModel& point, Random random) {
  const ObservedValues& observed = likelihood.observed();
  RowModel unused;
  likelihood.evaluate(point, unused);
  require_memory(static_cast<double>(observed.rows.size()), "a copy of the incomplete rows");
  MatrixXd rows = multiply(point.slopes(), likelihood.scores());
  const Index p = rows.rows();
  const VectorXd deviations = point.uniquenesses().cwiseSqrt();
  std::vector<char> is_present;
  Vector noise;
  for (Index g = 0; g < observed.n_patterns(); ++g) {
    if (g % 64 == 0) checkpoint();
    observed.variables_of_pattern.write(g, is_present);
    noise.resize(p - observed.variables_of_pattern.n_members(g));
    for (Index i = observed.first_rows[g]; i < observed.first_rows[g + 1]; ++i) {
      draw_normals(random, noise);
      const double scale = 1 / observed.rows(p, i);
      for (Index j = 0, k = 0; j < p; ++j)
        rows(j, i) = is_present[j] != 0 ? scale * observed.rows(j, i)
                                        : (scale * rows(j, i)) + (deviations[j] * noise[k++]);
    }
  }
  return rows;
}

}  // namespace

std::optional<RowModel> start_from_imputed_rows(RowLikelihood& likelihood, const RowModel& point,
                                                std::uint64_t seed) {
  const ObservedValues& observed = likelihood.observed();
  if (observed.rows.cols() < observed.n_rows) return {};
  const MatrixXd rows = imputed_rows(likelihood, point, Random(seed));
  try {
    const Sample complete(DataView(rows).transposed(),
                          {.weights = to_vector(observed.rows.row(rows.rows()).cwiseAbs2().transpose())});
    const RowsInUse in_use(complete, true);
    // It is only a start, so a rough one will do.
    const FitOptions options{.method = Method::ml,
                             .standardize = false,
                             .start = to_vector(point.uniquenesses()),
                             .start_loadings = to_matrix(point.loadings()),
                             .tol = 1e-3,
                             .seed = seed};
    Minimizer minimizer;
    const Extraction found = extract(complete, point.n_factors(), options, minimizer);
    if (found.n_optima == 1) return {};
    RowModel start = point;
    start.loadings() = map(found.loadings);
    start.uniquenesses() = map(found.uniquenesses);
    return start;
  } catch (const InputError&) {
    return {};  // Their matrix may be singular, or the factors too many for so few rows.
  }
}

}  // namespace efakit
