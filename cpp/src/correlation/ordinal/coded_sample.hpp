#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "correlation/ordinal/coding.hpp"
#include "correlation/ordinal/latent.hpp"
#include "correlation/ordinal/product_moment.hpp"
#include "correlation/ordinal/table.hpp"
#include "efakit/sample.hpp"

namespace efakit {

/// About the cost of a correlation, once its table is counted.
inline constexpr double flops_per_pair = 4e4;

/// A column with all that its pairs share. Reordering its rows changes `coding.codes` and `planes` only.
struct CodedColumn {
  Coding coding;
  /// Empty under weights, or if there are many levels.
  BitPlanes planes;
  /// An ordinal item has a latent scale, any other column standard scores, and a constant one neither.
  std::optional<LatentScale> latent;
  Vector scores;
};

struct CodedSample {
  std::vector<CodedColumn> columns;
  Vector weights;
  Scoring scoring = Scoring::values;
};

/// Whether the pair's correlation comes from its table. A polyserial one comes from the rows.
[[nodiscard]] inline bool has_table(const CodedColumn& x, const CodedColumn& y) {
  return x.latent.has_value() == y.latent.has_value() &&
         std::max(x.coding.n_levels(), y.coding.n_levels()) <= max_categories;
}

void count_table(const CodedColumn& x, const CodedColumn& y, const Vector& weights, Table& table);

/// Few levels, and not merely because there are few rows of measurements.
[[nodiscard]] bool is_ordinal(const Coding& coding, Correlation method);

/// Throws InputError, naming the columns, if `method` is polychoric and some are not ordinal. If the
/// correlations are `known`, the latent scales serve those alone.
[[nodiscard]] CodedSample code_sample(DataView data, const RowSelection& selection, Correlation method,
                                      const Matrix* known = nullptr);

}  // namespace efakit
