#include "inference/robust/misfit.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "correlation/pearson/influence.hpp"
#include "correlation/state.hpp"
#include "efakit/memory.hpp"
#include "inference/robust/unit_products.hpp"
#include "linalg/products.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

class ModelReader final : public InfluenceReader {
 public:
  ModelReader(std::unique_ptr<InfluenceReader> rows, const MatrixXd& residuals)
      : rows_(std::move(rows)), residuals_(residuals) {}

  void load(Span rows) override {
    rows_->load(rows);
    deviations_.resize(rows.size, residuals_.cols());
    rows_->deviations(deviations_);
  }
  void correlations(Index j, Out out) override {
    rows_->correlations(j, out);
    for (Index k = j + 1; k < residuals_.cols(); ++k) {
      out.col(k - j - 1) += residuals_(k, j) * (deviations_.col(j) + deviations_.col(k));
    }
  }
  void deviations(Out out) override { out = deviations_; }

 private:
  std::unique_ptr<InfluenceReader> rows_;
  const MatrixXd& residuals_;
  MatrixXd deviations_;
};

/// Of each row of `first` with that of `second`.
ArrayXd row_products(In first, In second) {
  ArrayXd sums = ArrayXd::Zero(first.rows());
  for (Index k = 0; k < first.cols(); ++k) sums += first.col(k).array() * second.col(k).array();
  return sums;
}

}  // namespace

ReaderFactory under_the_model(ReaderFactory rows, const MatrixXd& residuals) {
  return [rows = std::move(rows), &residuals] { return std::make_unique<ModelReader>(rows(), residuals); };
}

VectorXd misfits(const Units& units, const Estimator& estimator, const Projection& projection,
                 MatrixXd* meat) {
  const Index width = projection.n_coordinates();
  MatrixXd sums = MatrixXd::Zero(meat == nullptr ? 0 : width, meat == nullptr ? 0 : width);
  VectorXd result(units.count());
  const auto write = [&](const UnitProducts& block, Out rows) {
    rows.leftCols(projection.basis().size()) = block.products();
    rows.col(width) = block.squares();
  };
  const auto use = [&](Out band, Span span) {
    const Out followed = band.leftCols(width);
    if (meat != nullptr) cross_lower(followed, sums, Into::add);
    projection.to_coordinates(followed);
    result.segment(span.first, span.size) =
        (band.col(width).array() - row_products(followed, followed)).max(0.0);
  };
  tabulate(units, {estimator.weights, projection.basis(), width + 1, write, use});
  if (meat != nullptr) {
    mirror_lower(sums);
    *meat = std::move(sums);
  }
  return result;
}

// Off the diagonal, n U = z z' - e less terms that the loadings follow. With a = P K^1/2 z and
// E = P K^1/2 e K^1/2 P, 2 n^2 |y|^2 = |a a' - E|^2 - g'(P o P)^-1 g, where g = a o a - diag(E).
VectorXd pearson_misfits(const Sample& sample, const Estimator& estimator) {
  const SeparableParts parts(estimator);
  const auto project = [&](Out rows) {
    rows = rows * parts.roots.asDiagonal();
    outer(multiply(rows, parts.directions), parts.directions, rows, Into::subtract);
  };
  MatrixXd residuals = estimator.residuals;
  project(residuals);
  residuals.transposeInPlace();
  project(residuals);
  const double constant = residuals.squaredNorm();

  const UsedRows& used = sample.state().rows;
  constexpr Index height = 120;  // a multiple of the products' tiles
  const Index n_blocks = (used.count + height - 1) / height;
  VectorXd result(used.count);
  const double flops = 3 * static_cast<double>(used.count) * static_cast<double>(residuals.size());
  parallel_for(n_blocks, worker_count(n_blocks, flops), [&](Index block, int /*worker*/) {
    const Span span{.first = block * height, .size = std::min(height, used.count - (block * height))};
    MatrixXd scores(span.size, sample.n_variables());
    standard_scores(sample, span, scores);
    project(scores);
    const ArrayXd whole = row_products(scores, scores).square() -
                          (2 * row_products(scores, multiply(scores, residuals))) + constant;
    scores = scores.cwiseAbs2().rowwise() - residuals.diagonal().transpose();
    parts.whitener.apply(scores);
    result.segment(span.first, span.size) =
        (whole - row_products(scores, scores)).max(0.0) / (2 * used.weight * used.weight);
  });
  return result;
}

// y_g . y_h is the product of the weighted influences less that of their coordinates. With both side by side
// in X, and J = diag(1, -1) to match, the sum is |X J X'|^2 = tr((J X'X)^2), by whichever side is shorter.
double squared_products(const Units& units, const Estimator& estimator, const Projection& projection) {
  const Index p = estimator.weights.rows();
  const Index n_pairs = p * (p - 1) / 2;
  const Index n_followed = projection.n_coordinates();
  const bool has_few_units = units.count() <= n_pairs + n_followed;
  const Index size = has_few_units ? units.count() : n_pairs + n_followed;
  require_memory(static_cast<double>(size) * static_cast<double>(size), "the robust test");
  MatrixXd gram = MatrixXd::Zero(size, size);
  const MatrixXd roots = estimator.weights.cwiseSqrt();

  const auto write = [&](UnitProducts& block, Out rows) {
    for (Index j = 0, column = 0; j + 1 < p; column += p - ++j) {
      auto slab = rows.middleCols(column, p - 1 - j);
      block.reader().correlations(j, slab);
      slab = slab * roots.col(j).tail(p - 1 - j).asDiagonal();
    }
    rows.middleCols(n_pairs, projection.basis().size()) = block.products();
  };
  const auto use = [&](Out band, Span span) {
    projection.to_coordinates(band.rightCols(n_followed));
    apply_multipliers(units, span, band);
    if (!has_few_units) return cross_lower(band, gram, Into::add);
    outer_lower(band.leftCols(n_pairs), gram);
    outer_lower(band.rightCols(n_followed), gram, Into::subtract);
  };
  UnitTable table{estimator.weights, projection.basis(), n_pairs + n_followed, write, use};
  if (has_few_units) table.band_height = size;
  tabulate(units, table);
  mirror_lower(gram);
  return gram.squaredNorm() -
         (has_few_units ? 0 : 4 * gram.bottomLeftCorner(n_followed, n_pairs).squaredNorm());
}

}  // namespace efakit
