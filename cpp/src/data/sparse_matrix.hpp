#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "data/segments.hpp"
#include "efakit/sparse.hpp"
#include "kernels/listed.hpp"

namespace efakit {

/// A sparse matrix whose arrays are sound, with at most one entry at any place. A line is a row of CSR or a
/// column of CSC. Cheap to copy.
class SparseMatrix {
 public:
  /// Throws InputError if the arrays are unsound. It views them, unless it has entries to add together.
  explicit SparseMatrix(const SparseView& view);

  [[nodiscard]] Index rows() const { return view_.rows; }
  [[nodiscard]] Index cols() const { return view_.cols; }
  [[nodiscard]] Compressed layout() const { return view_.layout; }
  [[nodiscard]] Index n_lines() const { return layout() == Compressed::rows ? rows() : cols(); }
  [[nodiscard]] Index line_length() const { return layout() == Compressed::rows ? cols() : rows(); }
  [[nodiscard]] Index n_entries() const { return start(n_lines()); }

  /// Whether the viewed arrays still hold this matrix, in whatever order: SciPy sorts them in place.
  [[nodiscard]] bool is_unchanged() const;

  /// Itself, or a copy if it has the other layout.
  [[nodiscard]] SparseMatrix compressed(Compressed wanted) const;
  /// A copy in which the stored values of column j are less by amounts[j].
  [[nodiscard]] SparseMatrix lowered(const VectorXd& amounts) const;

  /// For a line whose types are not those of Entries.
  struct Buffer {
    std::vector<std::int32_t> places;
    std::vector<double> values;
    Index since_checkpoint = 0;
  };
  /// The entries last until the buffer is used again. There is a checkpoint now and then.
  [[nodiscard]] Entries read(Index line, Buffer& buffer) const;

  /// Calls function(line, entries) for each of these lines in turn.
  template <class Function>
  void for_each_line(Span lines, const Function& function) const {
    Buffer buffer;
    for (Index line = lines.first; line < lines.first + lines.size; ++line)
      function(line, read(line, buffer));
  }

  /// Calls function(row, column, value) for each entry of these lines.
  template <class Function>
  void for_each_entry(Span lines, const Function& function) const {
    for_each_line(lines, [&](Index line, Entries entries) {
      if (layout() == Compressed::rows) {
        for (Index e = 0; e < entries.count; ++e) function(line, Index{entries.places[e]}, entries.values[e]);
      } else {
        for (Index e = 0; e < entries.count; ++e) function(Index{entries.places[e]}, line, entries.values[e]);
      }
    });
  }

  [[nodiscard]] Span all_lines() const { return {.first = 0, .size = n_lines()}; }

 private:
  struct Arrays {
    std::vector<std::int64_t> starts;
    std::vector<std::int32_t> indices;
    std::vector<double> values;
  };
  struct Inspection {
    /// Null if the arrays are sound.
    const char* fault = nullptr;
    bool has_repeats = false;
    std::uint64_t checksum = 0;
  };

  [[nodiscard]] Index start(Index line) const;
  [[nodiscard]] const char* fault_of_sizes() const;
  [[nodiscard]] Inspection inspect() const;
  [[nodiscard]] Arrays copy_of_arrays() const;
  void adopt(Arrays arrays);

  SparseView view_;
  /// What `view_` views, if not the caller's arrays.
  std::shared_ptr<const Arrays> own_;
  std::uint64_t checksum_ = 0;
};

}  // namespace efakit
