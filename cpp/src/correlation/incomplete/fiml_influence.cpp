// A row that moves the covariances by dS moves a correlation by dS_jk - r (dS_jj + dS_kk) / 2.
#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "correlation/incomplete/influence.hpp"
#include "correlation/incomplete/information.hpp"
#include "correlation/incomplete/present_values.hpp"
#include "data/segments.hpp"
#include "efakit/errors.hpp"

namespace efakit {
namespace {

/// About 25 s of one core. The work grows like n p^4, and a report should not seem to hang.
constexpr double most_flops = 1e12;
/// Up to this many values (256 MB), every row is solved once and kept.
constexpr Index most_kept_values = Index{1} << 25U;

class FimlInfluences final : public Influences {
 public:
  explicit FimlInfluences(const Sample& sample) : Influences(sample), estimate_(sample), z_(estimate_.z) {
    z_.fill_gaps = false;
    const Index n = z_.n_rows();
    const double factoring = flops_by_factoring(estimate_, n);
    const double flops = std::min(factoring, flops_by_iterating(estimate_, n));
    if (flops > most_flops) {
      throw InputError(Kind::undefined,
                       "With so many variables and gaps, FIML's robust errors and tests would take too long. "
                       R"(Use the bootstrap, or choose missing="pairwise".)");
    }
    information_ = flops == factoring ? factored_information(estimate_) : iterated_information(estimate_);
    if (n * n_values() > most_kept_values) return;
    const Index n_blocks = (n + most_influence_rows - 1) / most_influence_rows;
    kept_.resize(n, n_values());
    parallel_for(n_blocks, worker_count(n_blocks, flops), [&](Index block, int /*worker*/) {
      const Index first = block * most_influence_rows;
      const Index size = std::min(most_influence_rows, n - first);
      solve({.first = first, .size = size}, kept_.middleRows(first, size));
    });
  }

  [[nodiscard]] std::unique_ptr<InfluenceReader> reader() const override {
    return std::make_unique<Reader>(*this);
  }

 private:
  class Reader final : public InfluenceReader {
   public:
    explicit Reader(const FimlInfluences& source) : source_(source) {}

    void load(Span rows) override {
      rows_ = rows;
      if (source_.kept_.size() > 0) return;
      solved_.resize(rows.size, source_.n_values());
      source_.solve(rows, solved_);
    }

    void correlations(Index j, Out out) override {
      out = values().middleCols(j * ((2 * source_.z_.n_cols()) - j - 1) / 2, out.cols());
    }

    void deviations(Out out) override { out = values().rightCols(out.cols()); }

   private:
    [[nodiscard]] In values() const {
      return source_.kept_.size() > 0 ? In(source_.kept_.middleRows(rows_.first, rows_.size)) : In(solved_);
    }

    const FimlInfluences& source_;
    Span rows_;
    MatrixXd solved_;
  };

  [[nodiscard]] Index n_values() const { return z_.n_cols() * (z_.n_cols() + 1) / 2; }

  void score_of(const MatrixXd& values, Index row, Out score) const {
    const Index p = values.cols();
    Pattern own{.gaps = {}, .weight = 1, .rows = MatrixXd::Ones(p + 1, 1)};
    for (Index j = 0; j < p; ++j) {
      if (std::isnan(values(row, j))) own.gaps.push_back(j);
      own.rows(j, 0) = std::isnan(values(row, j)) ? 0 : values(row, j);
    }
    const FilledPattern filled(std::move(own), estimate_.precision);
    for (Index j = 0; j <= p; ++j)
      score.col(j) = (filled.rows(j, 0) * filled.rows.col(0)) - estimate_.moments.col(j);
    for (Index b = 0; b < filled.covariance.cols(); ++b) {
      for (Index a = 0; a < filled.covariance.rows(); ++a)
        score(filled.gaps[a], filled.gaps[b]) += filled.covariance(a, b);
    }
  }

  /// Writes, for each row, its influences on the lower triangle by columns and then on the deviations.
  void solve(Span rows, Out out) const {
    const Index p = z_.n_cols();
    const Index size = p + 1;
    MatrixXd values(rows.size, p);
    pack_unweighted(z_, rows, values);
    MatrixXd changes(size * size, rows.size);
    for (Index i = 0; i < rows.size; ++i) score_of(values, i, Out(&changes(0, i), size, size, size));
    information_->solve(changes);
    auto deviations = out.rightCols(p);
    for (Index j = 0; j < p; ++j) deviations.col(j) = changes.row(j + (j * size)).transpose() / 2;
    for (Index j = 0, pair = 0; j < p; ++j) {
      for (Index k = j + 1; k < p; ++k, ++pair) {
        out.col(pair) = changes.row(k + (j * size)).transpose() -
                        (estimate_.moments(k, j) * (deviations.col(j) + deviations.col(k)));
      }
    }
  }

  FimlEstimate estimate_;
  /// With NaN for the gaps.
  ScaledData z_;
  std::unique_ptr<ObservedInformation> information_;
  MatrixXd kept_;
};

}  // namespace

std::unique_ptr<Influences> fiml_influences(const Sample& sample) {
  return std::make_unique<FimlInfluences>(sample);
}

}  // namespace efakit
