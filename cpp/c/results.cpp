// Results by name. Another result is one more line of a table.
#include <algorithm>
#include <limits>
#include <string_view>
#include <type_traits>
#include <utility>

#include "efakit/adequacy.hpp"
#include "efakit/likelihood.hpp"
#include "efakit/memory.hpp"
#include "efakit/solution.hpp"
#include "efakit/study.hpp"
#include "handles.hpp"

namespace efakit::c {
namespace {

using TextRows = std::vector<std::vector<std::string>>;

constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

efakit_result table_of(Matrix values) { return {std::move(values), {}}; }
efakit_result table_of(TextRows texts) { return {{}, std::move(texts)}; }
efakit_result table_of(const std::string& text) { return table_of(TextRows{{text}}); }

template <Choice Enum>
efakit_result table_of(Enum choice) {
  return table_of(std::string(name_of(choice)));
}

template <class Number>
  requires std::is_arithmetic_v<Number>
efakit_result table_of(Number value) {
  return table_of(Matrix(1, 1, static_cast<double>(value)));
}

template <class Number>
efakit_result table_of(std::optional<Number> value) {
  return value ? table_of(*value) : table_of(undefined);
}

/// One column.
template <class Number, class Allocator>
efakit_result table_of(const std::vector<Number, Allocator>& values) {
  Matrix column(std::ssize(values), 1);
  std::ranges::transform(values, column.data(), [](Number value) { return static_cast<double>(value); });
  return table_of(std::move(column));
}

efakit_result table_of(const std::vector<std::string>& texts) {
  TextRows rows;
  for (const std::string& text : texts) rows.push_back({text});
  return table_of(std::move(rows));
}

/// A row for each item, of the numbers that `numbers_of` gives for it. NaN fills the short rows.
template <class Item, class NumbersOf>
Matrix ragged(const std::vector<Item>& items, const NumbersOf& numbers_of) {
  Index cols = 0;
  for (const Item& item : items) cols = std::max(cols, std::ssize(numbers_of(item)));
  require_memory(static_cast<double>(items.size()) * static_cast<double>(cols), "the result");
  Matrix table(std::ssize(items), cols, undefined);
  for (Index i = 0; i < table.rows(); ++i) {
    for (Index j = 0; const auto number : numbers_of(items[i])) table(i, j++) = static_cast<double>(number);
  }
  return table;
}

TextRows worded(const Findings& findings, const Labels& labels) {
  TextRows rows;
  for (const Finding& finding : findings) {
    std::vector<std::string> names;
    for (std::size_t i = 0; i < finding.variables.size() && !labels.variables.empty(); ++i)
      names.push_back(labels.variables.at(static_cast<std::size_t>(finding.variables[i])));
    rows.push_back({finding.code, std::string(name_of(finding.kind)), finding.text(Language::en, names),
                    finding.text(Language::zh, names)});
    for (const auto& number : finding.numbers) rows.back().push_back(number.first);
  }
  return rows;
}

Vector numbers_in(const Finding& finding) {
  Vector numbers;
  for (const auto& number : finding.numbers) numbers.push_back(number.second);
  return numbers;
}

/// Is offered every result, and computes the one that is wanted.
class Request {
 public:
  explicit Request(const char* name) : name_(&required(name, "name")) {}

  template <class Compute>
  void offer(std::string_view name, const Compute& compute) {
    if (found_) return;
    offered_.append(offered_.empty() ? "" : ", ").append(name);
    if (name == name_) found_ = table_of(compute());
  }

  template <class Compute>
  void offer_findings(const Labels& labels, const Compute& all) {
    offer("findings", [&] { return worded(all(), labels); });
    offer("finding_variables",
          [&] { return ragged(all(), [](const Finding& each) { return each.variables; }); });
    offer("finding_numbers", [&] { return ragged(all(), numbers_in); });
  }

  efakit_result take() {
    if (found_) return *std::move(found_);
    throw InputError(Kind::option,
                     "Unknown result '" + std::string(name_) + "'. Choose one of: " + offered_ + ".");
  }

 private:
  std::string_view name_;
  std::string offered_;
  std::optional<efakit_result> found_;
};

void offer_sample(Request& request, const efakit_sample& own) {
  const Sample& sample = own.sample;
  const SampleSummary& summary = sample.summary();
  request.offer("n_variables", [&] { return sample.n_variables(); });
  request.offer("n_obs", [&] { return sample.n_obs(); });
  request.offer("names", [&] { return own.labels.variables; });
  request.offer("headings", [&] { return own.labels.headings; });
  request.offer("categories", [&] { return own.labels.categories; });
  request.offer("correlation", [&] { return summary.method; });
  request.offer("missing", [&] { return summary.missing; });
  request.offer("missing_codes", [&] { return summary.missing_codes; });
  request.offer("smoothed", [&] { return summary.smoothed; });
  request.offer("mean", [&] { return summary.mean; });
  request.offer("std", [&] { return summary.std_dev; });
  request.offer("corr", [&] { return sample.corr(); });
  request.offer("cov", [&] { return sample.cov(); });
  request.offer("levels",
                [&] { return ragged(summary.categories, [](const auto& item) { return item.values; }); });
  request.offer("thresholds",
                [&] { return ragged(summary.categories, [](const auto& item) { return item.thresholds; }); });
  request.offer("kmo", [&] { return adequacy(sample).kmo; });
}

void offer_solution(Request& request, const Fit& fit) {
  const Extraction& extraction = fit.extraction;
  const Rotated& rotated = fit.rotated;
  const auto of_variance = [&] { return shares(rotated.variance, fit.sample, fit.options.standardize); };
  request.offer("n_factors", [&] { return fit.n_factors(); });
  request.offer("method", [&] { return fit.options.method; });
  request.offer("rotation", [&] { return fit.options.rotation.method; });
  request.offer("options", [&] { return save(fit.options); });
  request.offer("loadings", [&] { return rotated.loadings; });
  request.offer("unrotated_loadings", [&] { return extraction.loadings; });
  request.offer("rotation_matrix", [&] { return rotated.rotation_matrix; });
  request.offer("factor_correlations", [&] { return rotated.factor_correlations; });
  request.offer("structure", [&] { return rotated.structure; });
  request.offer("uniquenesses", [&] { return extraction.uniquenesses; });
  request.offer("communalities", [&] { return communalities(fit); });
  request.offer("variance", [&] { return rotated.variance; });
  request.offer("proportion", [&] { return of_variance().proportion; });
  request.offer("cumulative", [&] { return of_variance().cumulative; });
  request.offer("eigenvalues", [&] { return eigenvalues(fit); });
  request.offer("reproduced", [&] { return reproduced(fit); });
  request.offer("residuals", [&] { return residuals(fit); });
  request.offer("precision", [&] { return precision(fit); });
  request.offer("groups", [&] { return groups(rotated.loadings); });
  request.offer("determinacy", [&] { return determinacy(fit); });
  request.offer("objective", [&] { return extraction.objective; });
  request.offer("criterion", [&] { return rotated.criterion; });
  request.offer("converged", [&] { return fit.converged(); });
  request.offer("n_iterations", [&] { return extraction.n_iterations; });
  request.offer("gradient_norm", [&] { return extraction.gradient_norm; });
  request.offer("heywood", [&] { return extraction.heywood; });
  request.offer("n_extraction_optima", [&] { return extraction.n_optima; });
  request.offer("n_rotation_optima", [&] { return rotated.n_optima; });
}

void offer_inference(Request& request, const efakit_fit& own, double level) {
  const auto found = [&] { return own.statistics.get([&] { return statistics(own.fit); }); };
  const auto errors = [&] { return own.errors.get([&] { return standard_errors(own.fit); }); };
  request.offer("df", [&] { return found().df; });
  request.offer("chi2", [&] { return found().chi2; });
  request.offer("p_value", [&] { return found().p_value; });
  request.offer("rmsea", [&] { return found().rmsea; });
  request.offer("rmsea_interval", [&] {
    const auto [lower, upper] = found().rmsea_interval.value_or(std::pair(undefined, undefined));
    return Vector{lower, upper};
  });
  request.offer("tli", [&] { return found().tli; });
  request.offer("cfi", [&] { return found().cfi; });
  request.offer("srmr", [&] { return found().srmr; });
  request.offer("aic", [&] { return found().aic; });
  request.offer("bic", [&] { return found().bic; });
  request.offer("scaling", [&] { return found().scaling; });
  request.offer("classical_chi2", [&] { return found().classical_chi2; });
  request.offer("classical_p_value", [&] { return found().classical_p_value; });
  request.offer("inference", [&] { return found().inference; });
  request.offer("notes", [&] { return worded(found().notes, own.source.labels); });
  request.offer("standard_errors", [&] { return errors().loadings; });
  request.offer("factor_correlation_standard_errors", [&] { return errors().factor_correlations; });
  request.offer("uniqueness_standard_errors", [&] { return errors().uniquenesses; });
  request.offer("factor_correlation_lower",
                [&] { return factor_correlation_interval(own.fit, level).first; });
  request.offer("factor_correlation_upper",
                [&] { return factor_correlation_interval(own.fit, level).second; });
}

}  // namespace
}  // namespace efakit::c

namespace c = efakit::c;

int efakit_sample_result(const efakit_sample* sample, const char* name, const efakit_options* options,
                         efakit_result** result) {
  return c::created(result, options, [&](const efakit_options& chosen) {
    const efakit_sample& own = c::required(sample, "sample");
    c::Request request(name);
    c::offer_sample(request, own);
    request.offer("eigenvalues", [&] { return efakit::eigenvalues(own.sample, chosen.fit.standardize); });
    request.offer_findings(own.labels, [&] { return own.sample.findings(); });
    return request.take();
  });
}

int efakit_fit_result(const efakit_fit* fit, const char* name, const efakit_options* options,
                      efakit_result** result) {
  return c::created(result, options, [&](const efakit_options& chosen) {
    const efakit_fit& own = c::required(fit, "fit");
    c::Request request(name);
    c::offer_solution(request, own.fit);
    c::offer_inference(request, own, chosen.level);
    request.offer("factor_names", [&] { return own.source.labels.factors; });
    request.offer("score_weights", [&] { return efakit::score_weights(own.fit, chosen.score_method); });
    request.offer_findings(own.source.labels, [&] { return efakit::findings(own.fit); });
    c::offer_sample(request, own.source);
    return request.take();
  });
}

int efakit_fit_log_likelihood(const efakit_fit* fit, const efakit_data* rows, const efakit_options* options,
                              efakit_result** result) {
  return c::created(result, options, [&](const efakit_options& /*chosen*/) {
    return c::table_of(efakit::log_likelihoods(c::required(fit, "fit").fit, c::view_of(rows, "rows")));
  });
}

int64_t efakit_result_rows(const efakit_result* result) {
  return result == nullptr ? 0 : std::max(result->numbers.rows(), std::ssize(result->texts));
}

int64_t efakit_result_cols(const efakit_result* result) {
  if (result == nullptr) return 0;
  efakit::Index cols = result->numbers.cols();
  for (const auto& row : result->texts) cols = std::max(cols, std::ssize(row));
  return cols;
}

const double* efakit_result_numbers(const efakit_result* result) {
  return result == nullptr || result->numbers.empty() ? nullptr : result->numbers.data();
}

const char* efakit_result_text(const efakit_result* result, int64_t row, int64_t col, int64_t* length) {
  if (length != nullptr) *length = 0;
  if (result == nullptr || row < 0 || row >= std::ssize(result->texts)) return nullptr;
  const std::vector<std::string>& texts = result->texts[static_cast<std::size_t>(row)];
  if (col < 0 || col >= std::ssize(texts)) return nullptr;
  const std::string& text = texts[static_cast<std::size_t>(col)];
  if (length != nullptr) *length = std::ssize(text);
  return text.c_str();
}

void efakit_result_free(efakit_result* result) { delete result; }
