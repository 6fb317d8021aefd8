#include "efakit/sample.hpp"

#include <cmath>
#include <string>
#include <utility>

#include "correlation/dimensions.hpp"
#include "correlation/pearson/measure.hpp"
#include "correlation/scaled.hpp"
#include "correlation/sparse/rows.hpp"
#include "correlation/state.hpp"
#include "data/given_matrix.hpp"
#include "data/refusals.hpp"
#include "data/weights.hpp"
#include "runtime/checks.hpp"
#include "runtime/message.hpp"

namespace efakit {
namespace {

constexpr Message lacks_rows{
    "needs_rows", Kind::needs_rows,
    "This needs the data or their correlation matrix, and a stored sample of wide data or of very many "
    "variables keeps neither. Analyse the data again. Unless they are wide, corr=True stores the matrix.",
    "此计算需要原始数据或其相关矩阵，而已存储的宽数据样本或变量极多的样本两者都没有。请重新分析数据。"
    "若不是宽数据，可用 corr=True 存储该矩阵。"};

constexpr Message lacks_correlations{
    "no_correlations", Kind::undefined,
    "This needs the correlation matrix, which FIML cannot estimate: there are too few rows for so many "
    "variables, or some variables are seldom or never observed together. Only maximum likelihood factor "
    "analysis does without it. For anything else choose missing=\"mean\", or drop the emptiest columns.",
    "此计算需要相关矩阵，而 FIML 无法估计它：个案数相对于变量数太少，或某些变量很少或从未同时被观测。"
    "只有最大似然因子分析不需要相关矩阵。其他分析请改用 missing=\"mean\"，或去掉缺失最多的变量。"};

void check_n_obs(std::optional<double> n_obs) {
  if (n_obs && (*n_obs < 3 || !std::isfinite(*n_obs))) {
    throw InputError(Kind::option,
                     "n_obs counts the observations and must be 3 or more, not " + text(*n_obs) + ".");
  }
}

const Vector& divisors_of(const Sample::State& state) {
  return state.divisors.empty() ? state.summary.std_dev : state.divisors;
}

/// `owner` holds what `data` views, or is null.
std::shared_ptr<const Sample::State> state_of_rows(DataView data, SampleOptions options,
                                                   std::shared_ptr<const Matrix> owner) {
  check_shape(data);
  auto state = std::make_shared<Sample::State>();
  state->summary.missing_codes = options.missing_codes.value_or(Vector());
  std::optional<Matrix> copy = without_codes(data, state->summary.missing_codes);
  state->own_data = copy ? std::make_shared<const Matrix>(*std::move(copy)) : std::move(owner);
  state->data = state->own_data ? DataView(*state->own_data) : data;
  state->options = std::move(options);
  summarize_data(*state);
  seal_rows(*state);
  return state;
}

}  // namespace

Sample::Sample(DataView data, SampleOptions options)
    : state_(state_of_rows(data, std::move(options), nullptr)) {}

Sample Sample::owning(Matrix rows, SampleOptions options) {
  const auto kept = std::make_shared<const Matrix>(std::move(rows));
  return Sample(state_of_rows(*kept, std::move(options), kept));
}

Sample Sample::remeasured(Correlation method, Missing missing) const {
  if (!has_rows()) throw InputError(Kind::needs_rows, "This sample holds no rows to measure again.");
  auto state = std::make_shared<State>();
  state->summary.missing_codes = summary().missing_codes;
  state->own_data = state_->own_data;
  state->data = data();
  state->options = options();
  state->options.method = method;
  state->options.missing = missing;
  summarize_data(*state);
  seal_rows(*state);
  return Sample(std::move(state));
}

Sample Sample::from_matrix(DataView matrix, std::optional<double> n_obs, bool smooth) {
  check_n_obs(n_obs);
  auto state = std::make_shared<State>();
  state->corr = read_matrix(matrix, state->summary.std_dev);
  state->input_findings = diagonal_findings(matrix);
  state->summary.n_obs = state->summary.n_rows = n_obs;
  state->options.smooth = smooth;
  smooth_on_request(*state);
  return Sample(std::move(state));
}

Sample Sample::reweighted(Vector frequencies) const {
  if (!state_->data)
    throw InputError(Kind::needs_rows,
                     "This sample holds no rows to reweight: it was not made from dense data in memory.");
  check_rows(*state_);
  auto state = std::make_shared<State>();
  const SampleOptions& own = options();
  state->data = state_->data;
  state->own_data = state_->own_data;
  state->summary.missing_codes = summary().missing_codes;
  state->kinds = state_->kinds;
  state->options = {.method = own.method,
                    .missing = own.missing,
                    .weights = own.weights,
                    .smooth = own.smooth,
                    .frequencies = std::move(frequencies),
                    .keeps_weight_total = own.keeps_weight_total,
                    .allow_constant = !state_->divisors.empty()};
  summarize_data(*state);
  return Sample(std::move(state));
}

Sample Sample::with_moments(Vector mean, Vector std_dev) const {
  if (has_correlations() || std::ssize(mean) != n_variables() || std::ssize(std_dev) != n_variables()) {
    throw InputError(Kind::mismatch,
                     "Only a sample without correlations takes a mean and a deviation for each variable.");
  }
  auto state = std::make_shared<State>();
  state->summary = summary();
  state->summary.mean = std::move(mean);
  state->summary.std_dev = std::move(std_dev);
  state->options = options();
  state->data = state_->data;
  state->own_data = state_->own_data;
  state->seal.checksum = state_->seal.checksum;
  state->seal.step = state_->seal.step;
  state->rows = state_->rows;
  state->weight_scale = state_->weight_scale;
  state->design = state_->design;
  state->kinds = state_->kinds;
  state->deferred = true;
  return Sample(std::move(state)).with_findings(findings());
}

const SampleSummary& Sample::summary() const { return state_->summary; }
const Vector& Sample::std_dev() const { return divisors_of(*state_); }
const SampleOptions& Sample::options() const { return state_->options; }
std::optional<DataView> Sample::data() const {
  check_rows(*state_);
  return state_->data;
}

bool Sample::has_rows() const { return state_->data.has_value(); }
bool Sample::is_wide() const {
  return summary().n_rows && *summary().n_rows <= static_cast<double>(n_variables());
}
bool Sample::is_deferred() const { return state_->deferred; }
bool Sample::is_matrix_free() const {
  return is_deferred() && (is_wide() || summary().is_sparse || !has_correlations());
}
bool Sample::has_row_products() const { return is_deferred() && has_correlations() && n_data_rows() > 0; }
Index Sample::n_data_rows() const {
  return state_->sparse ? state_->sparse->n_rows() : state_->data.value_or(DataView()).rows();
}

const std::vector<std::pair<Index, Index>>& Sample::perfect_pairs() const { return state_->perfect_pairs; }

std::optional<double> Sample::effective_n() const {
  const std::optional<double> n = n_obs();
  return n ? std::optional(*n / design_effect(*this)) : n;
}

bool Sample::has_normal_theory() const {
  return summary().method == Correlation::pearson && !summary().incomplete && !summary().smoothed;
}

const Matrix& Sample::corr() const {
  if (!state_->deferred) return state_->corr;
  if (!has_correlations()) throw InputError(lacks_correlations());
  return state_->deferred_corr.get([&] {
    if (state_->sparse) {
      check_rows(*state_);
      return state_->sparse->correlations();
    }
    Matrix corr = correlations_of(standardized(*state_));
    map(corr).diagonal().setOnes();
    return corr;
  });
}

Vector Sample::row_weights() const { return efakit::row_weights(*state_); }

Vector row_weights(const Sample::State& state) {
  if (state.sparse) return to_vector(state.sparse->root_weights().cwiseAbs2());
  if (!state.data) return {};
  const Vector& sampling = state.options.weights;
  const Vector& frequencies = state.options.frequencies;
  Vector weights(static_cast<std::size_t>(state.data->rows()));
  for (Index k = 0; k < state.rows.count; ++k) {
    const auto row = static_cast<std::size_t>(state.rows.position(k));
    weights[row] = (sampling.empty() ? 1 : sampling[row] * state.weight_scale) *
                   (frequencies.empty() ? 1 : frequencies[row]);
  }
  return weights;
}

Matrix Sample::cov() const {
  const auto p = static_cast<double>(n_variables());
  require_memory(2 * p * p, "the covariance matrix");
  Matrix cov = corr();
  const auto deviations = map(summary().std_dev).array();
  for (Index j = 0; j < n_variables(); ++j) map(cov).col(j).array() *= deviations * deviations[j];
  return cov;
}

ScaledData standardized(const Sample::State& state) {
  if (!state.data) throw InputError(lacks_rows());
  check_rows(state);
  return {.data = *state.data,
          .rows = &state.rows,
          .centre = map(state.summary.mean),
          .scale = map(divisors_of(state)).cwiseInverse() / std::sqrt(state.rows.weight - 1),
          .fill_gaps = state.summary.incomplete};
}

}  // namespace efakit
