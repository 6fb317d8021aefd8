// A checksum of all the values would cost a second pass, where one pass is all that Pearson correlations of
// complete rows take. So there, a checksum of some rows shows a shuffle or a change of sign, and the means
// and deviations, which are known already, show an edit of any one value. Other samples check every value.
#include "correlation/seal.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

#include "correlation/pearson/measure.hpp"
#include "correlation/sparse/rows.hpp"
#include "correlation/state.hpp"
#include "runtime/message.hpp"

namespace efakit {
namespace {

constexpr Message data_changed{
    "data_changed", Kind::mismatch,
    "The data have changed since the sample was made from them, and this needs its rows again. A sample "
    "views an array without copying it: analyse the data anew, or pass data.copy() if you will edit them.",
    "样本建立之后数据已被修改，而此计算需要再次读取个案。样本只引用数组而不复制：请重新分析，或在需要修改数据"
    "时传入 data.copy()。"};

// Of a deviation. Two orders of summation differ by about sqrt(n) epsilon: 1e-12 for 10^8 rows.
constexpr double rounding = 1e-10;

/// The sum of each value's bits, mixed with its place. The constant is SplitMix64's (Steele et al. 2014).
std::uint64_t checksum_of(DataView data, Index step) {
  constexpr std::uint64_t golden = 0x9e3779b97f4a7c15U;
  return data.visit([&](const auto* values) {
    std::uint64_t sum = 0;
    std::uint64_t place = 1;
    for (Index i = step / 2; i < data.rows(); i += step) {
      const auto* row = values + (i * data.row_stride());
      for (Index j = 0; j < data.cols(); ++j) {
        const auto bits = std::bit_cast<std::uint64_t>(static_cast<double>(row[j * data.col_stride()]));
        place += 2 * golden;
        sum += (bits ^ (bits >> 32U)) * place;
      }
    }
    return sum;
  });
}

bool has_its_moments(const Sample::State& state, DataView data) {
  const std::optional<Moments> now = measure_columns(data, state.rows);
  if (!now || (map(now->n_missing).array() > 0).any()) return false;
  const auto mean = map(state.summary.mean).array();
  const auto std_dev = map(state.summary.std_dev).array();
  const ArrayXd shift = (map(now->origin) + map(now->offset)).array() - mean;
  const ArrayXd stretch = (map(now->spread).array() * std::sqrt(now->weight / (now->weight - 1))) - std_dev;
  return (shift.abs() <= (rounding * std_dev) + (4 * epsilon * mean.abs())).all() &&
         (stretch.abs() <= rounding * std_dev).all();
}

bool has_its_rows(const Sample::State& state) {
  if (state.sparse) return state.sparse->data().is_unchanged();
  const DataView data = state.data.value_or(DataView());
  const Seal& seal = state.seal;
  return checksum_of(data, seal.step) == seal.checksum && (seal.step == 1 || has_its_moments(state, data));
}

}  // namespace

void seal_rows(Sample::State& state) {
  if (!state.data) return;
  // 4 to 64 rows, and at most one in 32 unless there are few.
  const Index n_rows = state.data->rows();
  const bool is_one_pass = state.summary.method == Correlation::pearson && !state.summary.incomplete;
  state.seal.step = is_one_pass ? std::max<Index>(n_rows / std::clamp<Index>(n_rows / 32, 4, 64), 1) : 1;
  state.seal.checksum = checksum_of(*state.data, state.seal.step);
}

void check_rows(const Sample::State& state) {
  const Seal& seal = state.seal;
  if (seal.is_checked || (!state.sparse && seal.step == 0)) return;
  if (!has_its_rows(state)) throw InputError(data_changed());
  seal.is_checked = true;
  if (seal.n_users == 0) seal.is_checked = false;
}

RowsInUse::RowsInUse(const Sample& sample, bool are_known_unchanged) : sample_(sample) {
  ++sample_.state().seal.n_users;
  if (are_known_unchanged) sample_.state().seal.is_checked = true;
}

RowsInUse::~RowsInUse() {
  if (--sample_.state().seal.n_users == 0) sample_.state().seal.is_checked = false;
}

}  // namespace efakit
