#include "extraction/refactoring.hpp"

#include <algorithm>
#include <utility>

#include "correlation/effective_rows.hpp"
#include "efakit/conventions.hpp"
#include "extraction/start.hpp"
#include "extraction/traits.hpp"
#include "linalg/anderson.hpp"
#include "linalg/top_eigenpairs.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

/// Damped Anderson steps, with plain ones for a while after any that made things worse.
class Accelerator {
 public:
  explicit Accelerator(Index size) : anderson_(size, memory) {}

  /// Alpha's iteration cycles where eigenvalues m and m + 1 are close.
  [[nodiscard]] bool is_stuck() const { return n_idle_ > most_idle_steps; }

  void advance(VectorXd& point, const In& image, Bounds& bounds) {
    const double change = (image.col(0) - point).norm();
    n_idle_ = change < progress * least_change_ ? 0 : n_idle_ + 1;
    if (n_idle_ == 0) least_change_ = change;
    if (n_plain_left_ < 0 && change > 2 * last_change_) {
      point = plain_;
      anderson_.forget();
      n_plain_left_ = plain_steps;
      return;
    }
    last_change_ = change;
    plain_ = point + damping * (image.col(0) - point);
    if (n_plain_left_-- > 0) {
      point = plain_;
      return;
    }
    anderson_.advance(point, plain_);
    point = point.cwiseMin(1);
    bounds.enforce(point);
  }

 private:
  // Heuristics, which do not move a fixed point. Damping stops alpha's plain steps from oscillating.
  static constexpr double damping = 0.7;
  static constexpr Index memory = 8;
  static constexpr int plain_steps = 5;
  // The iteration is stuck after so many steps that do not bring the change under this share of its least.
  static constexpr int most_idle_steps = 100;
  static constexpr double progress = 0.9;

  Anderson anderson_;
  VectorXd plain_;
  double last_change_ = infinity;
  double least_change_ = infinity;
  int n_plain_left_ = 0;
  int n_idle_ = 0;
};

}  // namespace

VectorXd first_uniquenesses(const Task& task) {
  if (!task.options.start.empty()) return task.given_start();
  if (const auto inverse = is_short_of_rows(task.sample) ? std::nullopt : try_invert(task.sample)) {
    task.bounds.offer(*inverse);
    return inverse->diagonal.cwiseInverse();
  }
  VectorXd left = start_at_components(task.sample, task.n_factors).uniquenesses();
  task.bounds.offer_for_wide(left);
  task.bounds.enforce(left);
  return left;
}

bool is_textbook(const FitOptions& options) {
  return is_one_step(options) ||
         (traits_of(options.method).has_textbook_form && rules_of(options.convention).communality_tolerance);
}

Extraction with_remaining_variance(Eigenpairs pairs, const VectorXd& scale, double magnitude) {
  // Eigenvalues that are zero but for rounding would leave loadings of 1e-8.
  for (double& value : pairs.values) value = value > 64 * epsilon * magnitude ? value : 0;
  const MatrixXd loadings = loadings_from(pairs, scale);
  Extraction result;
  result.loadings = to_matrix(loadings);
  result.uniquenesses = to_vector((1 - loadings.rowwise().squaredNorm().array()).max(0.0).matrix());
  result.objective = not_a_number;
  return result;
}

Extraction refactor(const Task& task, Scaling scaling) {
  const FitOptions& options = task.options;
  const Correlations correlations(task.sample);
  const bool accelerates = !is_textbook(options);
  const double tolerance = rules_of(options.convention).communality_tolerance.value_or(options.tol);
  VectorXd uniquenesses = first_uniquenesses(task);
  Accelerator accelerator(accelerates ? uniquenesses.size() : 0);
  // An accelerated step needs no more accuracy than a small share of the distance that is left.
  const double full_accuracy = BlockOptions().tolerance;
  BlockOptions block{.tolerance = accelerates ? 1e-3 : full_accuracy,
                     .max_columns = 400 * (task.n_factors + 2),
                     .start = {}};
  for (int iteration = 1;; ++iteration) {
    checkpoint();
    const VectorXd scale = scaling(task, uniquenesses);
    TopEigenpairs pairs = top_eigenpairs(Reduced(correlations, scale, uniquenesses), task.n_factors, block);
    Extraction result = with_remaining_variance(pairs, scale, scale.cwiseAbs2().minCoeff());
    task.bounds.enforce(map(result.uniquenesses));
    result.n_iterations = iteration;
    result.gradient_norm = (map(result.uniquenesses) - uniquenesses).cwiseAbs().maxCoeff();
    // A convention's own stopping rule stays as it is.
    const double refinement = accelerates ? task.bounds.refinement(uniquenesses) : 1;
    const bool is_accurate =
        pairs.is_full ||
        (pairs.converged && block.tolerance <= refinement * std::max(tolerance, full_accuracy));
    result.converged = is_accurate && result.gradient_norm < refinement * tolerance;
    if (result.converged || iteration >= options.max_iter || accelerator.is_stuck()) return result;
    block.start = std::move(pairs.vectors);
    if (accelerates) {
      accelerator.advance(uniquenesses, map(result.uniquenesses), task.bounds);
      block.tolerance = std::max(result.gradient_norm / 300, refinement * full_accuracy);
    } else {
      uniquenesses = map(result.uniquenesses);
    }
  }
}

}  // namespace efakit
