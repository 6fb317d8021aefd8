// The influences of the rows on the correlation of two coded columns (see correlation/influence.hpp).
#pragma once

#include "correlation/influence.hpp"
#include "correlation/ordinal/coded_sample.hpp"

namespace efakit {

/// (a, t): the influence on an item's threshold t of a row in category a. The last row is for a missing
/// answer. It is zero, as are the columns of the two infinite thresholds.
[[nodiscard]] MatrixXd threshold_influences(const CodedColumn& item);

struct Item {
  const CodedColumn& column;
  const MatrixXd& threshold_influences;
};

// Each of these fills `out`, which comes as zeros, for a correlation inside (-1, 1). With a table, `out` has
// an element for each pair of codes, the missing ones last. Without, it has one for each row.

void polychoric_influences(const Table& table, Item x, Item y, double rho, InfluenceForm form, Out out);

void polyserial_influences(Item item, const CodedColumn& continuous, const Vector& weights, double rho,
                           InfluenceForm form, Out out);

void product_moment_influences(const Coding& x, const Coding& y, const Table& table, Scoring scoring,
                               double r, Out out);
void product_moment_influences(const Coding& x, const Coding& y, const Vector& weights, Scoring scoring,
                               double r, Out out);

}  // namespace efakit
