// Pearson's influence, (x y - r (x^2 + y^2) / 2) / n, with each pair's own rows, means and deviations.
#include <cmath>
#include <memory>
#include <vector>

#include "correlation/incomplete/influence.hpp"
#include "correlation/incomplete/pairwise.hpp"
#include "correlation/incomplete/present_values.hpp"

namespace efakit {
namespace {

struct Standardization {
  Eigen::Array2d mean;
  /// One over the root of the scatter, which takes in the division by n.
  Eigen::Array2d scale;
  double half_r = 0;
};

class PairwiseInfluences final : public Influences {
 public:
  explicit PairwiseInfluences(const Sample& sample)
      : Influences(sample), present_(sample), pairs_(sample.n_variables()) {
    const PairSums sums(present_.scores());
    for (Index j = 0; j < sample.n_variables(); ++j) {
      for (Index k = j + 1; k < sample.n_variables(); ++k) {
        const Pair pair = sums.pair(k, j);
        pairs_[j].push_back(
            {.mean = pair.mean, .scale = pair.scatter.sqrt().inverse(), .half_r = pair.corr / 2});
      }
    }
  }

  [[nodiscard]] std::unique_ptr<InfluenceReader> reader() const override {
    return std::make_unique<Reader>(*this);
  }

 private:
  class Reader final : public InfluenceReader {
   public:
    explicit Reader(const PairwiseInfluences& source) : source_(source) {}

    void load(Span rows) override {
      rows_ = rows;
      values_.resize(rows.size, source_.sample_.n_variables());
      pack_unweighted(source_.present_.scores(), rows, values_);
    }

    void correlations(Index j, Out out) override {
      const double* const firsts = &values_(0, j);
      for (Index k = 0; k < out.cols(); ++k) {
        const Standardization pair = source_.pairs_[j][k];
        const double* const seconds = &values_(0, j + 1 + k);
        double* const target = &out(0, k);
        for (Index i = 0; i < out.rows(); ++i) {
          const double x = (seconds[i] - pair.mean[0]) * pair.scale[0];
          const double y = (firsts[i] - pair.mean[1]) * pair.scale[1];
          const double influence = (x * y) - (pair.half_r * ((x * x) + (y * y)));
          target[i] = std::isnan(influence) ? 0 : influence;
        }
      }
    }

    void deviations(Out out) override { source_.present_.deviations(rows_, out); }

   private:
    const PairwiseInfluences& source_;
    Span rows_;
    MatrixXd values_;
  };

  PresentValues present_;
  /// For each column, its pairs with the later ones.
  std::vector<std::vector<Standardization>> pairs_;
};

}  // namespace

std::unique_ptr<Influences> pairwise_influences(const Sample& sample) {
  return std::make_unique<PairwiseInfluences>(sample);
}

}  // namespace efakit
