// The Hungarian method, by shortest augmenting paths (Jonker and Volgenant 1987).
#include "rotation/assignment.hpp"

namespace efakit::rotation {
namespace {

using Indices = Eigen::Array<Index, Eigen::Dynamic, 1>;
constexpr Index nobody = -1;

/// Columns have prices, and each matched row holds the column that gains it most net of price.
struct Market {
  ArrayXd prices;
  Indices holders;
  /// Room for one row's search.
  ArrayXd losses = prices;
  Indices previous = holders;
  Indices is_reached = holders;
};

/// Matches one more row, moving others along the chain of columns that loses least.
void admit(const MatrixXd& gains, Index newcomer, Market& market) {
  auto& [prices, holders, losses, previous, is_reached] = market;
  const Index size = gains.cols();
  losses = prices - gains.row(newcomer).transpose().array();
  previous.setConstant(nobody);
  is_reached.setZero();
  Index column = 0;
  while (true) {
    (is_reached > 0).select(infinity, losses).minCoeff(&column);
    const Index row = holders[column];
    if (row == nobody) break;
    is_reached[column] = 1;
    for (Index j = 0; j < size; ++j) {
      const double loss =
          losses[column] + (gains(row, column) - prices[column]) - (gains(row, j) - prices[j]);
      if (is_reached[j] == 0 && loss < losses[j]) {
        losses[j] = loss;
        previous[j] = column;
      }
    }
  }
  prices += (losses[column] - losses).max(0.0);
  for (; previous[column] != nobody; column = previous[column]) holders[column] = holders[previous[column]];
  holders[column] = newcomer;
}

}  // namespace

std::vector<Index> best_assignment(const MatrixXd& gains) {
  const Index size = gains.cols();
  Market market{.prices = ArrayXd::Zero(size), .holders = Indices::Constant(size, nobody)};
  for (Index row = 0; row < size; ++row) admit(gains, row, market);
  std::vector<Index> columns(static_cast<std::size_t>(size));
  for (Index j = 0; j < size; ++j) columns[static_cast<std::size_t>(market.holders[j])] = j;
  return columns;
}

}  // namespace efakit::rotation
