#include "inference/robust/unit_products.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "efakit/memory.hpp"
#include "linalg/products.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

// Every block has this many rows in memory, so that a slab of variables is also one long column.
constexpr Index block_height = 32;
// The variables whose slabs share one product.
constexpr Index panel_width = 8;

using Column = Eigen::Array<double, block_height, 1>;

}  // namespace

UnitProducts::UnitProducts(const Units& units, const MatrixXd& weights, const MatrixXd& basis)
    : reader_(units.reader()),
      weights_(weights),
      basis_(basis),
      panel_(block_height * basis.rows(), panel_width),
      products_(block_height, basis.size()),
      squares_(block_height) {}

void UnitProducts::weigh(Index j, Out slab) {
  Column sum = squares_;
  for (Index k = 0; k < slab.cols(); ++k) {
    Eigen::Map<Column> column(&slab(0, k));
    const double weight = weights_(j + 1 + k, j);
    sum += weight * column.square();
    column *= weight;
  }
  squares_ = sum;
}

// U_jk adds to row j of the product through B_k, and to row k through B_j. Both are matrix products.
void UnitProducts::load(Span units) {
  const Index p = basis_.rows();
  const Index m = basis_.cols();
  size_ = units.size;
  reader_->load(units);
  products_.setZero();
  squares_.setZero();
  if (size_ < block_height) panel_.setZero();
  const auto rows_from = [&](Index j, Index count) {
    return Out(&products_(0, j), block_height * count, m, block_height * p);
  };
  for (Index first = 0; first + 1 < p; first += panel_width) {
    const Index n_later = p - 1 - first;
    const Index width = std::min(panel_width, n_later);
    for (Index offset = 0; offset < width; ++offset) {
      panel_.col(offset).head(block_height * offset).setZero();
      Out slab(&panel_(block_height * offset, offset), block_height, n_later - offset, block_height);
      reader_->correlations(first + offset, slab.topRows(size_));
      weigh(first + offset, slab);
      multiply(slab, basis_.bottomRows(slab.cols()), rows_from(first + offset, 1), Into::add);
    }
    multiply(panel_.topLeftCorner(block_height * n_later, width), basis_.middleRows(first, width),
             rows_from(first + 1, n_later), Into::add);
  }
}

void tabulate(const Units& units, const UnitTable& table) {
  const Index height = std::min(table.band_height, units.count());
  require_memory(static_cast<double>(height) * static_cast<double>(table.width), "the rows' influences");
  MatrixXd band(padded_length(height), table.width);
  const Index most_blocks = (height + block_height - 1) / block_height;
  const double flops =
      static_cast<double>(height * table.weights.size()) * static_cast<double>((2 * table.basis.cols()) + 4);
  const int n_workers = worker_count(most_blocks, flops);
  std::vector<std::optional<UnitProducts>> workers(n_workers);
  for (Index first = 0; first < units.count(); first += height) {
    const Index size = std::min(height, units.count() - first);
    parallel_for((size + block_height - 1) / block_height, n_workers, [&](Index item, int worker) {
      std::optional<UnitProducts>& own = workers[worker];
      UnitProducts& block = own ? *own : own.emplace(units, table.weights, table.basis);
      const Index row = item * block_height;
      const Index count = std::min(block_height, size - row);
      block.load({.first = first + row, .size = count});
      table.write(block, band.middleRows(row, count));
    });
    table.use(band.topRows(size), {.first = first, .size = size});
  }
}

void apply_multipliers(const Units& units, Span span, Out rows) {
  const auto multipliers = units.multipliers.segment(span.first, span.size).array();
  if ((multipliers == 1).all()) return;
  const ArrayXd roots = multipliers.sqrt();
  rows.array().colwise() *= roots;
}

}  // namespace efakit
