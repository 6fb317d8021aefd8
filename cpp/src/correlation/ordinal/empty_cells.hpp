// Tables whose empty cells would put a polychoric correlation at 1 or -1, and their continuity correction.
#pragma once

#include "correlation/ordinal/coded_sample.hpp"
#include "efakit/findings.hpp"
#include "linalg/dense.hpp"

namespace efakit {

/// How the occupied cells of a table lie.
struct TableShape {
  /// No two rows are ordered one way by the first item and the other way by the second.
  bool rising = false;
  /// The same, with the second item reversed. Both hold if an item is constant.
  bool falling = false;
  /// The table rises or falls, and yet neither item is a copy or a recoding of the other.
  /// Of 2 x 2 tables, these are the ones with one empty cell.
  bool needs_correction = false;
};

[[nodiscard]] TableShape shape_of(const In& counts);

/// Moves the table towards independence, which keeps its margins, until its empty cells hold half an
/// observation between them. For a 2 x 2 table that is lavaan's correction.
/// They get less where independence itself would leave them nearly empty.
void correct_for_continuity(Out counts);

/// Names the items of which any two are so nearly constant that the correction is cut short.
[[nodiscard]] Findings rare_item_findings(const CodedSample& sample);

}  // namespace efakit
