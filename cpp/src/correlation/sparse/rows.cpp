#include "correlation/sparse/rows.hpp"

#include <utility>

#include "runtime/checks.hpp"

namespace efakit {

SparseRows::SparseRows(SparseMatrix data, VectorXd root_weights, VectorXd centre, VectorXd scale)
    : data_(std::move(data)),
      root_weights_(std::move(root_weights)),
      centre_(std::move(centre)),
      scale_(std::move(scale)) {}

MatrixXd SparseRows::times(In block) const {
  const MatrixXd scaled = scale_.asDiagonal() * block;
  MatrixXd result = sparse_times(data_, scaled);
  for (Index k = 0; k < result.cols(); ++k)
    result.col(k) = root_weights_.array() * (result.col(k).array() - centre_.dot(scaled.col(k)));
  return result;
}

MatrixXd SparseRows::cross(In block) const {
  const MatrixXd weighted = root_weights_.asDiagonal() * block;
  MatrixXd result = sparse_cross(data_, weighted);
  for (Index k = 0; k < result.cols(); ++k)
    result.col(k) = scale_.cwiseProduct(result.col(k) - (weighted.col(k).sum() * centre_));
  return result;
}

void SparseRows::gram_times(In block, Out image) const {
  if (data_.layout() == Compressed::columns) {
    image = cross(times(block));
  } else {
    image = scale_.asDiagonal() *
            centred_gram_times(data_, root_weights_, centre_, (scale_.asDiagonal() * block).eval());
  }
}

// With S the scale and c the centre, rows x and y have the product x'S^2 y - x'S^2 c - y'S^2 c + c'S^2 c.
SparseGram SparseRows::of_rows(const VectorXd& scale) const {
  const VectorXd both = scale.cwiseProduct(scale_);
  const VectorXd centre = both.cwiseProduct(centre_);
  const ArrayXd products = sparse_times(data_, both.cwiseProduct(centre).eval());
  return {data_.compressed(Compressed::columns), both, root_weights_, root_weights_,
          root_weights_.array() * (products - (centre.squaredNorm() / 2))};
}

SparseGram SparseRows::of_variables(const VectorXd& scale) const {
  const VectorXd both = scale.cwiseProduct(scale_);
  const VectorXd centre = both.cwiseProduct(centre_);
  return {data_.compressed(Compressed::rows), root_weights_, both, centre,
          root_weights_.squaredNorm() / 2 * centre};
}

MatrixXd SparseRows::row_gram(const VectorXd& scale) const { return of_rows(scale).matrix(); }

double SparseRows::squared_norm(const VectorXd& scale) const {
  return (n_rows() < data_.cols() ? of_rows(scale) : of_variables(scale)).squared_norm();
}

Matrix SparseRows::correlations() const {
  const auto p = static_cast<double>(data_.cols());
  require_memory(2 * p * p, "the correlation matrix");
  Matrix corr = to_matrix(of_variables(VectorXd::Ones(data_.cols())).matrix().cwiseMax(-1).cwiseMin(1));
  map(corr).diagonal().setOnes();
  return corr;
}

}  // namespace efakit
