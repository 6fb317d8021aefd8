// A fit as a string, which every language and every later release opens. docs/results.md has the format.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "efakit/choices.hpp"
#include "efakit/fit.hpp"
#include "efakit/statistics.hpp"
#include "efakit/uncertainty.hpp"

namespace efakit {

/// One document, in two notations. MessagePack is binary, under half the size, and several times as fast.
enum class Encoding : unsigned char { json, msgpack };

template <>
struct Choices<Encoding> {
  static constexpr auto option = "encoding";
  static constexpr std::array names{"json", "msgpack"};
};

/// The text that is stored beside the numbers, in UTF-8. Each list is empty, or has one item for each
/// variable or factor.
struct Labels {
  /// They differ from one another, and so do the factors'.
  std::vector<std::string> variables;
  std::vector<std::string> factors;
  /// The columns' own headings, if `variables` replaced them.
  std::vector<std::string> headings;
  /// The labels that each variable's values 1, 2, ... stand for, if any. save() defaults to the sample's.
  std::vector<std::vector<std::string>> categories;
  /// The numbers and labels that were declared to mean "no answer" in the table that the rows came from.
  std::optional<std::vector<std::variant<double, std::string>>> missing_codes;
};

/// Throws InputError unless they suit so many variables and factors.
EFAKIT_API void validate(const Labels& labels, Index n_variables, Index n_factors);

struct DetachOptions {
  /// Keep the correlation matrix of over 600 variables too. Residuals need it, and so do new fits, and the
  /// scores of incomplete rows if the sample had twice as many rows as variables.
  bool corr = false;
  /// Results of the fit that are known already, which spares their time. Standard errors that are not given
  /// are kept only if errors_are_cheap().
  std::optional<Statistics> statistics;
  std::optional<StandardErrors> standard_errors;
  Vector eigenvalues;
};

/// The fit as it would be after save() and load(). It no longer views the rows, and keeps the results that
/// need them. A fit that was loaded or detached is returned as it is.
[[nodiscard]] EFAKIT_API Fit detach(const Fit& fit, const DetachOptions& options = {});

/// The sample without its rows or its correlation matrix, which is all that principal components need to
/// score new rows. Empty where a stored fit keeps the matrix: up to 600 variables, or if scores depend on it.
[[nodiscard]] EFAKIT_API std::optional<Sample> detach_for_components(const Sample& sample);

template <class T>
struct Stored {
  T value;
  Labels labels;
};

/// Saves detach(fit). Throws InputError if the labels do not suit it.
[[nodiscard]] EFAKIT_API std::string save(const Fit& fit, const Labels& labels = {},
                                          Encoding encoding = Encoding::json);
/// Throws InputError, of Kind::damaged, unless `stored` is a sound fit in a format that this release knows.
[[nodiscard]] EFAKIT_API Stored<Fit> load(std::string_view stored, Encoding encoding = Encoding::json);

/// The same for a sample without its rows. It keeps its matrix, unless it is_matrix_free().
[[nodiscard]] EFAKIT_API std::string save(const Sample& sample, const Labels& labels = {},
                                          Encoding encoding = Encoding::json);
[[nodiscard]] EFAKIT_API Stored<Sample> load_sample(std::string_view stored,
                                                    Encoding encoding = Encoding::json);

/// The same for options, whose ranges are checked when they are used.
[[nodiscard]] EFAKIT_API std::string save(const FitOptions& options, Encoding encoding = Encoding::json);
[[nodiscard]] EFAKIT_API FitOptions load_options(std::string_view stored, Encoding encoding = Encoding::json);

}  // namespace efakit
