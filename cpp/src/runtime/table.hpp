// Tables with one row for each enumerator of a choice, checked when they are compiled.
#pragma once

#include <array>
#include <cstddef>

#include "efakit/choices.hpp"

namespace efakit {

/// A member that a row cannot leave out.
template <class Value>
class Required {
 public:
  constexpr Required(Value value) : value_(value) {}
  constexpr operator Value() const { return value_; }

 private:
  Value value_;
};

/// Whether the rows' `key` runs through all the named enumerators, in their order.
template <class Row, std::size_t n_rows, Choice Enum>
consteval bool has_every_row(const std::array<Row, n_rows>& table, Enum Row::* key) {
  for (std::size_t i = 0; i < n_rows; ++i) {
    if (table[i].*key != static_cast<Enum>(i)) return false;
  }
  return n_rows == Choices<Enum>::names.size();
}

}  // namespace efakit
