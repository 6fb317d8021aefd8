// Numbers that stand for "no answer", such as -99.
#pragma once

#include "data/rows.hpp"
#include "efakit/findings.hpp"

namespace efakit {

/// Rows that have been measured: what the checks on values start from.
struct MeasuredRows {
  DataView data;
  const UsedRows& rows;
  const Vector& mean;
  const Vector& std_dev;
};

/// The values that look like undeclared codes, if any do.
[[nodiscard]] Findings code_findings(const MeasuredRows& measured);

}  // namespace efakit
