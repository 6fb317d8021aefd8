#include "correlation/inverse.hpp"

#include <cmath>
#include <string>
#include <vector>

#include "efakit/errors.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/products.hpp"
#include "linalg/top_eigenpairs.hpp"
#include "runtime/checks.hpp"
#include "runtime/crew.hpp"

namespace efakit {
namespace {

constexpr double negative_beyond_rounding = -1e-8;

std::optional<MatrixXd> factor_of(const Sample& sample) {
  if (sample.is_wide()) return {};
  const Index size = sample.n_variables();
  require_memory(2.25 * static_cast<double>(size * size), "the inverse of the correlation matrix");
  MatrixXd factor(size, size);
  prefer_huge_pages(factor.data(), sizeof(double) * static_cast<std::size_t>(factor.size()));
  factor = map(sample.corr());
  if (!cholesky(factor)) return {};
  return factor;
}

[[noreturn]] void explain_failure(const Sample& sample, std::string_view purpose) {
  const std::string need = std::string(purpose) + " needs the inverse of the correlation matrix";
  const std::string others = " Principal components, principal axis and ULS do not need it.";
  if (sample.is_wide()) {
    throw InputError(need + ", which does not exist with " + text(sample.n_obs().value_or(0)) +
                     " observations of " + std::to_string(sample.n_variables()) + " variables." + others);
  }
  // With a ridge, R^-1 is huge on exactly the variables that take part in a dependency.
  const auto corr = map(sample.corr());
  MatrixXd ridged = corr;
  ridged.diagonal().array() -= negative_beyond_rounding;
  if (!cholesky(ridged)) {
    ridged = -corr;
    const double smallest = -top_eigenpairs(ridged, 1).values[0];
    throw InputError(need + ", but the matrix is indefinite: its smallest eigenvalue is " + text(smallest) +
                     ". Pass smooth=True to the Sample to use the nearest correlation matrix." + others);
  }
  invert_lower(ridged);
  const VectorXd inflation = ridged.colwise().squaredNorm();
  std::vector<Index> dependent;
  for (Index i = 0; i < inflation.size(); ++i) {
    if (inflation[i] > 1e-5 * inflation.maxCoeff()) dependent.push_back(i);
  }
  throw InputError(
      need + ", but the matrix is singular or nearly so: {columns} are linearly dependent, as a duplicate " +
          "or a total of other columns is. Drop one of them." + others,
      dependent);
}

}  // namespace

MatrixXd CorrelationInverse::matrix() const {
  MatrixXd inverse(factor.rows(), factor.cols());
  square_lower(factor, inverse);
  return inverse;
}

std::optional<CorrelationInverse> try_invert(const Sample& sample, double least_unexplained) {
  const Crew crew;
  std::optional<MatrixXd> factor = factor_of(sample);
  if (!factor) return {};
  const Index size = factor->rows();
  const double log_determinant = log_determinant_of_factor(*factor);
  invert_lower(*factor);
  VectorXd diagonal(size);
  for (Index j = 0; j < size; ++j) diagonal[j] = factor->col(j).tail(size - j).squaredNorm();
  if (!(diagonal.array() < 1 / least_unexplained).all()) return {};
  return CorrelationInverse{std::move(*factor), std::move(diagonal), log_determinant};
}

CorrelationInverse invert(const Sample& sample, std::string_view purpose, double least_unexplained) {
  std::optional<CorrelationInverse> inverse = try_invert(sample, least_unexplained);
  if (!inverse) explain_failure(sample, purpose);
  return std::move(*inverse);
}

double log_determinant(const Sample& sample, std::string_view purpose) {
  // A pivot is the variance that the variables before it leave, so the last of a dependent set has a tiny
  // one.
  const std::optional<MatrixXd> factor = factor_of(sample);
  if (factor && factor->diagonal().minCoeff() > 1e-3) return log_determinant_of_factor(*factor);
  return invert(sample, purpose).log_determinant;
}

}  // namespace efakit
