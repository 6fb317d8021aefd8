// Sparse data, as Sample(SparseView) analyses them. A value that is not stored is 0, and is not missing.
#pragma once

#include <cstdint>
#include <span>
#include <variant>

#include "efakit/scores.hpp"

namespace efakit {

/// Which lines of a matrix have their entries together: CSR or CSC.
enum class Compressed : unsigned char { rows, columns };

/// A read-only view of the three arrays of a compressed matrix, as SciPy and Eigen keep them. A line's
/// entries may be in any order, and those at one place are added. Whatever takes a view checks it, and throws
/// InputError if its arrays contradict one another.
class SparseView {
 public:
  template <class... Types>
  using SpanOf = std::variant<std::span<const Types>...>;
  using Indices = SpanOf<std::int32_t, std::int64_t>;
  using Values = SpanOf<double, float, bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t,
                        std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>;

  Compressed layout = Compressed::rows;
  Index rows = 0;
  Index cols = 0;
  /// Line k has the entries from starts[k] up to starts[k + 1].
  Indices starts;
  /// Each entry's place in its line.
  Indices indices;
  Values values;
};

/// The scores of sparse rows, by a Scorer of the same model. A Pearson sample's cost O(m) for each entry.
[[nodiscard]] EFAKIT_API Matrix scores(const Fit& fit, const Scorer& scorer, const SparseView& data);
[[nodiscard]] EFAKIT_API Matrix scores(const Pca& pca, const Scorer& scorer, const SparseView& data);

/// As for dense rows (efakit/likelihood.hpp), of which it writes out a few at a time.
[[nodiscard]] EFAKIT_API Vector log_likelihoods(const Fit& fit, const SparseView& data);

}  // namespace efakit
