#include "efakit/batch.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "correlation/pearson/standardized.hpp"

#include "efakit/statistics.hpp"
#include "inference/chi_square.hpp"
#include "inference/distributions.hpp"
#include "inference/robust/estimator.hpp"
#include "linalg/cholesky.hpp"

#include "model/each.hpp"
#include "runtime/checks.hpp"
#include "runtime/parallel.hpp"
#include "study/policy.hpp"

namespace efakit {
namespace {

constexpr Outcome invalid{.objective = not_a_number,
                          .gradient_norm = not_a_number,
                          .rotation_criterion = not_a_number,
                          .chi2 = not_a_number,
                          .status = Status::invalid,
                          .method = Method::automatic};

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

/// The top left corner of one item in a stack of matrices that have `width` columns, flattened row by row.
Matrix take(const Matrix& stack, Index item, Index width, Index rows, Index cols) {
  return to_matrix(
      Eigen::Map<const MatrixXd>(map(stack).col(item).data(), width, rows).topRows(cols).transpose());
}

/// The numbers of one fit, without its sample.
struct Result {
  Extraction extraction;
  Rotated rotated;
  Outcome outcome;
};

void store(Fits& fits, Index item, const Result& result) {
  const auto& [extraction, rotated, outcome] = result;
  const auto put = [&](Matrix& stack, const Matrix& matrix) {
    double* values = &stack(0, item);
    for (Index i = 0; i < matrix.rows(); ++i) {
      for (Index k = 0; k < matrix.cols(); ++k) values[(i * fits.n_factors) + k] = matrix(i, k);
    }
  };
  put(fits.loadings, rotated.loadings);
  put(fits.unrotated_loadings, extraction.loadings);
  put(fits.rotation_matrix, rotated.rotation_matrix);
  put(fits.factor_correlations, rotated.factor_correlations);
  map(fits.uniquenesses).col(item) = map(extraction.uniquenesses);
  map(fits.variance).col(item).head(outcome.n_factors) = map(rotated.variance);
  for (const Index variable : extraction.heywood) {
    fits.heywood[static_cast<std::size_t>((item * fits.n_variables) + variable)] = 1;
  }
  fits.outcomes[static_cast<std::size_t>(item)] = outcome;
}

Result result_of(Fit fit) {
  const Extraction& extraction = fit.extraction;
  const Outcome outcome{
      .objective = extraction.objective,
      .gradient_norm = extraction.gradient_norm,
      .rotation_criterion = fit.rotated.criterion,
      .chi2 = is_robust(fit) ? not_a_number : classical_chi_square(fit).value_or(not_a_number),
      .fingerprint = fingerprint(fit.sample),
      .n_factors = static_cast<int>(fit.n_factors()),
      .n_iterations = extraction.n_iterations,
      .n_extraction_optima = extraction.n_optima,
      .n_rotation_optima = fit.rotated.n_optima,
      .extraction_converged = extraction.converged,
      .rotation_converged = fit.rotated.converged,
      .status = fit.converged() ? Status::ok : Status::not_converged,
      .method = fit.options.method};
  return {std::move(fit.extraction), std::move(fit.rotated), outcome};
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

Fits widened(Fits narrow, const std::vector<std::optional<Result>>& results) {
  int width = 1;
  for (const std::optional<Result>& result : results)
    width = std::max(width, result ? result->outcome.n_factors : 0);
  Fits fits = allocate(narrow.size(), narrow.n_variables, width, narrow.options);
  fits.errors = std::move(narrow.errors);
  fits.findings = std::move(narrow.findings);
  for (Index item = 0; const std::optional<Result>& result : results) {
    if (result) store(fits, item, *result);
    ++item;
  }
  return fits;
}

}  // namespace

Fits fit_each(Index count, Index n_variables, const std::function<Sample(Index)>& sample_of,
              const FactorCount& n_factors, const FitOptions& options) {
  validate_request(n_factors, options, n_variables);
  const Index* number = n_factors.number();
  Fits fits = allocate(count, n_variables, number != nullptr ? *number : 1, options);
  // Under a rule the results wait here until it is known how wide the stacks must be.
  std::vector<std::optional<Result>> waiting(number != nullptr ? 0 : static_cast<std::size_t>(count));
  const double flops_each =
      (number != nullptr ? 1e5 : 1e6) +
      (100 * std::pow(static_cast<double>(n_variables), 2) * static_cast<double>(fits.n_factors));
  const int n_workers = worker_count(count, static_cast<double>(count) * flops_each);
  std::vector<Workspace> workspaces(static_cast<std::size_t>(n_workers));
  std::mutex maps_mutex;
  const auto make = [&](Index item) {
    Sample sample = sample_of(item);
    if (sample.n_variables() == n_variables) return sample;
    throw InputError(Kind::mismatch, "This item has " + std::to_string(sample.n_variables()) +
                                         " variables, but the batch has " + std::to_string(n_variables) +
                                         ".");
  };
  const auto use = [&](Index item, const Sample& sample, Prepared* prepared, int worker) {
    const RowsInUse in_use(sample);
    Minimizer& minimizer = workspaces[static_cast<std::size_t>(worker)].minimizer;
    Fit fit = fit_or_refuse(sample, n_factors, options, minimizer, prepared);
    Findings found = sample.findings();
    append(found, matrix_findings(sample));
    append(found, fit.choices);
    if (!found.empty()) {
      const std::scoped_lock lock(maps_mutex);
      fits.findings.emplace(item, std::move(found));
    }
    if (number != nullptr) {
      store(fits, item, result_of(std::move(fit)));
    } else {
      waiting[static_cast<std::size_t>(item)] = result_of(std::move(fit));
    }
  };
  const auto refuse = [&](Index item, const InputError& error) {
    const std::scoped_lock lock(maps_mutex);
    fits.errors.emplace(item, error);
  };
  for_each_sample({count, n_variables, number != nullptr ? *number : 0,
                   first_settled(n_factors, options, n_variables), make, use, refuse},
                  n_workers);
  return number != nullptr ? std::move(fits) : widened(std::move(fits), waiting);
}

Fits fit_many(const DataStack& datasets, const FactorCount& n_factors, const FitOptions& options,
              const SampleOptions& sample_options) {
  const auto sample_of = [&](Index item) { return Sample(datasets[item], sample_options); };
  return fit_each(datasets.count, datasets.first.cols(), sample_of, n_factors, options);
}

Fits fit_matrices(const DataStack& matrices, const FactorCount& n_factors, std::span<const double> n_obs,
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
  const Index m = outcome.n_factors;
  Extraction extraction{.loadings = take(unrotated_loadings, item, n_factors, n_variables, m),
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
  Rotated rotated{.loadings = take(loadings, item, n_factors, n_variables, m),
                  .rotation_matrix = take(rotation_matrix, item, n_factors, m, m),
                  .factor_correlations = take(factor_correlations, item, n_factors, m, m),
                  .structure = Matrix(n_variables, m),
                  .variance = to_vector(map(variance).col(item).head(m)),
                  .criterion = outcome.rotation_criterion,
                  .converged = outcome.rotation_converged,
                  .n_optima = outcome.n_rotation_optima};
  multiply(rotated.loadings, rotated.factor_correlations, rotated.structure);
  Fit fit{sample, options, std::move(extraction), std::move(rotated)};
  fit.options.method = outcome.method;
  if (const auto found = findings.find(item); found != findings.end()) {
    std::ranges::copy_if(found->second, std::back_inserter(fit.choices),
                         [](const Finding& each) { return each.kind == Kind::fallback; });
  }
  return fit;
}

Matrix Fits::communalities() const {
  Matrix result(n_variables, size(), not_a_number);
  for (Index item = 0; const Outcome& outcome : outcomes) {
    const Eigen::Map<const MatrixXd> rows(map(unrotated_loadings).col(item).data(), n_factors, n_variables);
    if (outcome.n_factors > 0)
      map(result).col(item) = rows.topRows(outcome.n_factors).colwise().squaredNorm().transpose();
    ++item;
  }
  return result;
}

Matrix Fits::tests(const std::function<Sample(Index)>& sample_of) const {
  Matrix result(size(), 2, not_a_number);
  const double flops_each = sample_of ? 1e3 * std::pow(static_cast<double>(n_variables), 2) : 1e3;
  parallel_for(size(), worker_count(size(), static_cast<double>(size()) * flops_each),
               [&](Index item, int /*worker*/) {
                 const Outcome& outcome = outcomes[item];
                 double chi2 = outcome.chi2;
                 if (std::isnan(chi2) && sample_of && outcome.status != Status::invalid) {
                   chi2 = statistics(at(item, sample_of(item))).chi2.value_or(not_a_number);
                 }
                 if (std::isnan(chi2)) return;
                 result(item, 0) = chi2;
                 result(item, 1) = chi_square_upper_tail(
                     chi2, static_cast<double>(degrees_of_freedom(n_variables, outcome.n_factors)));
               });
  return result;
}

}  // namespace efakit
