// Which rows and variables each window has.
#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "correlation/state.hpp"
#include "efakit/rolling.hpp"
#include "linalg/dense.hpp"
#include "runtime/checks.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

void check_windows(const WindowOptions& options, Index n_rows) {
  if (options.window < 3 || options.window > n_rows) {
    throw InputError(Kind::option, "window counts rows, from 3 to the " + std::to_string(n_rows) +
                                       " that the data have, not " + std::to_string(options.window) + ".");
  }
  if (options.step < 1) throw InputError(Kind::option, "step must be 1 or more.");
  if (options.halflife && !(*options.halflife > 0))
    throw InputError(Kind::option,
                     "halflife must be a positive number of rows, not " + text(*options.halflife) + ".");
  if (options.min_obs && (*options.min_obs < 3 || *options.min_obs > options.window))
    throw InputError(Kind::option,
                     "min_obs must be from 3 to the window's " + std::to_string(options.window) + " rows.");
}

void check_length(std::size_t length, const char* name, Index n_rows) {
  if (length == 0 || std::cmp_equal(length, n_rows)) return;
  throw InputError(Kind::mismatch, "There are " + std::to_string(length) + " " + name + " for " +
                                       std::to_string(n_rows) + " rows. Give one for each row of the data.");
}

}  // namespace

class Windows::Series {
 public:
  Series(DataView data, const WindowOptions& options, SampleOptions sample_options)
      : data_(data), options_(options), sample_options_(std::move(sample_options)) {
    check_windows(options, data.rows());
    check_length(sample_options_.weights.size(), "weights", data.rows());
    check_length(sample_options_.frequencies.size(), "frequencies", data.rows());
    check_length(sample_options_.clusters.size(), "clusters", data.rows());
    check_length(sample_options_.strata.size(), "strata", data.rows());
    if (std::optional<Matrix> copy = without_codes(data, sample_options_.missing_codes.value_or(Vector()))) {
      blanked_ = *std::move(copy);
      data_ = blanked_;
    }
    list_gaps();
  }

  [[nodiscard]] const WindowOptions& options() const { return options_; }
  [[nodiscard]] Index count() const { return ((data_.rows() - options_.window) / options_.step) + 1; }

  [[nodiscard]] std::vector<Index> variables(Index item) const {
    const Index first = item * options_.step;
    const Index end = first + options_.window;
    const Index n_rows = options_.window - within(empty_rows_, first, end);
    const Missing missing = sample_options_.missing;
    const Index needed =
        missing == Missing::raise ? n_rows : std::min(options_.min_obs.value_or((n_rows + 1) / 2), n_rows);
    std::vector<Index> chosen;
    for (Index j = 0; const Column& column : columns_) {
      const bool spans = within(column.gaps, first, std::min(column.first, end)) == 0 &&
                         within(column.gaps, std::max(column.end, first), end) == 0;
      if (n_rows - within(column.gaps, first, end) >= needed && (spans || missing != Missing::listwise) &&
          (sample_options_.allow_constant || varies(j, first, end))) {
        chosen.push_back(j);
      }
      ++j;
    }
    return chosen;
  }

  [[nodiscard]] Sample sample(Index item) const {
    const std::vector<Index> chosen = variables(item);
    if (std::ssize(chosen) < std::min<Index>(2, data_.cols())) {
      throw InputError(
          Kind::too_few_variables,
          "Fewer than 2 variables vary and have enough values in this window. If they have gaps, "
          "choose a policy such as missing=\"fiml\".");
    }
    const DataView rows = data_.block(item * options_.step, 0, options_.window, data_.cols());
    SampleOptions options = options_of(item, chosen);
    if (std::ssize(chosen) == data_.cols() && blanked_.empty()) return Sample(rows, std::move(options));
    Matrix copy(rows.rows(), std::ssize(chosen));
    for (Index k = 0; const Index j : chosen) {
      for (Index i = 0; i < rows.rows(); ++i) copy(i, k) = rows(i, j);
      ++k;
    }
    return Sample::owning(std::move(copy), std::move(options));
  }

 private:
  struct Column {
    /// The rows that lack its value, other than wholly empty ones.
    std::vector<Index> gaps;
    /// Its values lie in [first, end).
    Index first = 0;
    Index end = 0;
  };

  static Index within(const std::vector<Index>& rows, Index first, Index end) {
    return first < end ? std::ranges::lower_bound(rows, end) - std::ranges::lower_bound(rows, first) : 0;
  }

  void list_gaps() {
    columns_.resize(static_cast<std::size_t>(data_.cols()));
    for (Index i = 0; i < data_.rows(); ++i) {
      if (i % 256 == 0) checkpoint();
      Index n_leading = 0;
      while (n_leading < data_.cols() && std::isnan(data_(i, n_leading))) ++n_leading;
      if (n_leading == data_.cols()) {
        empty_rows_.push_back(i);
        continue;
      }
      for (Index j = 0; Column& column : columns_) {
        if (std::isnan(data_(i, j++))) {
          column.gaps.push_back(i);
        } else {
          if (column.end == 0) column.first = i;
          column.end = i + 1;
        }
      }
    }
  }

  [[nodiscard]] bool varies(Index column, Index first, Index end) const {
    double seen = not_a_number;
    for (Index i = first; i < end; ++i) {
      const double value = data_(i, column);
      if (value < seen || value > seen) return true;
      if (!std::isnan(value)) seen = value;
    }
    return false;
  }

  [[nodiscard]] SampleOptions options_of(Index item, const std::vector<Index>& chosen) const {
    const SampleOptions& all = sample_options_;
    const auto part = [first = item * options_.step, this]<class Values>(const Values& values) {
      return values.empty() ? Values()
                            : Values(values.begin() + first, values.begin() + first + options_.window);
    };
    SampleOptions options{.method = all.method,
                          .missing = all.missing,
                          .weights = part(all.weights),
                          .smooth = all.smooth,
                          .frequencies = part(all.frequencies),
                          .clusters = part(all.clusters),
                          .strata = part(all.strata),
                          .missing_codes = all.missing_codes,
                          .allow_constant = all.allow_constant};
    if (std::ssize(all.labels) == data_.cols()) {
      for (const Index j : chosen) options.labels.push_back(all.labels[static_cast<std::size_t>(j)]);
    }
    if (options_.halflife) {
      options.weights.resize(static_cast<std::size_t>(options_.window), 1);
      for (Index age = options_.window; double& weight : options.weights)
        weight *= std::exp2(-static_cast<double>(--age) / *options_.halflife);
    }
    return options;
  }

  DataView data_;
  Matrix blanked_;
  WindowOptions options_;
  SampleOptions sample_options_;
  std::vector<Column> columns_;
  std::vector<Index> empty_rows_;
};

Windows::Windows(DataView data, const WindowOptions& options, SampleOptions sample_options)
    : series_(std::make_shared<const Series>(data, options, std::move(sample_options))),
      samples_(series_->count(), data.cols(),
               [series = series_](Index item) { return series->sample(item); }) {}

const WindowOptions& Windows::options() const { return series_->options(); }

std::vector<Index> Windows::variables(Index item) const { return series_->variables(item); }

}  // namespace efakit
