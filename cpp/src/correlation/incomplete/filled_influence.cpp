// A row has Pearson's influence on the filled data. It also moves the mean of column j, by z_j / n_j, and
// with it the values in that column's gaps. That moves r_jk by the sum of z_k / n over those gaps.
#include <cmath>
#include <memory>

#include "correlation/incomplete/influence.hpp"
#include "correlation/pearson/influence.hpp"
#include "correlation/scaled.hpp"
#include "data/segments.hpp"
#include "efakit/memory.hpp"
#include "linalg/products.hpp"

namespace efakit {
namespace {

/// (k, j): what the move of column j's mean adds to the influence on r_jk, for each unit of z_j.
MatrixXd pulls_of(const Sample& sample) {
  constexpr Index block_rows = 128;
  ScaledData z = standardized(sample.state());
  z.fill_gaps = false;
  const Index p = z.n_cols();
  const auto n_pairs = static_cast<double>(p * p);
  require_memory(3 * n_pairs, "the rows' influences on the correlations");
  // The last row has the weight of the gaps.
  const MatrixXd sums = sum_segments(
      z.n_rows(), 2 * static_cast<double>(z.n_rows()) * n_pairs, p + 1, p, [&](Span segment, Out sum) {
        for_each_piece(segment, block_rows, [&](Span rows) {
          checkpoint();
          MatrixXd values(rows.size, p + 1);
          z.pack(rows, {.first = 0, .size = p}, values);
          for (Index i = 0; i < rows.size; ++i) values(i, p) = z.rows->root_weight(rows.first + i);
          const MatrixXd gaps = values.leftCols(p).array().isNaN().select(values.col(p).replicate(1, p), 0);
          values = values.array().isNaN().select(0, values);
          cross(values, gaps, sum, Into::add);
        });
      });
  const double n = z.rows->weight;
  return sums.topRows(p).array().rowwise() / (std::sqrt(n) * (n - sums.row(p).array()));
}

class Reader final : public InfluenceReader {
 public:
  Reader(const Sample& sample, const Influences& filled, const MatrixXd& pulls)
      : sample_(sample), filled_(filled.reader()), pulls_(pulls) {}

  void load(Span rows) override {
    filled_->load(rows);
    scores_.resize(rows.size, pulls_.cols());
    standard_scores(sample_, rows, scores_);
  }

  void correlations(Index j, Out out) override {
    filled_->correlations(j, out);
    for (Index k = j + 1; k < scores_.cols(); ++k)
      out.col(k - j - 1) += (pulls_(k, j) * scores_.col(j)) + (pulls_(j, k) * scores_.col(k));
  }

  void deviations(Out out) override { filled_->deviations(out); }

 private:
  const Sample& sample_;
  std::unique_ptr<InfluenceReader> filled_;
  const MatrixXd& pulls_;
  MatrixXd scores_;
};

class FilledInfluences final : public Influences {
 public:
  explicit FilledInfluences(const Sample& sample)
      : Influences(sample), pulls_(pulls_of(sample)), filled_(pearson_influences(sample)) {}

  [[nodiscard]] std::unique_ptr<InfluenceReader> reader() const override {
    return std::make_unique<Reader>(sample_, *filled_, pulls_);
  }

 private:
  MatrixXd pulls_;
  std::unique_ptr<Influences> filled_;
};

}  // namespace

std::unique_ptr<Influences> mean_filled_influences(const Sample& sample) {
  return std::make_unique<FilledInfluences>(sample);
}

}  // namespace efakit
