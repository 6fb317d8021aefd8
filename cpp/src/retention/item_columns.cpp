#include "retention/item_columns.hpp"

#include <utility>

#include "correlation/ordinal/coded_sample.hpp"
#include "retention/null_scores.hpp"
#include "runtime/parallel.hpp"

namespace efakit {

std::optional<Coding> as_item(DataView data, Index column, const RowSelection& rows) {
  checkpoint();
  std::optional<Coding> coding = code_categories(data, column, rows);
  return coding && is_ordinal(*coding, Correlation::mixed) ? std::move(coding) : std::nullopt;
}

bool has_items(const Sample& sample, Index count) {
  const std::optional<DataView> data = sample.data();
  if (!data) return false;
  const RowSelection rows = used_rows(sample);
  for (Index j = 0; count > 0 && count <= data->cols() - j; ++j) count -= as_item(*data, j, rows) ? 1 : 0;
  return count <= 0;
}

}  // namespace efakit
