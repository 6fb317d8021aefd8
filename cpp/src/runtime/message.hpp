// How a finding is made. Its message stands beside the code that finds it.
#pragma once

#include <concepts>
#include <initializer_list>
#include <string_view>
#include <variant>
#include <vector>

#include "efakit/errors.hpp"

namespace efakit {

/// What stands for "{name}" in a message: a number, a word, or another finding, which lends its variables.
/// A number may have a precision there, as in "{kmo:.3f}" or "{gradient:.2g}".
struct Value {
  template <class Number>
    requires std::integral<Number> || std::floating_point<Number>
  Value(std::string_view key, Number number) : name(key), content(static_cast<double>(number)) {}
  Value(std::string_view key, std::string_view word) : name(key), content(word) {}
  Value(std::string_view key, const Finding& cause) : name(key), content(&cause) {}

  std::string_view name;
  std::variant<double, std::string_view, const Finding*> content;
};

/// Refuses findings, from storage, about variables that there are not.
void check_variables(const Findings& findings, Index n_variables);

/// All that can reach a report has a message, which does not compile without both languages.
class Message {
 public:
  constexpr Message(std::string_view code, Kind kind, std::string_view english, std::string_view chinese)
      : code_(code), kind_(kind), english_(english), chinese_(chinese) {}

  [[nodiscard]] Finding operator()(std::initializer_list<Value> values = {},
                                   std::vector<Index> variables = {}) const;

 private:
  std::string_view code_;
  Kind kind_;
  std::string_view english_;
  std::string_view chinese_;
};

}  // namespace efakit
