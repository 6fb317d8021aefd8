#include "correlation/design.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "correlation/state.hpp"
#include "efakit/memory.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

thread_local const SharedInfluences* innermost_shared = nullptr;

/// Where the pairs (j, k > j) start among all p (p - 1) / 2.
Index first_pair(Index j, Index p) { return (j * ((2 * p) - j - 1)) / 2; }

/// Reads a matrix that has a row for each unit, and columns for the pairs and then the deviations.
class TotalsReader final : public InfluenceReader {
 public:
  TotalsReader(std::shared_ptr<const MatrixXd> totals, Index p) : totals_(std::move(totals)), p_(p) {}

  void load(Span rows) override { rows_ = rows; }
  void correlations(Index j, Out out) override {
    out = totals_->block(rows_.first, first_pair(j, p_), rows_.size, out.cols());
  }
  void deviations(Out out) override { out = totals_->rightCols(p_).middleRows(rows_.first, rows_.size); }

 private:
  std::shared_ptr<const MatrixXd> totals_;
  Index p_;
  Span rows_;
};

ReaderFactory readers_of_totals(MatrixXd totals, Index p) {
  return [shared = std::make_shared<const MatrixXd>(std::move(totals)), p] {
    return std::make_unique<TotalsReader>(shared, p);
  };
}

VectorXd used_weights(const UsedRows& used) {
  if (used.root_weights.empty()) return VectorXd::Ones(used.count);
  return map(used.root_weights).cwiseAbs2();
}

/// The sum of v_i U_i over each group, laid out for a TotalsReader.
MatrixXd totals_of(const Sample& sample, const ReaderFactory& rows, const std::vector<Index>& group_of_row,
                   Index n_groups) {
  const Index p = sample.n_variables();
  const Index width = first_pair(p, p) + p;
  require_memory(static_cast<double>(n_groups) * static_cast<double>(width), "the clusters' influences");
  const VectorXd weights = used_weights(sample.state().rows);
  MatrixXd totals = MatrixXd::Zero(n_groups, width);
  MatrixXd buffer(most_influence_rows, p);
  const std::unique_ptr<InfluenceReader> reader = rows();
  for (Index first = 0; first < weights.size(); first += most_influence_rows) {
    checkpoint();
    const Index size = std::min(most_influence_rows, weights.size() - first);
    const auto add = [&](Index column, Index count) {
      for (Index i = 0; i < size; ++i) {
        totals.row(group_of_row[first + i]).segment(column, count) +=
            weights[first + i] * buffer.row(i).head(count);
      }
    };
    reader->load({.first = first, .size = size});
    for (Index j = 0; j + 1 < p; ++j) {
      reader->correlations(j, buffer.topLeftCorner(size, p - 1 - j));
      add(first_pair(j, p), p - 1 - j);
    }
    reader->deviations(buffer.topRows(size));
    add(width - p, p);
  }
  return totals;
}

Units cluster_units(const Sample& sample, const ReaderFactory& rows) {
  const SurveyDesign& design = sample.state().design;
  std::vector<Index> strata(design.n_clusters);
  for (Index row = 0; const Index stratum : design.stratum_of_row)
    strata[design.cluster_of_row[row++]] = stratum;
  ArrayXd sizes = ArrayXd::Zero(design.n_strata);
  for (const Index stratum : strata) ++sizes[stratum];

  MatrixXd totals = totals_of(sample, rows, design.cluster_of_row, design.n_clusters);
  ArrayXd means(design.n_strata);
  for (auto column : totals.colwise()) {
    means.setZero();
    for (Index cluster = 0; const Index stratum : strata) means[stratum] += column[cluster++];
    means /= sizes;
    for (Index cluster = 0; const Index stratum : strata) column[cluster++] -= means[stratum];
  }
  Units units{.multipliers = (sizes / (sizes - 1))(strata), .strata = strata};
  units.reader = readers_of_totals(std::move(totals), sample.n_variables());
  return units;
}

/// What the units add to the sum of the correlations' variances.
double total_variance(const Units& units, Index p) {
  return units.sign * sums_of_squares(*units.reader(), units.multipliers, p).sum() / 2;
}

Matrix inverse_variances(const Sample& sample) {
  const Vector multipliers =
      sample.options().weights.empty() ? Vector() : to_vector(row_units(sample, {}).multipliers);
  MatrixXd variances = influences_of(sample, InfluenceForm::mplus)->sums_of_squares(multipliers);
  variances *= sample.state().rows.weight;
  // A correlation that is stuck at 1 or -1 shows no variance, though it is known no better than the others.
  // The floor is about the variance of a correlation of 0.995, (1 - r^2)^2, and keeps the weights' range
  // finite.
  constexpr double least_variance = 1e-4;
  const auto n_known = static_cast<double>((variances.array() > 0).count());
  const double usual = n_known > 0 ? variances.sum() / n_known : 1;
  MatrixXd weights = (variances.array() > 0).select(variances, usual).array().max(least_variance).inverse();
  weights.diagonal().setZero();
  return to_matrix(weights);
}

}  // namespace

VectorXd row_frequencies(const Sample& sample) {
  const UsedRows& used = sample.state().rows;
  const Vector& given = sample.options().frequencies;
  return VectorXd::NullaryExpr(used.count,
                               [&](Index row) { return given.empty() ? 1 : given[used.position(row)]; });
}

Units row_units(const Sample& sample, ReaderFactory rows) {
  return {
      .reader = std::move(rows),
      .multipliers = used_weights(sample.state().rows).cwiseAbs2().cwiseQuotient(row_frequencies(sample))};
}

bool has_clusters_or_strata(const Sample& sample) {
  return sample.state().design.n_clusters > 0 || sample.state().design.n_strata > 1;
}

std::vector<Units> design_units(const Sample& sample, const ReaderFactory& rows) {
  if (!has_clusters_or_strata(sample)) return {row_units(sample, rows)};
  const SurveyDesign& design = sample.state().design;
  if (design.n_clusters > 0) return {cluster_units(sample, rows)};

  // n / (n - 1) times the sum of (x - mean)^2 is n / (n - 1) times the sum of x^2, less total^2 / (n - 1).
  const VectorXd frequencies = row_frequencies(sample);
  ArrayXd sizes = ArrayXd::Zero(design.n_strata);
  for (Index row = 0; const Index stratum : design.stratum_of_row) sizes[stratum] += frequencies[row++];
  Units own = row_units(sample, rows);
  own.multipliers.array() *= (sizes / (sizes - 1))(design.stratum_of_row);
  Units strata{.multipliers = 1 / (sizes - 1), .sign = -1};
  strata.reader = readers_of_totals(totals_of(sample, rows, design.stratum_of_row, design.n_strata),
                                    sample.n_variables());
  return {std::move(own), std::move(strata)};
}

ReaderFactory readers_of(const Sample& sample, InfluenceForm form) {
  return [shared = SharedInfluences::of(sample, form)] { return shared->reader(); };
}

SharedInfluences::SharedInfluences(const Sample& sample)
    : sample_(sample), enclosing_(std::exchange(innermost_shared, this)) {}

SharedInfluences::~SharedInfluences() { innermost_shared = enclosing_; }

const SharedInfluences* SharedInfluences::scope_of(const Sample& sample) {
  const SharedInfluences* scope = innermost_shared;
  return scope != nullptr && &scope->sample_.state() == &sample.state() ? scope : nullptr;
}

MatrixXd* SharedInfluences::meat_of(const Sample& sample) {
  const SharedInfluences* scope = scope_of(sample);
  return scope == nullptr ? nullptr : &scope->meat_;
}

std::shared_ptr<const Influences> SharedInfluences::of(const Sample& sample, InfluenceForm form) {
  const SharedInfluences* scope = scope_of(sample);
  if (scope == nullptr) return influences_of(sample, form);
  std::shared_ptr<const Influences>& known = scope->by_form_[static_cast<std::size_t>(form)];
  if (!known) known = influences_of(scope->sample_, form);
  return known;
}

double design_size(const Sample& sample) {
  const double size = sample.effective_n().value_or(not_a_number);
  if (!has_clusters_or_strata(sample)) return size;
  const Index p = sample.n_variables();
  const ReaderFactory rows = readers_of(sample, InfluenceForm::exact);
  double variance = 0;
  for (const Units& units : design_units(sample, rows)) variance += total_variance(units, p);
  const double ratio = total_variance(row_units(sample, rows), p) / variance;
  return std::isfinite(ratio) && ratio > 0 ? size * ratio : size;
}

const Matrix& precision_weights(const Sample& sample) {
  return sample.state().precision_weights.get([&] { return inverse_variances(sample); });
}

}  // namespace efakit
