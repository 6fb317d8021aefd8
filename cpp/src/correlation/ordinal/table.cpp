#include "correlation/ordinal/table.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace efakit {
namespace {

constexpr Index word_bits = 64;
constexpr Index words_at_once = 4;

Index round_up(Index value, Index multiple) { return (value + multiple - 1) / multiple * multiple; }

}  // namespace

void BitPlanes::assign(const Coding& coding) {
  const Index n_rows = std::ssize(coding.codes);
  const Index n_words = round_up(n_rows, word_bits * words_at_once) / word_bits;
  n_words_ = n_words;
  words_.assign(n_words * coding.n_levels(), 0);
  for (Index first = 0; first < n_rows; first += word_bits) {
    std::array<std::uint64_t, max_levels + 1> word{};
    std::uint64_t bit = 1;
    for (Index row = first; row < std::min(first + word_bits, n_rows); ++row, bit <<= 1U) {
      word[coding.codes[row]] |= bit;
    }
    for (Index level = 0; level < coding.n_levels(); ++level) {
      words_[(level * n_words) + (first / word_bits)] = word[level];
    }
  }
}

double BitPlanes::count_both(Index level, const BitPlanes& other, Index other_level) const {
  const std::uint64_t* mine = &words_[level * n_words_];
  const std::uint64_t* theirs = &other.words_[other_level * n_words_];
  Index count = 0;
  for (Index first = 0; first < n_words_; first += words_at_once) {
    for (Index k = 0; k < words_at_once; ++k) count += std::popcount(mine[first + k] & theirs[first + k]);
  }
  return static_cast<double>(count);
}

// The extra row and column take the missing values.
Out Table::clear(Index rows, Index cols) {
  rows_ = rows;
  cols_ = cols;
  stride_ = round_up(rows + 1, padding);
  cells_.assign(stride_ * (cols + 1), 0);
  return {cells_.data(), rows + 1, cols + 1, stride_};
}

void Table::count(const Coding& x, const Coding& y, const Vector& weights) {
  Out cells = clear(x.n_levels(), y.n_levels());
  for (std::size_t i = 0; i < x.codes.size(); ++i) {
    cells(x.codes[i], y.codes[i]) += weights.empty() ? 1 : weights[i];
  }
  cells.row(rows_).setZero();
}

// Where one column is complete, the other's own counts are a margin, which gives the last cells.
void Table::count(const Coding& x, const BitPlanes& x_planes, const Coding& y, const BitPlanes& y_planes) {
  Out cells = clear(x.n_levels(), y.n_levels());
  const Index counted_rows = x.complete ? rows_ - 1 : rows_;
  const Index counted_cols = y.complete ? cols_ - 1 : cols_;
  for (Index b = 0; b < counted_cols; ++b) {
    double rest = y.counts[b];
    for (Index a = 0; a < counted_rows; ++a) rest -= cells(a, b) = x_planes.count_both(a, y_planes, b);
    if (x.complete) cells(counted_rows, b) = rest;
  }
  if (!y.complete) return;
  for (Index a = 0; a < rows_; ++a)
    cells(a, counted_cols) = x.counts[a] - cells.row(a).head(counted_cols).sum();
}

}  // namespace efakit
