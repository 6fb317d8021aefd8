// The one file that compiles the JSON library.
#include "storage/node.hpp"

#include <algorithm>
#include <clocale>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <utility>
#include <variant>

#ifdef __APPLE__
#include <xlocale.h>
#endif

namespace efakit::storage {
namespace {

using Json = nlohmann::json;

constexpr double endless = std::numeric_limits<double>::infinity();
// Up to here a double holds every whole number.
constexpr double largest_whole = 0x1p53;

[[noreturn]] void refuse_document(const std::string& fault) {
  throw InputError(Kind::damaged, "The stored data are damaged: " + fault + ".");
}

void check_depth(std::size_t depth) {
  if (depth >= Document::deepest) refuse_document("they are nested too deeply");
}

/// Builds a document of bounded depth, since the library's MessagePack reader recurses without a limit.
/// It believes no declared size, so memory follows the input's length.
class Builder {
 public:
  explicit Builder(Json& document) : next_(&document) {}

  bool null() { return put(nullptr); }
  bool boolean(bool value) { return put(value); }
  bool number_integer(Json::number_integer_t value) { return put(value); }
  bool number_unsigned(Json::number_unsigned_t value) { return put(value); }
  bool number_float(double value, const std::string& /*text*/) { return put(value); }
  bool string(std::string& value) { return put(std::move(value)); }
  bool binary(Json::binary_t& /*value*/) { return put(Json::object()); }
  bool start_object(std::size_t /*size*/) { return enter(Json::object()); }
  bool start_array(std::size_t /*size*/) { return enter(Json::array()); }
  bool end_object() { return leave(); }
  bool end_array() { return leave(); }
  bool key(std::string& name) {
    next_ = &(*open_.back())[name];
    return true;
  }
  // The library's message would quote bytes that may not be text.
  bool parse_error(std::size_t position, const std::string& /*token*/, const std::exception& /*error*/) {
    refuse_document("they cannot be parsed at byte " + std::to_string(position));
  }

 private:
  template <class T>
  bool put(T&& value) {
    if (!open_.empty() && open_.back()->is_array()) {
      next_ = &open_.back()->get_ref<Json::array_t&>().emplace_back(std::forward<T>(value));
    } else {
      *next_ = std::forward<T>(value);
    }
    return true;
  }
  bool enter(Json container) {
    check_depth(open_.size());
    put(std::move(container));
    open_.push_back(next_);
    return true;
  }
  bool leave() {
    open_.pop_back();
    return true;
  }

  Json* next_;
  std::vector<Json*> open_;
};

#if defined(__GLIBC__) || defined(__APPLE__)
/// The library's parser adapts to the locale's decimal point only if that is one byte, and Pashto's is two.
class PlainLocale {
 public:
  PlainLocale() = default;
  ~PlainLocale() { uselocale(before_); }
  PlainLocale(const PlainLocale&) = delete;
  PlainLocale& operator=(const PlainLocale&) = delete;

 private:
  static locale_t plain() {
    static auto* const made = newlocale(LC_ALL_MASK, "C", nullptr);
    return made;
  }

  locale_t before_ = uselocale(plain());
};
#else
struct PlainLocale {};
#endif

bool is_utf8(const std::string& text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return true;
  try {
    return !Json(text).dump().empty();
  } catch (const Json::type_error&) {
    return false;
  }
}

Json written(double value) {
  if (std::isfinite(value)) return value;
  if (std::isnan(value)) return nullptr;
  return value > 0 ? "Infinity" : "-Infinity";
}

Json written(const double* values, Index count, Index stride) {
  Json::array_t list;
  list.reserve(static_cast<std::size_t>(count));
  for (Index i = 0; i < count; ++i) list.push_back(written(values[i * stride]));
  return list;
}

double number_in(const Json& json, const Node& node) {
  if (json.is_number()) return json.get<double>();
  if (json.is_null()) return std::numeric_limits<double>::quiet_NaN();
  const auto* word = json.get_ptr<const std::string*>();
  if (word == nullptr || (*word != "Infinity" && *word != "-Infinity")) node.refuse();
  return word->front() == '-' ? -endless : endless;
}

void read_numbers(const Json& list, const Node& node, double* values, Index stride) {
  for (Index i = 0; const Json& each : list.get_ref<const Json::array_t&>())
    values[stride * i++] = number_in(each, node);
}

Document document_of(const Json& json) {
  if (json.is_null()) return {};
  if (json.is_boolean()) return {json.get<bool>()};
  if (json.is_number_unsigned()) return {json.get<std::uint64_t>()};
  if (json.is_number()) return {json.get<double>()};
  if (json.is_string()) return {json.get<std::string>()};
  if (json.is_object()) {
    Document::Dictionary members;
    for (const auto& [key, value] : json.get_ref<const Json::object_t&>()) {
      members.keys.push_back(key);
      members.values.push_back(document_of(value));
    }
    return {std::move(members)};
  }
  const auto& items = json.get_ref<const Json::array_t&>();
  if (std::ranges::all_of(items, &Json::is_number_float)) return {Vector(items.begin(), items.end())};
  Document::List list(items.size());
  std::ranges::transform(items, list.begin(), document_of);
  return {std::move(list)};
}

struct ToJson {
  std::size_t depth = 0;

  Json operator()(std::monostate /*null*/) const { return nullptr; }
  Json operator()(const auto& plain) const { return plain; }
  Json operator()(const Document& inner) const {
    check_depth(depth);
    return std::visit(ToJson{depth + 1}, inner.value);
  }
  Json operator()(const Document::List& items) const {
    Json::array_t list(items.size());
    std::ranges::transform(items, list.begin(), *this);
    return list;
  }
  Json operator()(const Document::Dictionary& members) const {
    if (members.keys.size() != members.values.size()) refuse_document("a key or its value is missing");
    Json object = Json::object();
    for (std::size_t i = 0; i < members.keys.size(); ++i)
      object[members.keys[i]] = (*this)(members.values[i]);
    return object;
  }
};

}  // namespace

Node Node::at(Json& json) const {
  Node inner = *this;
  inner.json_ = &json;
  return inner;
}

Node Node::operator[](std::string_view key) const {
  if (is_read_ && !json_->is_object()) refuse();
  Node member = *this;
  member.outer_key_ = std::exchange(member.key_, key);
  if (!has(key, true)) member.refuse();
  return member.at((*json_)[std::string(key)]);
}

Node Node::item(std::size_t position) const { return at(json_->at(position)); }

bool Node::has(std::string_view key, bool is_present) const {
  return is_read_ ? json_->contains(key) : is_present;
}
bool Node::is_null(bool is_absent) const { return is_read_ ? json_->is_null() : is_absent; }
bool Node::is_text(bool holds_text) const { return is_read_ ? json_->is_string() : holds_text; }
bool Node::is_list(bool holds_list) const { return is_read_ ? json_->is_array() : holds_list; }

std::size_t Node::length(std::size_t count) const {
  if (!is_read_) *json_ = Json::array_t(count);
  if (!json_->is_array()) refuse();
  return json_->size();
}

std::vector<std::string> Node::keys(std::vector<std::string> own) const {
  if (!is_read_) *json_ = Json::object();
  if (!json_->is_object()) refuse();
  for (const auto& member : json_->get_ref<const Json::object_t&>()) own.push_back(member.first);
  if (!std::ranges::all_of(own, is_utf8)) refuse("is not UTF-8");
  return own;
}

void Node::exchange(bool& value) const {
  if (!is_read_) *json_ = value;
  if (!json_->is_boolean()) refuse();
  value = json_->get<bool>();
}

void Node::exchange(std::uint64_t& value) const {
  if (!is_read_) *json_ = value;
  // Other writers may not tell 5 from 5.0, or signed from unsigned.
  const double number = number_in(*json_, *this);
  const bool is_whole =
      json_->is_number_integer() || (number <= largest_whole && number == std::floor(number));
  if (!is_whole || number < 0) refuse("is not a count or a position");
  value = json_->get<std::uint64_t>();
}

void Node::exchange(double& value) const {
  if (!is_read_) *json_ = written(value);
  value = number_in(*json_, *this);
}

void Node::exchange(std::string& value) const {
  if (!is_read_) *json_ = value;
  if (!json_->is_string()) refuse();
  value = json_->get_ref<const std::string&>();
  if (!is_utf8(value)) refuse("is not UTF-8");
}

void Node::exchange(Vector& values) const {
  if (is_read_) {
    values.resize(length(0));
    read_numbers(*json_, *this, values.data(), 1);
  } else {
    *json_ = written(values.data(), std::ssize(values), 1);
  }
}

void Node::exchange(Matrix& values) const {
  if (is_null(values.empty())) return;
  const auto rows = static_cast<Index>(length(static_cast<std::size_t>(values.rows())));
  auto& lines = json_->get_ref<Json::array_t&>();
  if (!is_read_) {
    for (Index i = 0; i < rows; ++i) lines[i] = written(&values(i, 0), values.cols(), rows);
    return;
  }
  const std::size_t cols = lines.empty() ? 0 : lines.front().size();
  const auto is_row = [cols](const Json& line) { return line.is_array() && line.size() == cols; };
  if (cols == 0 || !std::ranges::all_of(lines, is_row)) refuse("is not a matrix");
  values = Matrix(rows, static_cast<Index>(cols));
  for (Index i = 0; i < rows; ++i) read_numbers(lines[i], *this, &values(i, 0), rows);
}

void Node::refuse(std::string_view fault) const {
  if (key_.empty()) refuse_document("they are not a dictionary that efakit saved");
  std::string place(outer_key_);
  place.append(place.empty() ? "" : ".").append(key_);
  const std::string text = "'" + place + "' " + std::string(fault);
  if (!is_read_) throw InputError("This cannot be saved: " + text + ".");
  refuse_document(text);
}

std::string write(Encoding encoding, const std::function<void(Node)>& describe) {
  Json document;
  describe(Node(document, false));
  if (encoding == Encoding::json) return document.dump();
  std::string bytes;
  Json::to_msgpack(document, bytes);
  return bytes;
}

void read(std::string_view stored, Encoding encoding, const std::function<void(Node)>& describe) {
  Json document;
  Builder builder(document);
  [[maybe_unused]] const PlainLocale locale;
  const auto format = encoding == Encoding::json ? Json::input_format_t::json : Json::input_format_t::msgpack;
  Json::sax_parse(stored.data(), stored.data() + stored.size(), &builder, format);
  describe(Node(document, true));
}

Document write(const std::function<void(Node)>& describe) {
  Json document;
  describe(Node(document, false));
  return document_of(document);
}

void read(const Document& stored, const std::function<void(Node)>& describe) {
  Json document = ToJson()(stored);
  describe(Node(document, true));
}

}  // namespace efakit::storage
