#include "runtime/message.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <utility>

#include "efakit/choices.hpp"
#include "runtime/checks.hpp"

namespace efakit {
namespace {

std::string formatted(double value, int precision, bool is_fixed) {
  // The largest double has 309 digits before the point.
  std::array<char, 330> digits;
  const auto format = is_fixed ? std::chars_format::fixed : std::chars_format::general;
  return {digits.data(),
          std::to_chars(digits.data(), digits.data() + digits.size(), value, format, precision).ptr};
}

/// Replaces each "{name}" or "{name:format}" with what `meaning` returns for it, if anything.
template <class Meaning>
std::string filled(std::string_view pattern, const Meaning& meaning) {
  std::string result;
  for (std::size_t close = pattern.find('}'); close != std::string_view::npos; close = pattern.find('}')) {
    const std::size_t open = std::min(pattern.rfind('{', close), close);
    const std::string_view field = pattern.substr(open, close + 1 - open);
    const std::size_t colon = std::min(field.find(':'), field.size() - 1);
    const std::optional<std::string> found =
        open < close ? meaning(field.substr(1, colon - 1), field.substr(colon)) : std::nullopt;
    result.append(pattern.substr(0, open)).append(found ? std::string_view(*found) : field);
    pattern.remove_prefix(close + 1);
  }
  return result.append(pattern);
}

std::string shown(const Value& value, std::string_view format, std::size_t language) {
  if (const auto* word = std::get_if<std::string_view>(&value.content)) return std::string(*word);
  if (const auto* cause = std::get_if<const Finding*>(&value.content)) return (*cause)->patterns.at(language);
  const double number = std::get<double>(value.content);
  return format.starts_with(":.") ? formatted(number, format[2] - '0', format[3] == 'f') : text(number);
}

/// The variables singly, or with `step` 2 as pairs, cut short if there are many.
std::string listed(const std::vector<Index>& variables, std::span<const std::string> names, std::size_t step,
                   bool is_chinese) {
  const std::size_t most = step == 1 ? 12 : 10;
  const std::array between{is_chinese ? "、" : ", ", is_chinese ? "；" : "; "};
  const char* with = is_chinese ? " 与 " : " with ";
  std::string list;
  for (std::size_t i = 0; i < std::min(variables.size(), most); ++i) {
    if (i > 0) list += i % step == 1 ? with : between.at(step - 1);
    list += i < names.size() ? "'" + names[i] + "'" : std::to_string(variables[i]);
  }
  if (variables.size() <= most) return list;
  if (is_chinese) return list + " 等 " + std::to_string(variables.size() / step) + " 项";
  return list + " and " + std::to_string((variables.size() - most) / step) + " more";
}

}  // namespace

std::string text(double value) {
  const bool is_count = value == std::floor(value) && std::abs(value) < 1e15;
  return formatted(value, is_count ? 15 : 6, false);
}

Finding Message::operator()(std::initializer_list<Value> values, std::vector<Index> variables) const {
  Finding finding{std::string(code_), kind_, std::move(variables), {}, {}};
  for (const Value& value : values) {
    if (const auto* number = std::get_if<double>(&value.content))
      finding.numbers.emplace(value.name, *number);
    if (const auto* cause = std::get_if<const Finding*>(&value.content)) {
      finding.variables = (*cause)->variables;
      finding.numbers.insert((*cause)->numbers.begin(), (*cause)->numbers.end());
    }
  }
  for (std::size_t language = 0; const std::string_view pattern : {english_, chinese_}) {
    finding.patterns.at(language) = filled(pattern, [&](std::string_view name, std::string_view format) {
      const auto* value = std::ranges::find(values, name, &Value::name);
      return value == values.end() ? std::nullopt : std::optional(shown(*value, format, language));
    });
    ++language;
  }
  return finding;
}

std::string Finding::text(Language language, std::span<const std::string> names) const {
  const bool is_chinese = language == Language::zh;
  const char* english_noun = variables.size() == 1 ? "column " : "columns ";
  const std::string noun = is_chinese ? "变量 " : english_noun;
  const auto meaning = [&](std::string_view name, std::string_view /*format*/) -> std::optional<std::string> {
    if (name != "columns" && name != "names" && name != "pairs") return {};
    const std::string list = listed(variables, names, name == "pairs" ? 2 : 1, is_chinese);
    return name == "columns" || names.empty() ? noun + list : list;
  };
  return filled(patterns.at(static_cast<std::size_t>(language)), meaning);
}

std::string text_of(const Findings& findings) {
  std::string all;
  for (const Finding& finding : findings) all.append(all.empty() ? "" : " ").append(finding.text());
  return all;
}

void check_variables(const Findings& findings, Index n_variables) {
  for (const Finding& finding : findings) {
    if (std::ranges::any_of(finding.variables, [=](Index j) { return j < 0 || j >= n_variables; })) {
      throw InputError(Kind::damaged, "The stored data are damaged: a finding names an unknown variable.");
    }
  }
}

InputError::InputError(Finding finding)
    : std::invalid_argument(finding.text()), finding_(std::move(finding)) {}

InputError::InputError(Kind kind, const std::string& pattern, std::vector<Index> columns)
    : InputError(Finding{std::string(name_of(kind)), kind, std::move(columns), {}, {pattern, pattern}}) {}

InputError::InputError(const std::string& pattern, std::vector<Index> columns)
    : InputError(Kind::input, pattern, std::move(columns)) {}

}  // namespace efakit
