#include "study/stacks.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <utility>

#include "linalg/products.hpp"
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

constexpr std::array all_stacks{&Fits::loadings,      &Fits::unrotated_loadings, &Fits::rotation_matrix,
                                &Fits::uniquenesses,  &Fits::variance,           &Fits::factor_correlations,
                                &Fits::target_columns};

Positions known_in(const Matrix& stack, Index item) {
  const auto values = map(stack).col(item).array();
  Positions known;
  if (values.hasNaN()) {
    for (Index i = 0; i < values.size(); ++i) {
      if (!std::isnan(values[i])) known.list.push_back(i);
    }
  }
  return known;
}

Matrix unstack(const Matrix& stack, Index item, Index width, const Positions& rows, Index n_rows,
               const Positions& columns, Index n_columns) {
  const double* values = map(stack).col(item).data();
  Matrix matrix(n_rows, n_columns);
  for (Index k = 0; k < n_columns; ++k) {
    for (Index i = 0; i < n_rows; ++i) matrix(i, k) = values[(rows[i] * width) + columns[k]];
  }
  return matrix;
}

Vector unstack(const Matrix& stack, Index item, const Positions& rows, Index count) {
  Vector vector(static_cast<std::size_t>(count));
  for (Index i = 0; i < count; ++i) map(vector)[i] = stack(rows[i], item);
  return vector;
}

std::span<unsigned char> heywood_flags(Fits& fits, Index item) {
  return {fits.heywood.data() + (item * fits.n_variables), static_cast<std::size_t>(fits.n_variables)};
}

template <class Value>
void copy_entry(const std::map<Index, Value>& from, Index item, std::map<Index, Value>& to, Index place) {
  if (const auto found = from.find(item); found != from.end()) to.emplace(place, found->second);
}

}  // namespace

void put(Matrix& stack, Index item, Index width, const Matrix& matrix, const Positions& rows,
         const Positions& columns) {
  for (Index k = 0; k < matrix.cols(); ++k) {
    double* const column = &stack(columns[k], item);
    for (Index i = 0; i < matrix.rows(); ++i) column[rows[i] * width] = matrix(i, k);
  }
}

void put(Matrix& stack, Index item, const Vector& vector, const Positions& rows) {
  for (Index i = 0; const double value : vector) stack(rows[i++], item) = value;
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

Fits emptied(const Fits& fits, Index width) {
  Fits empty = allocate(fits.size(), fits.n_variables, width, fits.options);
  empty.errors = fits.errors;
  empty.findings = fits.findings;
  empty.moments = fits.moments;
  empty.is_rolling = fits.is_rolling;
  return empty;
}

Fits widened(const Fits& narrow, const std::vector<std::optional<StackedItem>>& items) {
  int width = 1;
  for (const std::optional<StackedItem>& each : items)
    width = std::max(width, each ? each->outcome.n_factors : 0);
  Fits fits = emptied(narrow, width);
  for (Index item = 0; const std::optional<StackedItem>& each : items) {
    if (each) store(fits, item, *each);
    ++item;
  }
  return fits;
}

int workers_for(const Fits& fits, double least_flops) {
  const double each = least_flops + (100 * std::pow(static_cast<double>(fits.n_variables), 2) *
                                     static_cast<double>(fits.n_factors));
  return worker_count(fits.size(), static_cast<double>(fits.size()) * each);
}

void store(Fits& fits, Index item, const StackedItem& stacked) {
  const auto& [extraction, rotated, described, variables, places, target_columns] = stacked;
  const Index width = fits.n_factors;
  put(fits.loadings, item, width, rotated.loadings, variables, places);
  put(fits.unrotated_loadings, item, width, extraction.loadings, variables, {});
  put(fits.rotation_matrix, item, width, rotated.rotation_matrix, {}, places);
  put(fits.factor_correlations, item, width, rotated.factor_correlations, places, places);
  put(fits.uniquenesses, item, extraction.uniquenesses, variables);
  put(fits.variance, item, rotated.variance, places);
  if (!target_columns.empty()) put(fits.target_columns, item, width, target_columns, {}, places);
  const std::span flags = heywood_flags(fits, item);
  std::ranges::fill(flags, 0);
  for (const Index variable : extraction.heywood) flags[static_cast<std::size_t>(variables[variable])] = 1;
  Outcome& outcome = fits.outcomes[static_cast<std::size_t>(item)] = described;
  outcome.rotation_criterion = rotated.criterion;
  outcome.n_rotation_optima = rotated.n_optima;
  outcome.rotation_converged = rotated.converged;
  outcome.status = extraction.converged && rotated.converged ? Status::ok : Status::not_converged;
}

void store_extras(Fits& fits, Index item, const Fit& fit, std::mutex& mutex, const Positions& variables) {
  Findings found = fit.sample.findings();
  append(found, matrix_findings(fit.sample));
  append(found, fit.choices);
  if (found.empty() && fit.sample.has_correlations()) return;
  for (Finding& each : found) each = in_batch(std::move(each), variables);
  const std::scoped_lock lock(mutex);
  if (!found.empty()) fits.findings.insert_or_assign(item, std::move(found));
  if (fit.sample.has_correlations()) return;
  Matrix& moments = fits.moments[item] = Matrix(fit.sample.n_variables(), 2);
  map(moments) << map(fit.sample.mean()), map(fit.sample.std_dev());
}

Finding in_batch(Finding finding, const Positions& variables) {
  for (Index& variable : finding.variables) variable = variables[variable];
  return finding;
}

StackedItem take(const Fits& fits, Index item) {
  const Outcome& outcome = fits.outcomes[static_cast<std::size_t>(item)];
  Positions variables = known_in(fits.uniquenesses, item);
  Positions places = known_in(fits.variance, item);
  const Index p = variables.list.empty() ? fits.n_variables : std::ssize(variables.list);
  const Index m = outcome.n_factors;
  const Index width = fits.n_factors;
  Extraction extraction{.loadings = unstack(fits.unrotated_loadings, item, width, variables, p, {}, m),
                        .uniquenesses = unstack(fits.uniquenesses, item, variables, p),
                        .objective = outcome.objective,
                        .converged = outcome.extraction_converged,
                        .n_iterations = outcome.n_iterations,
                        .gradient_norm = outcome.gradient_norm,
                        .heywood = {},
                        .n_optima = outcome.n_extraction_optima};
  for (Index i = 0; i < p; ++i) {
    if (fits.heywood[static_cast<std::size_t>((item * fits.n_variables) + variables[i])] != 0)
      extraction.heywood.push_back(i);
  }
  Rotated rotated{.loadings = unstack(fits.loadings, item, width, variables, p, places, m),
                  .rotation_matrix = unstack(fits.rotation_matrix, item, width, {}, m, places, m),
                  .factor_correlations = unstack(fits.factor_correlations, item, width, places, m, places, m),
                  .structure = Matrix(p, m),
                  .variance = unstack(fits.variance, item, places, m),
                  .criterion = outcome.rotation_criterion,
                  .converged = outcome.rotation_converged,
                  .n_optima = outcome.n_rotation_optima};
  multiply(rotated.loadings, rotated.factor_correlations, rotated.structure);
  Matrix target_columns;
  if (!fits.target_columns.empty() && !std::isnan(fits.target_columns(places[0], item)))
    target_columns = unstack(fits.target_columns, item, width, {}, 1, places, m);
  return {std::move(extraction), std::move(rotated), outcome,
          std::move(variables),  std::move(places),  std::move(target_columns)};
}

Matrix rows_of(const Matrix& matrix, const Positions& rows) {
  if (matrix.empty() || rows.list.empty()) return matrix;
  Matrix chosen(std::ssize(rows.list), matrix.cols());
  for (Index i = 0; i < chosen.rows(); ++i) map(chosen).row(i) = map(matrix).row(rows[i]);
  return chosen;
}

FitOptions options_for(FitOptions options, const Positions& variables) {
  if (variables.list.empty()) return options;
  options.rotation.target = rows_of(options.rotation.target, variables);
  options.start_loadings = rows_of(options.start_loadings, variables);
  options.start = to_vector(map(rows_of(to_matrix(map(options.start)), variables)).reshaped());
  return options;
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

void check_items(std::span<const Index> items, Index count) {
  for (const Index item : items) {
    if (item < 0 || item >= count) {
      throw InputError(Kind::option,
                       "There is no item " + std::to_string(item) + " among " + std::to_string(count) + ".");
    }
  }
}

Fits select(const Fits& fits, std::span<const Index> items) {
  check_items(items, fits.size());
  Fits chosen = allocate(std::ssize(items), fits.n_variables, fits.n_factors, fits.options);
  chosen.target_columns = Matrix(fits.target_columns.rows(), chosen.size());
  chosen.is_rolling = fits.is_rolling;
  for (Index place = 0; const Index item : items) {
    for (const auto stack : all_stacks) {
      if (!(fits.*stack).empty()) map(chosen.*stack).col(place) = map(fits.*stack).col(item);
    }
    std::copy_n(fits.heywood.begin() + (item * fits.n_variables), fits.n_variables,
                heywood_flags(chosen, place).begin());
    chosen.outcomes[static_cast<std::size_t>(place)] = fits.outcomes[static_cast<std::size_t>(item)];
    copy_entry(fits.errors, item, chosen.errors, place);
    copy_entry(fits.findings, item, chosen.findings, place);
    copy_entry(fits.moments, item, chosen.moments, place);
    ++place;
  }
  return chosen;
}

}  // namespace efakit
