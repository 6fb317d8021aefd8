// The stored format. To store another member, add its line: since_2(node, "key", member).
#include "storage/format.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <string>
#include <variant>
#include <vector>

#include "storage/exchange.hpp"

namespace efakit::storage {

// These overloads are found through their first argument, so they cannot be in the anonymous namespace.
// NOLINTBEGIN(misc-use-anonymous-namespace)

static void exchange(const Node& node, Finding& finding) {
  exchange(node["code"], finding.code);
  exchange(node["kind"], finding.kind);
  exchange(node["variables"], finding.variables);
  exchange(node["numbers"], finding.numbers);
  exchange_two(node["patterns"], finding.patterns[0], finding.patterns[1]);
}

/// An infinite number is in a list of its own, or it would be taken for a label.
static void exchange(const Node& node, std::variant<double, std::string>& code) {
  if (node.is_text(code.index() == 1)) {
    exchange(node, node.is_read() ? code.emplace<std::string>() : std::get<std::string>(code));
    return;
  }
  auto& number = std::get<double>(code);
  exchange(node.is_list(std::isinf(number)) && node.length(1) == 1 ? node.item(0) : node, number);
  if (std::isnan(number)) node.refuse("holds something that is neither a number nor a label");
}

/// One list for each member of the items.
template <class Item>
static void exchange_members(const Node& first, const Node& second, std::vector<Item>& items,
                             Vector Item::* other) {
  items.resize(first.length(items.size()));
  if (second.length(items.size()) != items.size()) second.refuse("has the wrong length");
  for (std::size_t j = 0; j < items.size(); ++j) {
    exchange(first.item(j), items[j].values);
    exchange(second.item(j), items[j].*other);
  }
}

/// Format 1 took just the fractional weights for sampling weights, and keyed the categories by name.
static void read_rest_of_format_1(const Node& node, SampleRecord& sample) {
  exchange(node["fractional_weights"], sample.summary.weights.is_sampling);
  sample.summary.weights.count = sample.summary.n_obs.value_or(0);
  std::optional<std::map<std::string, std::vector<std::string>>> by_name;
  exchange(node["categories"], by_name);
  if (!by_name) return;
  for (const std::string& name : sample.labels.variables)
    sample.labels.categories.push_back((*by_name)[name]);
  if (by_name->size() > sample.labels.variables.size())
    node["categories"].refuse("names an unknown variable");
}

static void exchange(const Node& node, SampleRecord& sample) {
  SampleSummary& summary = sample.summary;
  exchange_or_null(node["names"], sample.labels.variables);
  exchange_or_null(node["headings"], sample.labels.headings);
  since_2(node, "declared_codes", sample.labels.missing_codes);
  since_2(node, "missing_codes", summary.missing_codes);
  exchange(node["n_obs"], summary.n_obs);
  exchange(node["n_rows"], summary.n_rows);
  exchange(node["method"], summary.method);
  exchange(node["missing"], summary.missing);
  exchange(node["incomplete"], summary.incomplete);
  exchange(node["smoothed"], summary.smoothed);
  since_2(node, "has_correlations", summary.has_correlations);
  since_2(node, "sparse", summary.is_sparse);
  since_2(node, "count", summary.weights.count);
  exchange(node["mean_weight"], summary.weights.weighted_mean);
  since_2(node, "sampling_weights", summary.weights.is_sampling);
  since_2(node, "design_effect", summary.eigenvalue_design_effect);
  exchange(node["mean"], summary.mean);
  exchange(node["std"], summary.std_dev);
  exchange(node["corr"], sample.corr);
  since_2(node, "findings", sample.findings);
  if (node.version == 1) return read_rest_of_format_1(node, sample);
  exchange_or_null(node["categories"], sample.labels.categories);
  exchange_members(node["levels"], node["thresholds"], summary.categories, &Categories::thresholds);
  exchange_members(node["ranked_values"], node["ranks"], summary.ranks, &Ranks::scores);
}

static void exchange_starts(const Node& node, int& n_starts) {
  if (!node.is_text(n_starts == automatic)) return exchange(node, n_starts);
  std::string word = "auto";
  exchange(node, word);
  if (word != "auto") node.refuse();
  n_starts = automatic;
}

/// Of the parameters, only the method's own is there.
static void exchange(const Node& node, Rotation& rotation) {
  exchange(node["name"], rotation.method);
  exchange(node["normalize"], rotation.normalize);
  exchange_starts(node["n_starts"], rotation.n_starts);
  const std::string_view own = parameter_of(rotation.method);
  if (own == "power") exchange(node[own], rotation.power);
  if (own == "gamma") exchange(node[own], rotation.gamma);
  if (own == "delta" && node.has(own, rotation.delta.has_value())) exchange(node[own], rotation.delta);
  if (own == "kappa") exchange(node[own], rotation.kappa);
  if (own == "target") exchange(node[own], rotation.target);
}

static void exchange(const Node& node, FitOptions& options) {
  // What format 1 did without being asked.
  if (node.version == 1) options = {.min_uniqueness = uniqueness_bound, .inference = Inference::normal};
  exchange(node["method"], options.method);
  exchange(node["rotation"], options.rotation);
  exchange(node["standardize"], options.standardize);
  exchange_starts(node["n_starts"], options.n_starts);
  exchange_or_null(node["start"], options.start);
  since_2(node, "start_loadings", options.start_loadings);
  since_2(node, "min_uniqueness", options.min_uniqueness);
  exchange(node["tol"], options.tol);
  exchange(node["max_iter"], options.max_iter);
  exchange(node["convention"], options.convention);
  exchange(node["seed"], options.seed);
  since_2(node, "always_fit", options.always_fit);
  since_2(node, "inference", options.inference);
}

static void exchange(const Node& node, Extraction& extraction) {
  exchange(node["loadings"], extraction.loadings);
  exchange(node["uniquenesses"], extraction.uniquenesses);
  exchange(node["objective"], extraction.objective);
  exchange(node["converged"], extraction.converged);
  exchange(node["n_iterations"], extraction.n_iterations);
  exchange(node["gradient_norm"], extraction.gradient_norm);
  exchange(node["heywood"], extraction.heywood);
  exchange(node["n_optima"], extraction.n_optima);
}

/// A large matrix is null if it repeats `original`, as loadings that were not rotated do.
static void exchange_unless_repeated(const Node& node, Matrix& matrix, const Matrix& original) {
  const auto bytes = static_cast<std::size_t>(matrix.rows() * matrix.cols()) * sizeof(double);
  const bool repeats = matrix.rows() > most_variables_with_matrix && matrix.rows() == original.rows() &&
                       matrix.cols() == original.cols() &&
                       std::memcmp(matrix.data(), original.data(), bytes) == 0;
  if (!node.is_null(repeats)) return exchange(node, matrix);
  matrix = original;
}

static void exchange(const Node& node, Rotated& rotated, const Matrix& unrotated) {
  exchange_unless_repeated(node["loadings"], rotated.loadings, unrotated);
  exchange(node["rotation_matrix"], rotated.rotation_matrix);
  exchange(node["factor_correlations"], rotated.factor_correlations);
  exchange_unless_repeated(node["structure"], rotated.structure, rotated.loadings);
  exchange(node["variance"], rotated.variance);
  exchange(node["criterion"], rotated.criterion);
  exchange(node["converged"], rotated.converged);
  exchange(node["n_optima"], rotated.n_optima);
}

static void exchange(const Node& node, Statistics& statistics) {
  exchange(node["df"], statistics.df);
  exchange(node["chi2"], statistics.chi2);
  exchange(node["p_value"], statistics.p_value);
  exchange(node["rmsea"], statistics.rmsea);
  exchange(node["rmsea_interval"], statistics.rmsea_interval);
  exchange(node["tli"], statistics.tli);
  exchange(node["cfi"], statistics.cfi);
  exchange(node["srmr"], statistics.srmr);
  exchange(node["aic"], statistics.aic);
  exchange(node["bic"], statistics.bic);
  exchange(node["scaling"], statistics.scaling);
  exchange(node["classical_chi2"], statistics.classical_chi2);
  exchange(node["classical_p_value"], statistics.classical_p_value);
  exchange(node["inference"], statistics.inference);
  exchange(node["notes"], statistics.notes);
  if (node.is_read()) statistics.note = text_of(statistics.notes);
}

static void exchange(const Node& node, StandardErrors& errors) {
  exchange(node["loadings"], errors.loadings);
  exchange(node["factor_correlations"], errors.factor_correlations);
  exchange(node["uniquenesses"], errors.uniquenesses);
}

static void exchange(const Node& node, ScoreBasis& basis) {
  exchange(node["inverse_diagonal"], basis.inverse_diagonal);
  exchange(node["regression"], basis.regression);
  exchange(node["regression_covariance"], basis.regression_covariance);
  exchange(node["weighted_covariance"], basis.weighted_covariance);
}

static void exchange(const Node& node, KeptOfMatrix& kept) {
  exchange(node["eigenvalues"], kept.eigenvalues);
  exchange(node["srmr"], kept.srmr);
  since_2(node, "scores", kept.scores);
}

// NOLINTEND(misc-use-anonymous-namespace)

namespace {

/// In format 1 only a fit had the number.
void exchange_version(Node& root, bool may_lack_it) {
  int version = root.is_read() ? 1 : format_version;
  if (!may_lack_it || root.has("format_version", true)) exchange(root["format_version"], version);
  if (version < 1 || version > format_version) {
    throw InputError(Kind::damaged, "This was stored in format version " + std::to_string(version) +
                                        ", but this efakit reads versions 1 to " +
                                        std::to_string(format_version) + ".");
  }
  root.version = version;
}

}  // namespace

void exchange_document(Node root, FitRecord& fit) {
  exchange_version(root, false);
  exchange(root["sample"], fit.sample);
  exchange(root["options"], fit.options);
  exchange(root["extraction"], fit.extraction);
  exchange(root["rotated"], fit.rotated, fit.extraction.loadings);
  if (root.version >= 2) exchange_or_null(root["factor_names"], fit.sample.labels.factors);
  since_2(root, "choices", fit.choices);
  since_2(root, "statistics", fit.kept.statistics);
  since_2(root, "standard_errors", fit.kept.errors);
  if (fit.sample.corr.empty()) exchange(root["wide"], fit.kept.of_matrix);
}

void exchange_document(Node root, SampleRecord& sample) {
  exchange_version(root, true);
  exchange(root, sample);
}

void exchange_document(Node root, FitOptions& options) {
  exchange_version(root, true);
  exchange(root, options);
}

}  // namespace efakit::storage
