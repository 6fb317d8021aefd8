#include "extraction/correlations.hpp"

#include "correlation/pearson/standardized.hpp"
#include "correlation/sparse/rows.hpp"
#include "correlation/state.hpp"
#include "kernels/strips.hpp"

namespace efakit {

Correlations::Correlations(const Sample& sample) : sample_(sample) {
  if (sample.is_matrix_free() && sample.has_row_products()) {
    through_rows_ = data_operator(sample);
  } else {
    dense_ = &sample.corr();
  }
}

void Correlations::apply(In block, Out image) const {
  if (dense_ != nullptr) {
    DenseOperator(*dense_).apply(block, image);
  } else {
    through_rows_->apply(block, image);
  }
}

void Correlations::column(Index j, Out out) const {
  if (dense_ != nullptr) {
    out.col(0) = map(*dense_).col(j);
  } else {
    through_rows_->apply(VectorXd::Unit(size(), j).eval(), out);
  }
}

double Correlations::squared_norm(const VectorXd& weights) const {
  if (dense_ == nullptr && sample_.state().sparse)
    return sample_.state().sparse->squared_norm(weights.cwiseSqrt());
  if (dense_ == nullptr) return row_gram(sample_, weights.cwiseSqrt()).squaredNorm();
  double sum = 0;
  for (Index j = 0; j < size(); ++j) sum += weights[j] * map(*dense_).col(j).cwiseAbs2().dot(weights);
  return sum;
}

Correlations::~Correlations() = default;

Reduced::Reduced(const SymmetricOperator& correlations, const VectorXd& scale, const In& uniquenesses,
                 const MatrixXd* taken_out)
    : correlations_(correlations), scale_(scale), uniquenesses_(uniquenesses), taken_out_(taken_out) {}

Reduced::~Reduced() = default;

void Reduced::apply(In block, Out image) const {
  const In scale = scale_;
  const In psi = uniquenesses_;
  scaled_.resize(block.rows(), block.cols());
  const In scaled = scaled_;
  scale_rows(scale, block, scaled_);
  correlations_.apply(scaled, image);
  for_each_strip(block.rows(), [&](auto rows) {
    for (Index k = 0; k < scaled.cols(); ++k)
      rows(image, k) = rows(scale) * (rows(image, k) - (rows(psi) * rows(scaled, k)));
  });
  if (taken_out_ != nullptr) multiply(*taken_out_, cross(*taken_out_, block), image, Into::subtract);
}

double Reduced::noise_level() const {
  return scale_.cwiseAbs2().dot(uniquenesses_.col(0)) / static_cast<double>(size());
}

}  // namespace efakit
