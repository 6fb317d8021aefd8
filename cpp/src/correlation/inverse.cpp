#include "correlation/inverse.hpp"

#include <cmath>

#include <vector>

#include "correlation/state.hpp"
#include "efakit/errors.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/products.hpp"
#include "linalg/top_eigenpairs.hpp"
#include "runtime/checks.hpp"
#include "runtime/crew.hpp"
#include "runtime/message.hpp"

namespace efakit {
namespace {

constexpr Message too_few_rows{
    "no_inverse", Kind::too_few_rows,
    "{purpose} needs the inverse of the correlation matrix, which does not exist with {n_obs} observations "
    "of {n_variables} variables. Principal components, principal axis and ULS do not need it.",
    "此计算需要相关矩阵的逆，而 {n_variables} 个变量只有 {n_obs} "
    "个个案时逆矩阵不存在。主成分分析法、主轴因式分解法和未加权最小平方法不需要逆矩阵。"};

constexpr Message indefinite{
    "no_inverse", Kind::indefinite,
    "{purpose} needs the inverse of the correlation matrix, but the matrix is indefinite: its smallest "
    "eigenvalue is {smallest_eigenvalue}. Pass smooth=True to the Sample to use the nearest correlation "
    "matrix. Principal components, principal axis and ULS do not need it.",
    "此计算需要相关矩阵的逆，但矩阵不是半正定的：其最小特征值为 {smallest_eigenvalue}。smooth=True "
    "可改用最接近的相关矩阵。主成分分析法、主轴因式分解法和未加权最小平方法不需要逆矩阵。"};

constexpr Message singular{
    "no_inverse", Kind::singular,
    "{purpose} needs the inverse of the correlation matrix, but the matrix is singular or nearly so: "
    "{columns} are linearly dependent, as a duplicate or a total of other columns is. Drop one of them. "
    "Principal components, principal axis and ULS do not need it.",
    "此计算需要相关矩阵的逆，但矩阵奇异或接近奇异：{columns} "
    "线性相关，例如某列是其他列的副本或合计。请去掉其中一个。主成分分析法、主轴因式分解法和未加权最小平方法不"
    "需要逆矩阵。"};

constexpr Message not_formed{
    "no_inverse", Kind::undefined,
    "{purpose} needs the inverse of the correlation matrix, which is not formed for sparse data of so many "
    "variables. To form it, analyse Sample.from_matrix(sample.corr, sample.n_obs).",
    "此计算需要相关矩阵的逆，而变量如此多的稀疏数据不会生成该矩阵。如需生成，请分析 "
    "Sample.from_matrix(sample.corr, sample.n_obs)。"};

constexpr double negative_beyond_rounding = -1e-8;

std::optional<MatrixXd> factor_of(const Sample& sample) {
  if (sample.is_wide() || sample.is_matrix_free()) return {};
  const Index size = sample.n_variables();
  require_memory(2.25 * static_cast<double>(size * size), "the inverse of the correlation matrix");
  MatrixXd factor(size, size);
  prefer_huge_pages(factor.data(), sizeof(double) * static_cast<std::size_t>(factor.size()));
  factor = map(sample.corr());
  if (!cholesky(factor)) return {};
  sample.state().is_indefinite.get([] { return false; });
  return factor;
}

[[noreturn]] void explain_failure(const Sample& sample, std::string_view purpose) {
  if (sample.is_wide() && sample.has_correlations()) {
    throw InputError(too_few_rows({{"purpose", purpose},
                                   {"n_obs", sample.n_obs().value_or(0)},
                                   {"n_variables", sample.n_variables()}}));
  }
  if (sample.is_matrix_free() && sample.has_correlations())
    throw InputError(not_formed({{"purpose", purpose}}));
  // With a ridge, R^-1 is huge on exactly the variables that take part in a dependency.
  const auto corr = map(sample.corr());
  MatrixXd ridged = corr;
  ridged.diagonal().array() -= negative_beyond_rounding;
  if (!cholesky(ridged)) {
    ridged = -corr;
    const double smallest = -top_eigenpairs(ridged, 1).values[0];
    throw InputError(indefinite({{"purpose", purpose}, {"smallest_eigenvalue", smallest}}));
  }
  invert_lower(ridged);
  const VectorXd inflation = ridged.colwise().squaredNorm();
  std::vector<Index> dependent;
  for (Index i = 0; i < inflation.size(); ++i) {
    if (inflation[i] > 1e-5 * inflation.maxCoeff()) dependent.push_back(i);
  }
  throw InputError(singular({{"purpose", purpose}}, dependent));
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

std::optional<MatrixXd> sound_factor(const Sample& sample) {
  // A pivot is the variance that the variables before it leave, so the last of a dependent set has a tiny
  // one.
  std::optional<MatrixXd> factor = factor_of(sample);
  if (factor && !(factor->diagonal().minCoeff() > 1e-3)) factor.reset();
  return factor;
}

double log_determinant(const Sample& sample, std::string_view purpose) {
  if (const std::optional<MatrixXd> factor = sound_factor(sample)) return log_determinant_of_factor(*factor);
  return invert(sample, purpose).log_determinant;
}

}  // namespace efakit
