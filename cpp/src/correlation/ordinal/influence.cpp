// A row's influence on a pair depends on its two codes alone. So each pair keeps a table of influences, or
// one for each row if a column has too many levels for a table.
#include "correlation/ordinal/influence.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <vector>

#include "correlation/incomplete/present_values.hpp"
#include "correlation/ordinal/correlations.hpp"
#include "correlation/ordinal/pair_influences.hpp"
#include "correlation/scaled.hpp"
#include "correlation/state.hpp"
#include "efakit/memory.hpp"
#include "linalg/products.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

/// A polyserial row takes four transcendental functions, and the others a few passes.
constexpr double flops_per_row = 300;

/// Each used row once, so that the codes are numbered as the influences are.
RowSelection each_used_row(const Sample& sample) {
  const UsedRows& used = sample.state().rows;
  const Vector weights = used.root_weights.empty() ? Vector() : sample.row_weights();
  RowSelection selection;
  selection.rows.reserve(static_cast<std::size_t>(used.count));
  for (Index k = 0; k < used.count; ++k) {
    selection.rows.push_back(used.position(k));
    if (!weights.empty()) selection.weights.push_back(weights[used.position(k)]);
  }
  return selection;
}

/// The sum of weight times squared influence over a table, and over the rows that lack one of its columns.
double table_sum_of_squares(const In& counts, const Coding& x, const Coding& y, const In& influences) {
  double sum = 0;
  for (Index b = 0; b < counts.cols(); ++b) {
    double of_column = 0;
    for (Index a = 0; a < counts.rows(); ++a) of_column += counts(a, b) * influences(a, b) * influences(a, b);
    sum += of_column;
  }
  for (Index a = 0; !y.complete && a < counts.rows(); ++a)
    sum += (x.counts[a] - counts.row(a).sum()) * std::pow(influences(a, counts.cols()), 2);
  for (Index b = 0; !x.complete && b < counts.cols(); ++b)
    sum += (y.counts[b] - counts.col(b).sum()) * std::pow(influences(counts.rows(), b), 2);
  return sum;
}

class CodedInfluences final : public Influences {
 public:
  CodedInfluences(const Sample& sample, InfluenceForm form)
      : Influences(sample),
        coded_(code_sample(standardized(sample.state()).data, each_used_row(sample), sample.summary().method,
                           sample.summary().smoothed ? nullptr : &sample.corr())),
        form_(form),
        thresholds_(coded_.columns.size()),
        values_(coded_.columns.size()),
        squares_(MatrixXd::Zero(sample.n_variables(), sample.n_variables())) {
    const Index p = sample.n_variables();
    double n_values = 0;
    for (Index j = 0; j < p; ++j) {
      if (coded_.columns[j].latent) thresholds_[j] = threshold_influences(coded_.columns[j]);
      n_values += static_cast<double>(size_after(j));
    }
    require_memory(n_values, "the rows' influences on the correlations");
    const Matrix unsmoothed = sample.summary().smoothed ? correlations_of(coded_) : Matrix();
    const Matrix& corr = sample.summary().smoothed ? unsmoothed : sample.corr();
    parallel_for(p - 1, worker_count(p - 1, flops_per_row * n_values),
                 [&](Index j, int /*worker*/) { fill_after(j, corr); });
    mirror_lower(squares_);
  }

  [[nodiscard]] std::unique_ptr<InfluenceReader> reader() const override {
    return std::make_unique<Reader>(*this);
  }

  [[nodiscard]] MatrixXd sums_of_squares(const Vector& multipliers) const override {
    return multipliers.empty() ? squares_ : Influences::sums_of_squares(multipliers);
  }

 private:
  class Reader final : public InfluenceReader {
   public:
    explicit Reader(const CodedInfluences& source) : source_(source) {}
    void load(Span rows) override { rows_ = rows; }
    void correlations(Index j, Out out) override { source_.read(j, rows_, out); }
    void deviations(Out out) override {
      if (!present_) present_.emplace(source_.sample_);
      present_->deviations(rows_, out);
    }

   private:
    const CodedInfluences& source_;
    Span rows_;
    std::optional<PresentValues> present_;
  };

  [[nodiscard]] Index size_of(const CodedColumn& x, const CodedColumn& y) const {
    return has_table(x, y) ? (x.coding.n_levels() + 1) * (y.coding.n_levels() + 1)
                           : sample_.state().rows.count;
  }

  [[nodiscard]] Index size_after(Index j) const {
    Index size = 0;
    for (Index k = j + 1; k < squares_.cols(); ++k) size += size_of(coded_.columns[j], coded_.columns[k]);
    return size;
  }

  [[nodiscard]] Item item(Index j) const {
    return {.column = coded_.columns[j], .threshold_influences = thresholds_[j]};
  }

  void fill_pair(Index j, Index k, double r, const Table& table, Out out) const {
    const CodedColumn& x = coded_.columns[j];
    const CodedColumn& y = coded_.columns[k];
    if (x.latent && y.latent) {
      polychoric_influences(table, item(j), item(k), r, form_, out);
    } else if (x.latent || y.latent) {
      polyserial_influences(item(x.latent ? j : k), x.latent ? y : x, coded_.weights, r, form_, out);
    } else if (has_table(x, y)) {
      product_moment_influences(x.coding, y.coding, table, coded_.scoring, r, out);
    } else {
      product_moment_influences(x.coding, y.coding, coded_.weights, coded_.scoring, r, out);
    }
    // The likelihood is flat to the last digit next to a perfect correlation.
    if (!std::isfinite(VectorXd::Map(out.data(), out.size()).sum())) out.setZero();
  }

  void fill_after(Index j, const Matrix& corr) {
    const CodedColumn& x = coded_.columns[j];
    values_[j].resize(size_after(j));
    double* values = values_[j].data();
    Table table;
    for (Index k = j + 1; k < corr.cols(); ++k) {
      const CodedColumn& y = coded_.columns[k];
      const bool tabled = has_table(x, y);
      const Index rows = tabled ? x.coding.n_levels() + 1 : size_of(x, y);
      const Out out(values, rows, tabled ? y.coding.n_levels() + 1 : 1, rows);
      values += out.size();
      if (std::abs(corr(k, j)) == 1) continue;
      if (tabled) count_table(x, y, coded_.weights, table);
      if (!tabled) checkpoint();
      fill_pair(j, k, corr(k, j), table, out);
      if (tabled) {
        squares_(k, j) = table_sum_of_squares(table.counts(), x.coding, y.coding, out);
      } else {
        const auto squares = out.col(0).cwiseAbs2();
        squares_(k, j) = coded_.weights.empty() ? squares.sum() : squares.dot(map(coded_.weights));
      }
    }
  }

  void read(Index j, Span rows, Out out) const {
    const CodedColumn& x = coded_.columns[j];
    const Code* x_codes = &x.coding.codes[rows.first];
    const Code stride = x.coding.missing() + 1;
    const double* values = values_[j].data();
    for (Index k = 0; k < out.cols(); ++k) {
      const CodedColumn& y = coded_.columns[j + 1 + k];
      const Code* y_codes = &y.coding.codes[rows.first];
      double* target = &out(0, k);
      if (has_table(x, y)) {
        for (Index i = 0; i < rows.size; ++i) target[i] = values[x_codes[i] + (stride * y_codes[i])];
      } else {
        std::copy_n(values + rows.first, rows.size, target);
      }
      values += size_of(x, y);
    }
  }

  CodedSample coded_;
  InfluenceForm form_;
  std::vector<MatrixXd> thresholds_;
  /// For each column, its pairs with the later ones, end to end.
  std::vector<Vector> values_;
  MatrixXd squares_;
};

}  // namespace

std::unique_ptr<Influences> rank_or_ordinal_influences(const Sample& sample, InfluenceForm form) {
  return std::make_unique<CodedInfluences>(sample, form);
}

}  // namespace efakit
