#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>
#include <vector>

#include "efakit/api.h"

namespace efakit {

using Index = std::ptrdiff_t;

/// Asks the system to back a large, untouched buffer with huge pages, as NumPy does: faulting in
/// small ones can take as long as the arithmetic.
EFAKIT_API void prefer_huge_pages(void* buffer, std::size_t bytes);

/// Aligns to a cache line. Vectorised sums split their work by address, so results are only
/// bit-identical from run to run if every buffer is aligned alike.
template <class T>
struct AlignedAllocator {
  using value_type = T;
  static constexpr std::size_t alignment = 64;

  AlignedAllocator() = default;
  template <class U>
  explicit AlignedAllocator(const AlignedAllocator<U>& /*other*/) {}

  // Aligned operator new bypasses the allocator's thread cache, which small fits would feel.
  T* allocate(std::size_t count) {
    auto* raw = static_cast<unsigned char*>(::operator new((count * sizeof(T)) + alignment));
    const std::size_t offset = alignment - (reinterpret_cast<std::uintptr_t>(raw) % alignment);
    prefer_huge_pages(raw, count * sizeof(T));
    raw[offset - 1] = static_cast<unsigned char>(offset);
    return reinterpret_cast<T*>(raw + offset);
  }
  void deallocate(T* values, std::size_t /*count*/) {
    auto* bytes = reinterpret_cast<unsigned char*>(values);
    ::operator delete(bytes - bytes[-1]);
  }
  bool operator==(const AlignedAllocator&) const = default;
};

using Vector = std::vector<double, AlignedAllocator<double>>;

/// A dense column-major matrix that owns its values.
class Matrix {
 public:
  Matrix() = default;
  Matrix(Index rows, Index cols, double fill = 0)
      : rows_(rows), cols_(cols), values_(static_cast<std::size_t>(rows * cols), fill) {}

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index cols() const { return cols_; }
  [[nodiscard]] bool empty() const { return values_.empty(); }
  [[nodiscard]] double* data() { return values_.data(); }
  [[nodiscard]] const double* data() const { return values_.data(); }
  double& operator()(Index row, Index col) { return data()[row + (col * rows_)]; }
  double operator()(Index row, Index col) const { return data()[row + (col * rows_)]; }

 private:
  Index rows_ = 0;
  Index cols_ = 0;
  Vector values_;
};

template <class T>
concept Real = std::is_same_v<T, double> || std::is_same_v<T, float>;

/// A read-only view of the caller's doubles or floats. Strides count elements and may be zero or
/// negative. NaN is a missing value.
class DataView {
 public:
  DataView() = default;
  template <Real T>
  DataView(const T* values, Index rows, Index cols, Index row_stride, Index col_stride)
      : values_(values),
        is_float_(std::is_same_v<T, float>),
        rows_(rows),
        cols_(cols),
        row_stride_(row_stride),
        col_stride_(col_stride) {}
  DataView(const Matrix& matrix) : DataView(column_major(matrix.data(), matrix.rows(), matrix.cols())) {}
  /// Views an Eigen matrix, map or block.
  template <class Dense>
    requires requires(const Dense& dense) { dense.rowStride() + dense.colStride() + *dense.data(); }
  DataView(const Dense& dense)
      : DataView(dense.data(), dense.rows(), dense.cols(), dense.rowStride(), dense.colStride()) {}

  template <Real T>
  static DataView row_major(const T* values, Index rows, Index cols) {
    return {values, rows, cols, cols, 1};
  }
  template <Real T>
  static DataView column_major(const T* values, Index rows, Index cols) {
    return {values, rows, cols, 1, rows};
  }

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index cols() const { return cols_; }
  [[nodiscard]] Index row_stride() const { return row_stride_; }
  [[nodiscard]] Index col_stride() const { return col_stride_; }

  /// Calls `function` with a pointer to element (0, 0) in its own type.
  template <class Function>
  decltype(auto) visit(const Function& function) const {
    return is_float_ ? function(static_cast<const float*>(values_))
                     : function(static_cast<const double*>(values_));
  }
  double operator()(Index row, Index col) const {
    return visit([&](const auto* values) -> double { return values[offset(row, col)]; });
  }
  [[nodiscard]] DataView block(Index row, Index col, Index rows, Index cols) const {
    return visit([&](const auto* values) {
      return DataView(values + offset(row, col), rows, cols, row_stride_, col_stride_);
    });
  }
  [[nodiscard]] DataView transposed() const {
    return visit(
        [&](const auto* values) { return DataView(values, cols_, rows_, col_stride_, row_stride_); });
  }

 private:
  [[nodiscard]] Index offset(Index row, Index col) const { return (row * row_stride_) + (col * col_stride_); }

  const void* values_ = nullptr;
  bool is_float_ = false;
  Index rows_ = 0;
  Index cols_ = 0;
  Index row_stride_ = 0;
  Index col_stride_ = 0;
};

}  // namespace efakit
