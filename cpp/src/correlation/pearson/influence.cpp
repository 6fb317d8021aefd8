// U_jk = (z_j z_k - r_jk (z_j^2 + z_k^2) / 2) / n (Devlin, Gnanadesikan and Kettenring 1975).
#include "correlation/pearson/influence.hpp"

#include <cmath>
#include <memory>

#include "correlation/scaled.hpp"

namespace efakit {
namespace {

class Reader final : public InfluenceReader {
 public:
  explicit Reader(const Sample& sample) : sample_(sample), corr_(sample.corr()) {}

  void load(Span rows) override {
    scores_.resize(rows.size, sample_.n_variables());
    standard_scores(sample_, rows, scores_);
    scores_ /= std::sqrt(sample_.state().rows.weight);
    half_squares_ = scores_.cwiseAbs2() / 2;
  }

  void correlations(Index j, Out out) override {
    for (Index k = j + 1; k < scores_.cols(); ++k) {
      out.col(k - j - 1) = scores_.col(j).cwiseProduct(scores_.col(k)) -
                           (corr_(k, j) * (half_squares_.col(j) + half_squares_.col(k)));
    }
  }

  void deviations(Out out) override { out = half_squares_.array() - (0.5 / sample_.state().rows.weight); }

 private:
  const Sample& sample_;
  const Matrix& corr_;
  /// z / sqrt(n)
  MatrixXd scores_;
  MatrixXd half_squares_;
};

class PearsonInfluences final : public Influences {
 public:
  using Influences::Influences;

  [[nodiscard]] std::unique_ptr<InfluenceReader> reader() const override {
    return std::make_unique<Reader>(sample_);
  }
};

}  // namespace

bool is_complete_pearson(const Sample& sample) {
  const SampleSummary& summary = sample.summary();
  return summary.method == Correlation::pearson && !summary.incomplete;
}

void standard_scores(const Sample& sample, Span rows, Out out) {
  const UsedRows& used = sample.state().rows;
  ScaledData scaled = standardized(sample.state());
  scaled.scale *= std::sqrt(used.weight);
  scaled.pack(rows, {.first = 0, .size = sample.n_variables()}, out);
  if (used.root_weights.empty()) return;
  out.array().colwise() /= map(used.root_weights).segment(rows.first, rows.size).array();
}

std::unique_ptr<Influences> pearson_influences(const Sample& sample) {
  return std::make_unique<PearsonInfluences>(sample);
}

}  // namespace efakit
