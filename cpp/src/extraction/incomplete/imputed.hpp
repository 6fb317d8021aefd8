#pragma once

#include <cstdint>
#include <optional>

#include "extraction/incomplete/likelihood.hpp"

namespace efakit {

/// A start in another basin, from the search for complete rows. That runs on the rows with their gaps drawn
/// from the model at `point`. Empty if it finds no other optimum, or the rows were replaced by their
/// cross-products.
[[nodiscard]] std::optional<RowModel> start_from_imputed_rows(RowLikelihood& likelihood,
                                                              const RowModel& point, std::uint64_t seed);

}  // namespace efakit
