#include "data/sparse_matrix.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <limits>
#include <numeric>
#include <string>
#include <utility>

#include "runtime/checks.hpp"

namespace efakit {
namespace {

// Some milliseconds of work.
constexpr Index entries_between_checkpoints = 1 << 18;

// A page of values.
constexpr Index entries_ahead = 512;

template <class Spans>
Index total_length(const Spans& spans) {
  return std::visit([](auto span) { return std::ssize(span); }, spans);
}

/// The array from `first` on: in place if it is of this type, and otherwise `count` of it in the buffer.
template <class Wanted, class Spans>
const Wanted* converted(const Spans& spans, Index first, Index count, std::vector<Wanted>& buffer) {
  if (const auto* same = std::get_if<std::span<const Wanted>>(&spans)) return same->data() + first;
  if (std::ssize(buffer) < count) buffer.resize(count);
  std::visit(
      [&](auto span) {
        std::transform(span.data() + first, span.data() + first + count, buffer.data(),
                       [](auto each) { return static_cast<Wanted>(each); });
      },
      spans);
  return buffer.data();
}

/// Of entries in any order, to which a stored 0 adds nothing. The constant is SplitMix64's.
std::uint64_t checksum_of_line(Entries entries, std::uint64_t first_place) {
  constexpr std::uint64_t golden = 0x9e3779b97f4a7c15U;
  std::uint64_t sum = 0;
  for (Index e = 0; e < entries.count; ++e) {
    const auto bits = std::bit_cast<std::uint64_t>(entries.values[e] + 0.0);
    const std::uint64_t place = (first_place + static_cast<std::uint64_t>(entries.places[e])) * golden;
    sum += (bits ^ (bits >> 32U)) * ((place ^ (place >> 32U)) | 1U);
  }
  return sum;
}

}  // namespace

SparseMatrix::SparseMatrix(const SparseView& view) : view_(view) {
  const Inspection found = inspect();
  if (found.fault != nullptr) throw InputError(std::string("The sparse matrix is malformed: ") + found.fault);
  checksum_ = found.checksum;
  if (found.has_repeats) adopt(copy_of_arrays());
}

Index SparseMatrix::start(Index line) const {
  return std::visit([line](auto starts) { return static_cast<Index>(starts[line]); }, view_.starts);
}

Entries SparseMatrix::read(Index line, Buffer& buffer) const {
  const Index first = start(line);
  const Index count = start(line + 1) - first;
  buffer.since_checkpoint += count + 1;
  if (buffer.since_checkpoint > entries_between_checkpoints) {
    buffer.since_checkpoint = 0;
    checkpoint();
  }
  return {.places = converted(view_.indices, first, count, buffer.places),
          .values = converted(view_.values, first, count, buffer.values),
          .count = count,
          .lead = buffer.places.empty() && buffer.values.empty()
                      ? std::min(n_entries() - first - count, entries_ahead)
                      : 0};
}

const char* SparseMatrix::fault_of_sizes() const {
  if (std::min(rows(), cols()) < 0 || std::max(rows(), cols()) > std::numeric_limits<std::int32_t>::max())
    return "it must have from 0 to 2147483647 rows and columns.";
  if (total_length(view_.starts) - 1 != n_lines())
    return "its index pointers (indptr) must be one more than the rows of CSR, or the columns of CSC.";
  const Index n_stored = std::min(total_length(view_.indices), total_length(view_.values));
  const auto are_in_order = [n_stored](auto starts) {
    return starts.front() == 0 && std::ranges::is_sorted(starts) && starts.back() <= n_stored;
  };
  if (!std::visit(are_in_order, view_.starts))
    return "its index pointers (indptr) must rise from 0 to at most the number of its indices and values.";
  const auto are_inside = [this](auto indices) {
    typename decltype(indices)::value_type lowest = 0;
    auto highest = lowest - 1;
    for (const auto index : indices.first(n_entries())) {
      lowest = std::min(lowest, index);
      highest = std::max(highest, index);
    }
    return lowest == 0 && highest < line_length();
  };
  return std::visit(are_inside, view_.indices) ? nullptr : "some of its indices lie outside its shape.";
}

SparseMatrix::Inspection SparseMatrix::inspect() const {
  Inspection found{.fault = fault_of_sizes()};
  if (found.fault != nullptr) return found;
  require_memory(static_cast<double>(line_length()), "reading the sparse matrix");
  std::vector<Index> last_line;
  for_each_line(all_lines(), [&](Index line, Entries entries) {
    found.checksum += checksum_of_line(entries, static_cast<std::uint64_t>(line) << 31U);
    Index n_falls = 0;
    for (Index e = 1; e < entries.count; ++e) n_falls += entries.places[e] <= entries.places[e - 1] ? 1 : 0;
    if (n_falls == 0) return;
    last_line.resize(line_length(), -1);
    for (Index e = 0; e < entries.count; ++e) {
      if (std::exchange(last_line[entries.places[e]], line) == line) found.has_repeats = true;
    }
  });
  return found;
}

bool SparseMatrix::is_unchanged() const {
  if (own_) return true;
  const Inspection found = inspect();
  return found.fault == nullptr && !found.has_repeats && found.checksum == checksum_;
}

/// Entries at one place are added as SciPy adds them: true and true is true.
SparseMatrix::Arrays SparseMatrix::copy_of_arrays() const {
  require_memory(1.5 * static_cast<double>(n_entries()), "a copy of the sparse matrix");
  const bool is_boolean = std::holds_alternative<std::span<const bool>>(view_.values);
  Arrays copy{.starts = {0}, .indices = {}, .values = {}};
  copy.indices.reserve(n_entries());
  copy.values.reserve(n_entries());
  std::vector<Index> latest(line_length(), -1);
  for_each_line(all_lines(), [&](Index /*line*/, Entries entries) {
    for (Index e = 0; e < entries.count; ++e) {
      Index& at = latest[entries.places[e]];
      if (at < copy.starts.back()) {
        at = std::ssize(copy.values);
        copy.indices.push_back(entries.places[e]);
        copy.values.push_back(0);
      }
      double& sum = copy.values[at];
      sum = is_boolean ? std::max(sum, entries.values[e]) : sum + entries.values[e];
    }
    copy.starts.push_back(std::ssize(copy.values));
  });
  return copy;
}

void SparseMatrix::adopt(Arrays arrays) {
  own_ = std::make_shared<const Arrays>(std::move(arrays));
  view_.starts = std::span<const std::int64_t>(own_->starts);
  view_.indices = std::span<const std::int32_t>(own_->indices);
  view_.values = std::span<const double>(own_->values);
}

SparseMatrix SparseMatrix::compressed(Compressed wanted) const {
  if (wanted == layout()) return *this;
  require_memory((1.5 * static_cast<double>(n_entries())) + (2 * static_cast<double>(line_length())),
                 "a transposed copy of the sparse matrix");
  Arrays turned{.starts = std::vector<std::int64_t>(line_length() + 1),
                .indices = std::vector<std::int32_t>(n_entries()),
                .values = std::vector<double>(n_entries())};
  for_each_line(all_lines(), [&](Index /*line*/, Entries entries) {
    for (Index e = 0; e < entries.count; ++e) ++turned.starts[entries.places[e] + 1];
  });
  std::partial_sum(turned.starts.begin(), turned.starts.end(), turned.starts.begin());
  std::vector<std::int64_t> next = turned.starts;
  for_each_line(all_lines(), [&](Index line, Entries entries) {
    for (Index e = 0; e < entries.count; ++e) {
      const auto at = static_cast<std::size_t>(next[entries.places[e]]++);
      turned.indices[at] = static_cast<std::int32_t>(line);
      turned.values[at] = entries.values[e];
    }
  });
  SparseMatrix result = *this;
  result.view_.layout = wanted;
  result.adopt(std::move(turned));
  return result;
}

SparseMatrix SparseMatrix::lowered(const VectorXd& amounts) const {
  Arrays copy = copy_of_arrays();
  double* value = copy.values.data();
  for_each_entry(all_lines(),
                 [&](Index /*row*/, Index column, double /*value*/) { *value++ -= amounts[column]; });
  SparseMatrix result = *this;
  result.adopt(std::move(copy));
  return result;
}

}  // namespace efakit
