// How each kind of value is written to a Node, or read from it.
#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "storage/node.hpp"

namespace efakit::storage {

template <class T>
  requires requires(const Node& node, T& value) { node.exchange(value); }
void exchange(const Node& node, T& value) {
  node.exchange(value);
}

/// Every whole number that is stored counts something, or is a position.
template <std::signed_integral Whole>
void exchange(const Node& node, Whole& value) {
  auto count = static_cast<std::uint64_t>(value);
  node.exchange(count);
  if (std::cmp_greater(count, std::numeric_limits<Whole>::max())) node.refuse("is not a count or a position");
  value = static_cast<Whole>(count);
}

template <Choice Enum>
void exchange(const Node& node, Enum& choice) {
  std::string name(name_of(choice));
  node.exchange(name);
  choice = parse<Enum>(name);
}

template <class T>
void exchange(const Node& node, std::optional<T>& value) {
  if (!node.is_null(!value)) exchange(node, value ? *value : value.emplace());
}

template <class T>
void exchange(const Node& node, std::vector<T>& items) {
  const std::size_t length = node.length(items.size());
  // One at a time: a long list of nulls is refused before it takes memory.
  for (std::size_t i = 0; i < length; ++i)
    exchange(node.item(i), node.is_read() ? items.emplace_back() : items[i]);
}

template <class T>
void exchange(const Node& node, std::map<std::string, T>& items) {
  std::vector<std::string> own;
  own.reserve(items.size());
  for (const auto& item : items) own.push_back(item.first);
  for (const std::string& key : node.keys(std::move(own))) exchange(node[key], items[key]);
}

template <class T>
void exchange_two(const Node& node, T& first, T& second) {
  if (node.length(2) != 2) node.refuse("needs two items");
  exchange(node.item(0), first);
  exchange(node.item(1), second);
}

template <class T>
void exchange(const Node& node, std::pair<T, T>& pair) {
  exchange_two(node, pair.first, pair.second);
}

/// A list that is null where it is empty.
template <class List>
void exchange_or_null(const Node& node, List& list) {
  if (!node.is_null(list.empty())) exchange(node, list);
}

/// A member that format 1 did not have. It then keeps its default.
template <class T>
void since_2(const Node& node, std::string_view key, T& value) {
  if (node.version >= 2) exchange(node[key], value);
}

}  // namespace efakit::storage
