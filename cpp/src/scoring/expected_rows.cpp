#include <string>

#include "efakit/errors.hpp"
#include "efakit/likelihood.hpp"
#include "efakit/memory.hpp"
#include "linalg/products.hpp"
#include "model/fit.hpp"

namespace efakit {

Matrix expected_rows(const Fit& fit, const Matrix& scores) {
  const Sample& sample = fit.sample;
  if (sample.mean().empty()) throw InputError(Kind::needs_rows, "A sample made from a matrix has no means.");
  if (scores.cols() != fit.n_factors()) {
    throw InputError(Kind::mismatch, "The scores have " + std::to_string(scores.cols()) +
                                         " columns, but there are " + std::to_string(fit.n_factors()) +
                                         " factors.");
  }
  require_memory(static_cast<double>(scores.rows()) * static_cast<double>(sample.n_variables()), "the rows");
  const MatrixXd loadings =
      standardized(fit, fit.loadings()).array().colwise() * map(sample.std_dev()).array();
  Matrix rows(scores.rows(), sample.n_variables());
  map(rows).rowwise() = map(sample.mean()).transpose();
  outer(scores, loadings, rows, Into::add);
  return rows;
}

}  // namespace efakit
