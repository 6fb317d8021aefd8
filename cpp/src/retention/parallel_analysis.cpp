#include "retention/parallel_analysis.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "correlation/dimensions.hpp"
#include "correlation/inverse.hpp"
#include "correlation/smoothing.hpp"
#include "correlation/state.hpp"
#include "efakit/description.hpp"
#include "efakit/fit.hpp"
#include "extraction/sparse_components.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/decompositions.hpp"
#include "linalg/eigenvalue_batch.hpp"
#include "linalg/products.hpp"
#include "retention/design_effect.hpp"
#include "retention/null_model.hpp"
#include "retention/sparse_null.hpp"
#include "runtime/checks.hpp"
#include "runtime/message.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

constexpr Message lacks_n_obs{"needs_n_obs", Kind::needs_n_obs,
                              "Parallel analysis needs the number of observations: give n_obs.",
                              "平行分析需要个案数 n_obs。"};

Vector observed_eigenvalues(const Sample& sample, ParallelKind kind) {
  if (kind == ParallelKind::components && !has_spectrum(sample) && sample.has_row_products()) {
    // Six more than can be kept, for the scree. The last of a flat spectrum come out under 0.5% low.
    const VectorXd ones = VectorXd::Ones(sample.n_variables());
    return to_vector(sparse_components(sample, ones, most_leading_factors + 6, 0.005).values);
  }
  if (kind == ParallelKind::components) return eigenvalues(sample);
  if (sample.summary().smoothed) {
    throw InputError(
        Kind::undefined,
        "A smoothed matrix is nearly singular, so its squared multiple correlations are near 1 and mean "
        "nothing. Use kind=\"components\".");
  }
  const CorrelationInverse inverse = invert(sample, "Parallel analysis of factors");
  MatrixXd reduced = map(sample.corr());
  reduced.diagonal() -= inverse.diagonal.cwiseInverse();
  return to_vector(eigenvalues_of(reduced));
}

/// Puts squared multiple correlations on the diagonal, after smoothing a draw that has none.
void reduce(MatrixXd& corr, MatrixXd& factor) {
  factor = corr;
  if (!cholesky(factor)) {
    mirror_lower(corr);
    factor = corr = map(nearest_correlation(to_matrix(corr)));
    if (!cholesky(factor)) throw InputError(Kind::singular, "A simulated correlation matrix has no inverse.");
  }
  invert_lower(factor);
  corr.diagonal() -= factor.colwise().squaredNorm().cwiseInverse().transpose();
}

struct Workspace {
  explicit Workspace(const NullModel& shared)
      : model(shared), matrix(MatrixXd::Zero(shared.size, shared.size)), batch(shared.size) {}

  NullModel model;
  MatrixXd matrix;
  MatrixXd factor;
  EigenvalueBatch batch;
};

}  // namespace

MatrixXd null_eigenvalues(const NullModel& model, const ParallelOptions& options, Index first_stream,
                          Progress progress) {
  const auto size = static_cast<double>(model.size);
  const auto count = static_cast<double>(options.n_replications);
  const Index capacity = EigenvalueBatch::capacity(model.size);
  const Index n_batches = ((options.n_replications - 1) / capacity) + 1;
  const int n_workers = worker_count(n_batches, count * (model.flops + (size * size * (size + 200))));
  require_memory((count * size) + (8 * n_workers * size * size), "parallel analysis");

  MatrixXd values(options.n_replications, model.size);
  std::vector<std::optional<Workspace>> workspaces(n_workers);
  const auto run_batch = [&](Index item, int worker) {
    std::optional<Workspace>& slot = workspaces[worker];
    Workspace& work = slot ? *slot : slot.emplace(model);
    const Index first = item * capacity;
    const Index last = std::min(first + capacity, options.n_replications);
    for (Index replicate = first; replicate < last; ++replicate) {
      checkpoint();
      Random random(options.seed, first_stream + replicate);
      work.model.draw(random, work.matrix);
      if (options.kind == ParallelKind::factors) reduce(work.matrix, work.factor);
      work.batch.add(work.matrix);
    }
    values.middleRows(first, last - first) = work.batch.solve().transpose();
  };
  parallel_for(n_batches, n_workers, run_batch, progress);
  return values;
}

double quantile_of(double* values, Index count, double quantile) {
  const double position = quantile * static_cast<double>(count - 1);
  double* below = values + static_cast<Index>(position);
  double* end = values + count;
  std::nth_element(values, below, end);
  if (below + 1 == end) return *below;
  return std::lerp(*below, *std::min_element(below + 1, end), position - std::floor(position));
}

void validate(const ParallelOptions& options) {
  if (options.n_replications < 1) throw InputError(Kind::option, "n_replications must be 1 or more.");
  if (std::isnan(options.quantile) || options.quantile <= 0 || options.quantile > 1) {
    throw InputError(Kind::option, "quantile must be above 0 and at most 1, such as 0.95, but it is " +
                                       text(options.quantile) + ".");
  }
}

ParallelAnalysis parallel_analysis(const Sample& sample, const ParallelOptions& options) {
  validate(options);
  const RowsInUse in_use(sample);
  const std::optional<double> n_obs = independent_rows(sample);
  if (!n_obs) throw InputError(lacks_n_obs());
  const Index p = sample.n_variables();
  ParallelAnalysis result{.correlation = sample.summary().method, .options = options};
  const bool is_sparse = sample.state().sparse != nullptr;
  result.permuted = is_sparse || needs_permutations(sample);
  result.observed = observed_eigenvalues(sample, options.kind);
  const Index length = std::ssize(result.observed);
  const auto of_drawn = [&](const Sample& drawn) { return observed_eigenvalues(drawn, options.kind); };
  MatrixXd values =
      is_sparse ? sparse_null_eigenvalues(sample, std::min(length, max_components(sample)), options, of_drawn)
                : null_eigenvalues(result.permuted ? permutation_null(sample) : normal_null(p, *n_obs),
                                   options, 0, Progress::counted);

  const Index rank = std::min(p, values.cols());
  result.threshold = result.null_mean = Vector(length);
  for (Index j = 0; j < rank; ++j) {
    result.null_mean[j] = values.col(j).mean();
    result.threshold[j] = quantile_of(values.col(j).data(), values.rows(), options.quantile);
  }
  Index& kept = result.n_factors;
  while (kept < rank && result.observed[kept] > std::max(result.threshold[kept], 0.0) + least_eigenvalue)
    ++kept;
  if (!has_spectrum(sample)) kept = std::min(kept, most_leading_factors);
  return result;
}

}  // namespace efakit
