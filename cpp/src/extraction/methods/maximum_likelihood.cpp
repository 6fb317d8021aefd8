// Maximum likelihood (Lawley and Maxwell 1971).
#include <optional>
#include <utility>

#include "correlation/effective_rows.hpp"
#include "extraction/iterative.hpp"
#include "extraction/large/optimum.hpp"
#include "runtime/message.hpp"

namespace efakit {
namespace {

// Along a negative eigenvalue, the likelihood grows without limit as Sigma becomes singular.
constexpr Message indefinite{
    "no_likelihood", Kind::indefinite,
    "Maximum likelihood needs correlations that data could have, but the matrix is indefinite: its smallest "
    "eigenvalue is {smallest_eigenvalue}. Pass smooth=True to the Sample to use the nearest correlation "
    "matrix. "
    "Principal components, principal axis and ULS accept it as it is.",
    "最大似然法要求相关矩阵是半正定的，但其最小特征值为 {smallest_eigenvalue}。"
    "smooth=True 可改用最接近的相关矩阵。"
    "主成分分析法、主轴因式分解法和未加权最小平方法可直接使用该矩阵。"};

std::optional<Extraction> extract_large(const Task& task, const Correlations& correlations) {
  if (!large::suits(correlations.size(), task.n_factors)) return {};
  std::optional<large::Root> root = large::Root::of(correlations, task.n_factors);
  if (!root) return {};
  const double offset = is_short_of_rows(task.sample) ? 0 : root->log_determinant().value_or(0);
  return minimize_over_scores(task, maximum_likelihood(correlations, offset), std::move(*root));
}

}  // namespace

Criterion maximum_likelihood(const Correlations& correlations, double log_determinant) {
  return {correlations, {.formula = Formula::likelihood, .constant = log_determinant}};
}

Extraction extract_maximum_likelihood(const Task& task) {
  constexpr auto purpose = "Maximum likelihood";
  const Correlations correlations(task.sample);
  if (is_short_of_rows(task.sample) && task.sample.is_indefinite())
    throw InputError(indefinite({{"smallest_eigenvalue", task.sample.smallest_eigenvalue()}}));
  if (std::optional<Extraction> found = extract_large(task, correlations)) return std::move(*found);
  std::optional<CorrelationInverse> inverse;
  double offset = 0;
  if (starts_from_inverse(task)) {
    inverse = invert(task.sample, purpose);
    offset = inverse->log_determinant;
  } else if (!is_short_of_rows(task.sample)) {
    offset = log_determinant(task.sample, purpose);
  }
  return minimize_criterion(task, maximum_likelihood(correlations, offset), inverse);
}

}  // namespace efakit
