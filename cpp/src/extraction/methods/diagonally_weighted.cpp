// Diagonally weighted least squares (Muthen, du Toit and Spisic 1997): F is the sum over the pairs of
// w (r - sigma)^2, where w is the precision of that correlation.
#include <optional>
#include <utility>

#include "correlation/design.hpp"
#include "efakit/memory.hpp"
#include "extraction/iterative.hpp"
#include "runtime/message.hpp"

namespace efakit {
namespace {

constexpr Message needs_rows{
    "dwls_needs_rows", Kind::needs_rows,
    "DWLS takes its weights from the rows of the data, which this sample does not hold. Use method 'uls'.",
    "DWLS 的权重要由原始数据算出，而该样本不含原始数据。请改用 'uls' 方法。"};

/// The minimiser steps by K = diag(k), with k_j k_k near w_jk, and its secants learn the difference. The
/// diagonal weighs k_j^2, which matters only where a uniqueness is on its bound.
Criterion diagonally_weighted(const Correlations& correlations, MatrixXd weights) {
  VectorXd factors = weights.rowwise().sum() / static_cast<double>(weights.rows() - 1);
  // In this unit the smallest k is 1.
  const double least = factors.minCoeff();
  const double unit = least * least / factors.mean();
  factors /= least;
  weights /= unit;
  weights.diagonal() = factors.cwiseAbs2();
  const double total = weights.cwiseProduct(map(correlations.sample().corr()).cwiseAbs2()).sum();
  return {correlations,
          {.formula = Formula::pairwise_squares,
           .constant = total,
           .weights = std::move(factors),
           .matrix = std::move(weights),
           .unit = unit}};
}

}  // namespace

Extraction extract_diagonally_weighted(const Task& task) {
  if (!task.sample.has_rows()) throw InputError(needs_rows());
  const auto p = static_cast<double>(task.sample.n_variables());
  require_memory(4 * p * p, "DWLS");
  const Correlations correlations(task.sample);
  return minimize_criterion(task, diagonally_weighted(correlations, map(precision_weights(task.sample))),
                            starts_from_inverse(task) ? try_invert(task.sample) : std::nullopt);
}

}  // namespace efakit
