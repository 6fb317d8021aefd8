// A place in a document. The same calls write it and read it, so the format is spelled out once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "efakit/document.hpp"

namespace efakit::storage {

inline constexpr int format_version = 2;

/// Whatever is read and is not as expected throws InputError.
class Node {
 public:
  Node(nlohmann::json& json, bool is_read) : json_(&json), is_read_(is_read) {}

  [[nodiscard]] bool is_read() const { return is_read_; }
  /// The format's, which members and items inherit.
  int version = format_version;

  /// The key outlives the node.
  [[nodiscard]] Node operator[](std::string_view key) const;
  [[nodiscard]] Node item(std::size_t position) const;

  /// Each of these writes its argument, or reads it. They return what the document then holds.
  [[nodiscard]] bool has(std::string_view key, bool is_present) const;
  [[nodiscard]] bool is_null(bool is_absent) const;
  [[nodiscard]] bool is_text(bool holds_text) const;
  [[nodiscard]] bool is_list(bool holds_list) const;
  [[nodiscard]] std::size_t length(std::size_t count) const;
  [[nodiscard]] std::vector<std::string> keys(std::vector<std::string> own) const;

  void exchange(bool& value) const;
  void exchange(std::uint64_t& value) const;
  /// NaN is null, and the infinities are "Infinity" and "-Infinity".
  void exchange(double& value) const;
  void exchange(std::string& value) const;
  void exchange(Vector& values) const;
  /// A list of rows, or null if it is empty.
  void exchange(Matrix& values) const;

  [[noreturn]] void refuse(std::string_view fault = "is missing or has the wrong type") const;

 private:
  [[nodiscard]] Node at(nlohmann::json& json) const;

  nlohmann::json* json_;
  bool is_read_;
  /// The last two keys on the way here, for messages.
  std::string_view outer_key_;
  std::string_view key_;
};

[[nodiscard]] std::string write(Encoding encoding, const std::function<void(Node)>& describe);
void read(std::string_view stored, Encoding encoding, const std::function<void(Node)>& describe);
[[nodiscard]] Document write(const std::function<void(Node)>& describe);
void read(const Document& stored, const std::function<void(Node)>& describe);

}  // namespace efakit::storage
