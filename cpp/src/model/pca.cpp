#include "model/pca.hpp"

#include <string>

#include "correlation/dimensions.hpp"
#include "extraction/principal_components.hpp"
#include "rotation/rotate.hpp"

namespace efakit {

Pca components_of(const Sample& sample, std::optional<Index> n_components, bool standardize) {
  const auto refuse = [&](Index most) {
    return InputError(Kind::too_many_factors, "n_components must be from 1 to " + std::to_string(most) +
                                                  ", the number of components that this sample has, not " +
                                                  std::to_string(n_components.value_or(0)) + ".");
  };
  const Index most = max_components(sample);
  const Index asked = n_components.value_or(most);
  if (asked < 1 || asked > most) throw refuse(most);
  const Eigenpairs pairs = principal_components(sample, asked, standardize);
  Index count = asked;
  while (pairs.vectors.col(count - 1).isZero(0)) --count;
  if (n_components && count < asked) throw refuse(count);

  Matrix vectors = to_matrix(pairs.vectors.leftCols(count));
  orient(vectors);
  Matrix loadings = to_matrix(map(vectors) * pairs.values.head(count).cwiseMax(0).cwiseSqrt().asDiagonal());
  const VectorXd reciprocals = units_of(sample, standardize).cwiseInverse();
  Matrix correlations = to_matrix(reciprocals.asDiagonal() * map(loadings));
  return {sample,
          standardize,
          to_vector(pairs.values.head(count)),
          std::move(vectors),
          std::move(loadings),
          std::move(correlations)};
}

}  // namespace efakit
