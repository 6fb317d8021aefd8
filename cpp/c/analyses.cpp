// Samples, fits, scorers and storage.
#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <tuple>
#include <utility>

#include "efakit/memory.hpp"
#include "handles.hpp"

namespace efakit::c {
namespace {

/// In the values' own type and order.
std::pair<std::shared_ptr<const void>, DataView> copy_of_rows(DataView rows) {
  require_memory(static_cast<double>(rows.rows() * rows.cols()), "a copy of the data");
  const bool by_rows = std::abs(rows.col_stride()) < std::abs(rows.row_stride());
  const DataView lines = by_rows ? rows.transposed() : rows;
  return lines.visit([&]<class T>(const T* values) {
    auto copy = std::make_shared<std::vector<T, AlignedAllocator<T>>>(lines.rows() * lines.cols());
    T* next = copy->data();
    for (Index j = 0; j < lines.cols() && lines.rows() > 0; ++j) {
      for (Index i = 0; i < lines.rows(); ++i)
        *next++ = values[(i * lines.row_stride()) + (j * lines.col_stride())];
    }
    const DataView view = DataView::column_major(copy->data(), lines.rows(), lines.cols());
    return std::pair<std::shared_ptr<const void>, DataView>(copy, by_rows ? view.transposed() : view);
  });
}

efakit_sample labelled(std::shared_ptr<const void> rows, const Sample& sample,
                       const efakit_options& options) {
  Labels labels{.variables = options.labels.variables, .categories = sample.options().labels};
  validate(labels, sample.n_variables(), 0);
  return {std::move(rows), sample, std::move(labels)};
}

efakit_fit labelled(efakit_sample source, Fit fit, const efakit_options& options) {
  source.sample = fit.sample;
  source.labels.factors = options.labels.factors;
  validate(source.labels, fit.sample.n_variables(), fit.n_factors());
  return {std::move(source), std::move(fit), {}, {}};
}

}  // namespace
}  // namespace efakit::c

namespace c = efakit::c;

int efakit_sample_from_data(const efakit_data* rows, const efakit_options* options, efakit_sample** sample) {
  return c::created(sample, options, [&](const efakit_options& chosen) {
    efakit::DataView view = c::view_of(rows, "rows");
    std::shared_ptr<const void> copy;
    if (chosen.copy) std::tie(copy, view) = c::copy_of_rows(view);
    efakit::SampleOptions settings = chosen.sample;
    if (!settings.labels.empty() && std::ssize(settings.labels) < view.cols())
      settings.labels.resize(static_cast<std::size_t>(view.cols()));
    return c::labelled(copy, efakit::Sample(view, std::move(settings)), chosen);
  });
}

int efakit_sample_from_matrix(const efakit_data* matrix, const efakit_options* options,
                              efakit_sample** sample) {
  return c::created(sample, options, [&](const efakit_options& chosen) {
    const efakit::DataView view = c::view_of(matrix, "matrix");
    return c::labelled(nullptr, efakit::Sample::from_matrix(view, chosen.n_obs, chosen.sample.smooth),
                       chosen);
  });
}

int efakit_fit_new(const efakit_sample* sample, const efakit_options* options, efakit_fit** fit) {
  return c::created(fit, options, [&](const efakit_options& chosen) {
    const efakit_sample& source = c::required(sample, "sample");
    return c::labelled(source, efakit::fit(source.sample, chosen.n_factors, chosen.fit), chosen);
  });
}

int efakit_fit_rotate(const efakit_fit* fit, const efakit_options* options, efakit_fit** rotated) {
  return c::created(rotated, options, [&](const efakit_options& chosen) {
    const efakit_fit& own = c::required(fit, "fit");
    return c::labelled(own.source, efakit::rotate(own.fit, chosen.fit.rotation), chosen);
  });
}

int efakit_fit_save(const efakit_fit* fit, const efakit_options* options, efakit_result** stored) {
  return c::created(stored, options, [&](const efakit_options& chosen) {
    const efakit_fit& own = c::required(fit, "fit");
    const efakit::Fit detached =
        efakit::detach(own.fit, {chosen.corr, own.statistics.if_known(), own.errors.if_known(), {}});
    efakit_result result;
    result.texts.emplace_back().push_back(efakit::save(detached, own.source.labels, chosen.encoding));
    return result;
  });
}

int efakit_fit_load(const char* stored, int64_t length, const efakit_options* options, efakit_fit** fit) {
  return c::created(fit, options, [&](const efakit_options& chosen) {
    auto loaded =
        efakit::load(std::string_view(stored, c::length_of(stored, length, "stored")), chosen.encoding);
    return efakit_fit{
        {nullptr, loaded.value.sample, std::move(loaded.labels)}, std::move(loaded.value), {}, {}};
  });
}

int efakit_scorer_new(const efakit_fit* fit, const efakit_options* options, efakit_scorer** scorer) {
  return c::created(scorer, options, [&](const efakit_options& chosen) {
    const efakit_fit& own = c::required(fit, "fit");
    return efakit_scorer{own.source.rows, efakit::Scorer(own.fit, chosen.score_method)};
  });
}

int efakit_score(const efakit_scorer* scorer, const efakit_data* rows, double* scores, int64_t length) {
  return c::guarded([&] {
    c::required(scorer, "scorer")
        .scorer.score_into(c::view_of(rows, "rows"), {scores, c::length_of(scores, length, "scores")});
  });
}

void efakit_sample_free(efakit_sample* sample) { delete sample; }
void efakit_fit_free(efakit_fit* fit) { delete fit; }
void efakit_scorer_free(efakit_scorer* scorer) { delete scorer; }
