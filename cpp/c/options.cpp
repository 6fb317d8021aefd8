// Options by name. Another option is one more line of each_option().
#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>
#include <span>
#include <string_view>
#include <utility>
#include <variant>

#include "efakit/memory.hpp"
#include "handles.hpp"

namespace efakit::c {
namespace {

using Texts = std::vector<std::string>;

/// A number of starts, which may be "auto".
struct Starts {
  int& count;
};

/// What the caller gave for an option. Each `into` converts it for one type of member.
class Given {
 public:
  Given(std::string_view name, std::variant<double, DataView, std::string_view, Texts> value)
      : name_(name), value_(std::move(value)) {}

  [[nodiscard]] std::string_view name() const { return name_; }

  void into(double& member) const { member = as<double>("a number"); }
  void into(Texts& member) const { member = as<Texts>("a list of texts"); }
  template <Choice Enum>
  void into(Enum& member) const {
    member = parse<Enum>(as<std::string_view>("a text"));
  }
  template <std::integral Whole>
  void into(Whole& member) const {
    member = whole<Whole>(as<double>("a number"));
  }
  template <class T>
  void into(std::optional<T>& member) const {
    T value{};
    into(value);
    member = std::move(value);
  }
  void into(Starts starts) const {
    if (!std::holds_alternative<std::string_view>(value_)) return into(starts.count);
    if (std::get<std::string_view>(value_) != "auto") refuse("a whole number or \"auto\"");
    starts.count = automatic;
  }
  void into(FactorCount& member) const {
    if (const auto* rule = std::get_if<std::string_view>(&value_)) {
      member = parse<RetentionRule>(*rule);
    } else if (const auto number = as<double>("a number or a rule"); number > 0 && number < 1) {
      member = number;
    } else {
      member = whole<int>(number);
    }
  }
  void into(Matrix& member) const {
    const auto view = as<DataView>("a matrix");
    require_memory(static_cast<double>(view.rows() * view.cols()), "an option");
    member = Matrix(view.rows(), view.cols());
    for (Index i = 0; i < view.rows() * view.cols(); ++i)
      member.data()[i] = view(i % view.rows(), i / view.rows());
  }
  void into(Vector& member) const {
    Matrix matrix;
    into(matrix);
    if (std::min(matrix.rows(), matrix.cols()) > 1) refuse("one row or one column of numbers");
    member.assign(matrix.data(), matrix.data() + (matrix.rows() * matrix.cols()));
  }
  void into(std::vector<Index>& member) const {
    Vector numbers;
    into(numbers);
    std::vector<Index> labels(numbers.size());
    std::ranges::transform(numbers, labels.begin(), [&](double number) { return whole<int>(number); });
    member = std::move(labels);
  }

 private:
  [[noreturn]] void refuse(std::string_view wanted) const {
    throw InputError(Kind::option,
                     "The option '" + std::string(name_) + "' takes " + std::string(wanted) + ".");
  }

  template <class T>
  const T& as(const char* wanted) const {
    if (!std::holds_alternative<T>(value_)) refuse(wanted);
    return std::get<T>(value_);
  }

  /// Beyond 2^53 a double skips whole numbers.
  template <class Whole>
  Whole whole(double number) const {
    const double most = std::min(static_cast<double>(std::numeric_limits<Whole>::max()), 0x1p53);
    if (!(number >= 0 && number <= most) || number != std::floor(number))
      refuse("a whole number from 0 to " + std::to_string(static_cast<std::uint64_t>(most)));
    return static_cast<Whole>(number);
  }

  std::string_view name_;
  std::variant<double, DataView, std::string_view, Texts> value_;
};

/// The names are those of Python.
template <class Visit>
void each_option(efakit_options& options, const Visit& visit) {
  SampleOptions& sample = options.sample;
  visit("correlation", sample.method);
  visit("missing", sample.missing);
  visit("missing_codes", sample.missing_codes);
  visit("weights", sample.weights);
  visit("frequencies", sample.frequencies);
  visit("clusters", sample.clusters);
  visit("strata", sample.strata);
  visit("smooth", sample.smooth);
  visit("allow_constant", sample.allow_constant);
  visit("n_obs", options.n_obs);
  visit("copy", options.copy);
  visit("names", options.labels.variables);

  FitOptions& fit = options.fit;
  visit("n_factors", options.n_factors);
  visit("factor_names", options.labels.factors);
  visit("method", fit.method);
  visit("standardize", fit.standardize);
  visit("n_starts", Starts{fit.n_starts});
  visit("start", fit.start);
  visit("start_loadings", fit.start_loadings);
  visit("min_uniqueness", fit.min_uniqueness);
  visit("tol", fit.tol);
  visit("max_iter", fit.max_iter);
  visit("inference", fit.inference);
  visit("convention", fit.convention);
  visit("seed", fit.seed);
  visit("always_fit", fit.always_fit);

  Rotation& rotation = fit.rotation;
  visit("rotation", rotation.method);
  visit("normalize", rotation.normalize);
  visit("rotation_n_starts", Starts{rotation.n_starts});
  visit("power", rotation.power);
  visit("gamma", rotation.gamma);
  visit("delta", rotation.delta);
  visit("kappa", rotation.kappa);
  visit("target", rotation.target);

  visit("score_method", options.score_method);
  visit("level", options.level);
  visit("corr", options.corr);
  visit("encoding", options.encoding);
  visit("n_threads", options.n_threads);
}

/// make_value() is called within the guard.
template <class MakeValue>
int set_option(efakit_options* options, const char* name, const MakeValue& make_value) {
  return guarded([&] {
    const Given given(&required(name, "name"), make_value());
    bool is_known = false;
    std::string valid;
    each_option(required(options, "options"), [&](std::string_view own, auto&& member) {
      valid.append(valid.empty() ? "" : ", ").append(own);
      if (own != given.name()) return;
      given.into(member);
      is_known = true;
    });
    if (!is_known)
      throw InputError(Kind::option,
                       "Unknown option '" + std::string(name) + "'. Choose one of: " + valid + ".");
  });
}

Texts texts_of(const char* const* values, std::int64_t count) {
  Texts texts;
  for (const char* text : std::span(values, length_of(static_cast<const void*>(values), count, "values")))
    texts.emplace_back(&required(text, "values"));
  return texts;
}

}  // namespace
}  // namespace efakit::c

namespace c = efakit::c;

int efakit_options_new(efakit_options** options) {
  return c::created(options, nullptr, [](const efakit_options& defaults) { return defaults; });
}

int efakit_set_number(efakit_options* options, const char* name, double value) {
  return c::set_option(options, name, [&] { return value; });
}

int efakit_set_numbers(efakit_options* options, const char* name, const efakit_data* values) {
  return c::set_option(options, name, [&] { return c::view_of(values, "values"); });
}

int efakit_set_text(efakit_options* options, const char* name, const char* value) {
  return c::set_option(options, name, [&] { return std::string_view(&c::required(value, "value")); });
}

int efakit_set_texts(efakit_options* options, const char* name, const char* const* values, int64_t count) {
  return c::set_option(options, name, [&] { return c::texts_of(values, count); });
}

int efakit_set_categories(efakit_options* options, int64_t variable, const char* const* labels,
                          int64_t count) {
  return c::guarded([&] {
    auto& all = c::required(options, "options").sample.labels;
    if (variable < 0) throw c::ArgumentError("The variables count from 0.");
    efakit::require_memory(3 * static_cast<double>(variable), "the variables' categories");
    const auto position = static_cast<std::size_t>(variable);
    all.resize(std::max(all.size(), position + 1));
    all[position] = c::texts_of(labels, count);
  });
}

void efakit_options_free(efakit_options* options) { delete options; }
