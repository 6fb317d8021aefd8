#include "efakit/batch.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <string>

#include "correlation/pearson/standardized.hpp"
#include "extraction/methods.hpp"
#include "inference/chi_square.hpp"
#include "inference/distributions.hpp"
#include "linalg/cholesky.hpp"
#include "model/fit.hpp"
#include "runtime/checks.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

constexpr Outcome invalid{not_a_number, not_a_number, not_a_number,   not_a_number, 0, 0, 0, 0,
                          false,        false,        Status::invalid};

/// Workers' buffers on cache lines of their own.
struct alignas(128) Workspace {
  Minimizer minimizer;
};

/// Sums that give each variable another weight, so that an exchange of two shows as well.
double fingerprint(const Sample& sample) {
  const Index p = sample.n_variables();
  const VectorXd weights = VectorXd::LinSpaced(p, 1, 2).cwiseAbs2() / 4;
  VectorXd terms(p);
  if (sample.is_deferred()) {
    data_operator(sample)->apply(weights, terms);
  } else {
    DenseOperator(sample.corr()).apply(weights, terms);
  }
  const auto deviations = map(sample.std_dev()).array();
  terms.array() += deviations / (deviations + deviations[0]);
  if (!sample.mean().empty())
    terms.array() += map(sample.mean()).array() / (map(sample.mean()).array().abs() + deviations);
  return weights.dot(terms) + sum_of_logs(sample.std_dev().data(), p);
}

void put(Matrix& stack, Index item, const Matrix& matrix) {
  Eigen::Map<MatrixXd>(&stack(0, item), matrix.cols(), matrix.rows()) = map(matrix).transpose();
}

Matrix take(const Matrix& stack, Index item, Index cols) {
  return to_matrix(
      Eigen::Map<const MatrixXd>(map(stack).col(item).data(), cols, stack.rows() / cols).transpose());
}

void store(Fits& fits, Index item, const Fit& fit) {
  const Extraction& extraction = fit.extraction;
  put(fits.loadings, item, fit.loadings());
  put(fits.unrotated_loadings, item, extraction.loadings);
  put(fits.rotation_matrix, item, fit.rotated.rotation_matrix);
  put(fits.factor_correlations, item, fit.rotated.factor_correlations);
  map(fits.uniquenesses).col(item) = map(fit.uniquenesses());
  map(fits.variance).col(item) = map(fit.rotated.variance);
  for (const Index variable : extraction.heywood) {
    fits.heywood[static_cast<std::size_t>((item * fits.n_variables) + variable)] = 1;
  }
  fits.outcomes[static_cast<std::size_t>(item)] = {
      .objective = extraction.objective,
      .gradient_norm = extraction.gradient_norm,
      .rotation_criterion = fit.rotated.criterion,
      .chi2 = chi_square(fit).value_or(not_a_number),
      .fingerprint = fingerprint(fit.sample),
      .n_iterations = extraction.n_iterations,
      .n_extraction_optima = extraction.n_optima,
      .n_rotation_optima = fit.rotated.n_optima,
      .extraction_converged = extraction.converged,
      .rotation_converged = fit.rotated.converged,
      .status = fit.converged() ? Status::ok : Status::not_converged};
}

Fits allocate(Index count, Index p, Index m, const FitOptions& options) {
  require_memory(static_cast<double>(count) * static_cast<double>((2 * m * (p + m)) + (2 * p) + m + 8),
                 "the results");
  const auto stack = [count](Index rows) { return Matrix(rows, count, not_a_number); };
  return {.n_variables = p,
          .n_factors = m,
          .options = options,
          .loadings = stack(p * m),
          .unrotated_loadings = stack(p * m),
          .rotation_matrix = stack(m * m),
          .factor_correlations = stack(m * m),
          .uniquenesses = stack(p),
          .variance = stack(m),
          .heywood = std::vector<unsigned char>(static_cast<std::size_t>(p * count)),
          .outcomes = std::vector<Outcome>(static_cast<std::size_t>(count), invalid),
          .errors = {}};
}

}  // namespace

Fits fit_each(Index count, Index n_variables, const std::function<Sample(Index)>& sample_of, Index n_factors,
              const FitOptions& options) {
  validate_all(options, n_variables, n_factors);
  Fits fits = allocate(count, n_variables, n_factors, options);
  const double flops_each =
      1e5 + (100 * std::pow(static_cast<double>(n_variables), 2) * static_cast<double>(n_factors));
  const int n_workers = worker_count(count, static_cast<double>(count) * flops_each);
  std::vector<Workspace> workspaces(static_cast<std::size_t>(n_workers));
  std::mutex errors_mutex;
  const auto fit_item = [&](Index item, int worker) {
    try {
      const Sample sample = sample_of(item);
      if (sample.n_variables() != n_variables) {
        throw InputError(Kind::mismatch, "This item has " + std::to_string(sample.n_variables()) +
                                             " variables, but the batch has " + std::to_string(n_variables) +
                                             ".");
      }
      Minimizer& minimizer = workspaces[static_cast<std::size_t>(worker)].minimizer;
      store(fits, item, with_rotation(sample, options, extract(sample, n_factors, options, minimizer)));
    } catch (const InputError& error) {
      const std::scoped_lock lock(errors_mutex);
      fits.errors.emplace(item, error);
    }
  };
  parallel_for(count, n_workers, fit_item, Progress::counted);
  return fits;
}

Fits fit_many(const DataStack& datasets, Index n_factors, const FitOptions& options,
              const SampleOptions& sample_options) {
  const auto sample_of = [&](Index item) { return Sample(datasets[item], sample_options); };
  return fit_each(datasets.count, datasets.first.cols(), sample_of, n_factors, options);
}

Fits fit_matrices(const DataStack& matrices, Index n_factors, std::span<const double> n_obs,
                  const FitOptions& options) {
  if (matrices.first.rows() != matrices.first.cols()) {
    throw InputError("The matrices must be square, not " + std::to_string(matrices.first.rows()) + " x " +
                     std::to_string(matrices.first.cols()) + ". For data sets, use fit_many.");
  }
  if (n_obs.size() > 1 && std::ssize(n_obs) != matrices.count) {
    throw InputError(Kind::option, "n_obs must be one number, or one for each of the " +
                                       std::to_string(matrices.count) + " matrices.");
  }
  const auto sample_of = [&](Index item) {
    if (n_obs.empty()) return Sample::from_matrix(matrices[item]);
    return Sample::from_matrix(matrices[item], n_obs[n_obs.size() == 1 ? 0 : static_cast<std::size_t>(item)]);
  };
  return fit_each(matrices.count, matrices.first.cols(), sample_of, n_factors, options);
}

Fit Fits::at(Index item, const Sample& sample) const {
  const Outcome& outcome = outcomes.at(static_cast<std::size_t>(item));
  if (outcome.status == Status::invalid) throw errors.at(item);
  // Another processor, or another release, may round the sum otherwise.
  const double rounding = 1e-11 * (static_cast<double>(n_variables) + std::abs(outcome.fingerprint));
  if (sample.n_variables() != n_variables ||
      !(std::abs(fingerprint(sample) - outcome.fingerprint) < rounding)) {
    throw InputError(Kind::mismatch, "The data of item " + std::to_string(item) +
                                         " have changed since the batch was fitted.");
  }
  Extraction extraction{.loadings = take(unrotated_loadings, item, n_factors),
                        .uniquenesses = to_vector(map(uniquenesses).col(item)),
                        .objective = outcome.objective,
                        .converged = outcome.extraction_converged,
                        .n_iterations = outcome.n_iterations,
                        .gradient_norm = outcome.gradient_norm,
                        .heywood = {},
                        .n_optima = outcome.n_extraction_optima};
  for (Index i = 0; i < n_variables; ++i) {
    if (heywood[static_cast<std::size_t>((item * n_variables) + i)] != 0) extraction.heywood.push_back(i);
  }
  Rotated rotated{.loadings = take(loadings, item, n_factors),
                  .rotation_matrix = take(rotation_matrix, item, n_factors),
                  .factor_correlations = take(factor_correlations, item, n_factors),
                  .structure = Matrix(n_variables, n_factors),
                  .variance = to_vector(map(variance).col(item)),
                  .criterion = outcome.rotation_criterion,
                  .converged = outcome.rotation_converged,
                  .n_optima = outcome.n_rotation_optima};
  multiply(rotated.loadings, rotated.factor_correlations, rotated.structure);
  return {sample, options, std::move(extraction), std::move(rotated)};
}

Matrix Fits::communalities() const {
  Matrix result(n_variables, size());
  const Eigen::Map<const MatrixXd> rows(unrotated_loadings.data(), n_factors, n_variables * size());
  map(result).reshaped() = rows.colwise().squaredNorm().transpose();
  return result;
}

Vector Fits::p_values() const {
  const auto df = static_cast<double>(degrees_of_freedom(n_variables, n_factors));
  Vector result(outcomes.size());
  std::ranges::transform(outcomes, result.begin(), [df](const Outcome& outcome) {
    return std::isnan(outcome.chi2) ? not_a_number : chi_square_upper_tail(outcome.chi2, df);
  });
  return result;
}

}  // namespace efakit
