// What is kept of a fit, and the way between fits and documents.
#include "efakit/storage.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "efakit/description.hpp"
#include "efakit/document.hpp"
#include "efakit/solution.hpp"
#include "inference/chi_square.hpp"
#include "scoring/basis.hpp"
#include "storage/format.hpp"

namespace efakit {
namespace {

using storage::FitRecord;
using storage::SampleRecord;

SampleRecord record_of(const Sample& sample, bool with_matrix) {
  SampleRecord record{sample.summary(), with_matrix ? sample.corr() : Matrix(), sample.findings(), {}};
  record.summary.std_dev = sample.std_dev();
  record.summary.eigenvalue_design_effect = sample.eigenvalue_design_effect();
  return record;
}

Sample sample_of(SampleRecord& record) {
  const Sample sample = Sample::from_summary(std::move(record.summary), std::move(record.corr));
  return record.findings ? sample.with_findings(*std::move(record.findings)) : sample;
}

bool are_distinct(const std::vector<std::string>& names) {
  std::vector<std::string_view> sorted(names.begin(), names.end());
  std::ranges::sort(sorted);
  return std::ranges::adjacent_find(sorted) == sorted.end();
}

/// A number that was declared missing is so in the rows that are scored, unless it is a category's score.
void add_labels(SampleRecord& record, const Sample& sample, const Labels& labels, Index n_factors) {
  record.labels = labels;
  if (labels.categories.empty()) record.labels.categories = sample.options().labels;
  validate(record.labels, sample.n_variables(), n_factors);
  if (!labels.missing_codes) return;
  double most = 0;
  for (const auto& each : record.labels.categories) most = std::max(most, static_cast<double>(each.size()));
  Vector& codes = record.summary.missing_codes;
  for (const auto& declared : *labels.missing_codes) {
    const double* code = std::get_if<double>(&declared);
    if (code == nullptr || (*code >= 1 && *code <= most && *code == std::floor(*code))) continue;
    if (std::ranges::find(codes, *code) == codes.end()) codes.push_back(*code);
  }
}

/// Only the matrix itself shows how it is indefinite.
bool always_keeps_matrix(const Sample& sample) {
  return sample.n_variables() <= most_variables_with_matrix || sample.is_indefinite();
}

/// Empty if the matrix is to be stored.
std::optional<KeptOfMatrix> in_place_of_matrix(const Fit& fit, const DetachOptions& options) {
  const Sample& sample = fit.sample;
  KeptOfMatrix kept;
  if (!sample.is_matrix_free()) {
    if (options.corr || always_keeps_matrix(sample)) return {};
    kept.scores = score_basis(fit);
    if (!kept.scores) return {};
  }
  kept.eigenvalues = options.eigenvalues.empty() ? eigenvalues_to_report(fit) : options.eigenvalues;
  return kept;
}

std::optional<StandardErrors> errors_if_cheap(const Fit& fit) {
  try {
    if (errors_are_cheap(fit)) return standard_errors(fit);
  } catch (const InputError&) {
    return {};  // The fit has none.
  }
  return {};
}

Kept kept_of(const Fit& fit, const DetachOptions& options) {
  const RowsInUse in_use(fit.sample);
  Kept kept{.of_matrix = in_place_of_matrix(fit, options)};
  if (!kept.of_matrix && !fit.sample.has_rows()) return kept;
  const Statistics found = options.statistics ? *options.statistics : statistics(fit);
  const bool is_robust = found.inference == Inference::robust;
  if (is_robust || kept.of_matrix) kept.statistics = found;
  if (is_robust) kept.errors = options.standard_errors ? options.standard_errors : errors_if_cheap(fit);
  if (kept.of_matrix) kept.of_matrix->srmr = found.srmr;
  return kept;
}

FitRecord record_of(const Fit& fit, const Labels& labels) {
  Kept kept = fit.kept ? *fit.kept : kept_of(fit, {});
  SampleRecord sample = record_of(fit.sample, !kept.of_matrix);
  add_labels(sample, fit.sample, labels, fit.n_factors());
  return {std::move(sample), fit.options, fit.extraction, fit.rotated, fit.choices, std::move(kept)};
}

/// A string in an encoding, or without one a Document.
template <class Record>
auto written(Record record, auto... encoding) {
  return storage::write(encoding..., [&](storage::Node root) { exchange_document(root, record); });
}

Stored<Fit> restore(FitRecord& record) {
  Fit fit{sample_of(record.sample),     std::move(record.options),
          std::move(record.extraction), std::move(record.rotated),
          std::move(record.choices),    std::make_shared<const Kept>(std::move(record.kept))};
  validate(fit);
  if (const auto& found = fit.kept->statistics;
      found && found->df && *found->df != degrees_of_freedom(fit.sample.n_variables(), fit.n_factors()))
    throw InputError("The degrees of freedom are not the model's.");
  validate(record.sample.labels, fit.sample.n_variables(), fit.n_factors());
  return {std::move(fit), std::move(record.sample.labels)};
}

Stored<Sample> restore(SampleRecord& record) {
  const Sample sample = sample_of(record);
  validate(record.labels, sample.n_variables(), 0);
  return {sample, std::move(record.labels)};
}

FitOptions restore(FitOptions& options) { return std::move(options); }

/// An option or a name that would be refused anywhere is, in a document, damage.
template <class Record>
auto restored(const auto&... source) {
  try {
    Record record;
    storage::read(source..., [&](storage::Node root) { exchange_document(root, record); });
    return restore(record);
  } catch (const InputError& error) {
    if (error.kind() == Kind::damaged || error.kind() == Kind::memory) throw;
    throw InputError(Kind::damaged, "The stored data are damaged. " + error.pattern(), error.columns());
  }
}

}  // namespace

void validate(const Labels& labels, Index n_variables, Index n_factors) {
  const auto check = [](const auto& list, Index count, const char* what) {
    if (list.empty() || std::ssize(list) == count) return;
    throw InputError(Kind::mismatch, "There are " + std::to_string(list.size()) + " " + what + ", not " +
                                         std::to_string(count) + ".");
  };
  check(labels.variables, n_variables, "names of variables");
  check(labels.headings, n_variables, "headings");
  check(labels.categories, n_variables, "lists of categories");
  check(labels.factors, n_factors, "names of factors");
  if (!are_distinct(labels.variables) || !are_distinct(labels.factors))
    throw InputError("Each variable and each factor needs a name of its own.");
}

Fit detach(const Fit& fit, const DetachOptions& options) {
  if (fit.kept) return fit;
  Fit result = fit;
  result.kept = std::make_shared<const Kept>(kept_of(fit, options));
  SampleRecord record = record_of(fit.sample, !result.kept->of_matrix);
  result.sample = sample_of(record);
  return result;
}

std::optional<Sample> detach_for_components(const Sample& sample) {
  if (has_matrix(sample) && (components_score_by_matrix(sample) || always_keeps_matrix(sample))) return {};
  SampleRecord record = record_of(sample, false);
  return sample_of(record);
}

std::string save(const Fit& fit, const Labels& labels, Encoding encoding) {
  return written(record_of(fit, labels), encoding);
}

std::string save(const Sample& sample, const Labels& labels, Encoding encoding) {
  SampleRecord record = record_of(sample, has_matrix(sample));
  add_labels(record, sample, labels, 0);
  return written(std::move(record), encoding);
}

std::string save(const FitOptions& options, Encoding encoding) { return written(options, encoding); }
Document to_document(const Fit& fit, const Labels& labels) { return written(record_of(fit, labels)); }
Document to_document(const FitOptions& options) { return written(options); }

Stored<Fit> load(std::string_view stored, Encoding encoding) { return restored<FitRecord>(stored, encoding); }
Stored<Fit> load(const Document& stored) { return restored<FitRecord>(stored); }

Stored<Sample> load_sample(std::string_view stored, Encoding encoding) {
  return restored<SampleRecord>(stored, encoding);
}
Stored<Sample> load_sample(const Document& stored) { return restored<SampleRecord>(stored); }

FitOptions load_options(std::string_view stored, Encoding encoding) {
  return restored<FitOptions>(stored, encoding);
}
FitOptions load_options(const Document& stored) { return restored<FitOptions>(stored); }

}  // namespace efakit
