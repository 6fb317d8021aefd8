#include "data/sparse_products.hpp"

#include <algorithm>
#include <functional>
#include <vector>

#include "linalg/products.hpp"
#include "runtime/checks.hpp"

namespace efakit {
namespace {

// The columns of a block that share one pass over the entries.
constexpr Index widest_panel = 32;

/// An entry reads its column of the panel from a slow cache.
double cost_of_pass(const SparseMatrix& x, Index width) {
  return static_cast<double>(x.n_entries()) * (flops_per_read + (8 * static_cast<double>(width)));
}

double cost_of_squares(const SparseMatrix& x) {
  const auto n_entries = static_cast<double>(x.n_entries());
  return 10 * n_entries * n_entries / static_cast<double>(x.n_lines());
}

/// A column for each line: its sum of the panel's columns.
MatrixXd gathered(const SparseMatrix& x, const MatrixXd& panel) {
  MatrixXd sums = MatrixXd::Zero(panel.rows(), x.n_lines());
  for_each_segment(x.n_lines(), cost_of_pass(x, panel.rows()), [&](Span lines) {
    x.for_each_line(lines,
                    [&](Index line, Entries entries) { gather_columns(entries, panel, &sums(0, line)); });
  });
  return sums;
}

/// A column for each place, from one for each line.
MatrixXd scattered(const SparseMatrix& x, const MatrixXd& panel) {
  return sum_segments(
      x.n_lines(), cost_of_pass(x, panel.rows()), panel.rows(), x.line_length(), [&](Span lines, Out sums) {
        x.for_each_line(lines,
                        [&](Index line, Entries entries) { scatter_column(entries, &panel(0, line), sums); });
      });
}

/// Both products in one pass, which reads each row from memory once. Column p sums the rows' terms.
MatrixXd round_trip(const SparseMatrix& x, const MatrixXd& panel, const VectorXd& root_weights,
                    const VectorXd& centre) {
  const VectorXd of_centre = -multiply(panel, centre);
  const Index p = x.cols();
  MatrixXd sums = sum_segments(x.rows(), 2 * cost_of_pass(x, panel.rows()), panel.rows(), p + 1,
                               [&](Span rows, Out part) {
                                 VectorXd terms;
                                 x.for_each_line(rows, [&](Index row, Entries entries) {
                                   terms = of_centre;
                                   gather_columns(entries, panel, terms.data());
                                   terms *= root_weights[row] * root_weights[row];
                                   scatter_column(entries, terms.data(), part);
                                   part.col(p) += terms;
                                 });
                               });
  outer(sums.col(p), centre, sums.leftCols(p), Into::subtract);
  return sums;
}

MatrixXd by_panels(In block, Index n_rows, const std::function<MatrixXd(const MatrixXd&)>& product) {
  MatrixXd result(n_rows, block.cols());
  for_each_piece({.first = 0, .size = block.cols()}, widest_panel, [&](Span part) {
    MatrixXd panel = MatrixXd::Zero(whole_packets(part.size), block.rows());
    panel.topRows(part.size) = block.middleCols(part.first, part.size).transpose();
    result.middleCols(part.first, part.size) = product(panel).topLeftCorner(part.size, n_rows).transpose();
  });
  return result;
}

}  // namespace

MatrixXd sparse_times(const SparseMatrix& x, In block) {
  const auto product = x.layout() == Compressed::rows ? gathered : scattered;
  return by_panels(block, x.rows(), [&](const MatrixXd& panel) { return product(x, panel); });
}

MatrixXd sparse_cross(const SparseMatrix& x, In block) {
  const auto product = x.layout() == Compressed::rows ? scattered : gathered;
  return by_panels(block, x.cols(), [&](const MatrixXd& panel) { return product(x, panel); });
}

MatrixXd centred_gram_times(const SparseMatrix& x, const VectorXd& root_weights, const VectorXd& centre,
                            In block) {
  return by_panels(block, x.cols(),
                   [&](const MatrixXd& panel) { return round_trip(x, panel, root_weights, centre); });
}

// Each worker reads every line, and fills its own columns. So an element's terms always come in one order.
MatrixXd SparseGram::matrix() const {
  const Index size = x.line_length();
  require_memory(static_cast<double>(size) * static_cast<double>(size), "the sparse data's cross-products");
  MatrixXd sums = MatrixXd::Zero(size, size);
  const int n_parts = worker_count(size, cost_of_squares(x));
  parallel_for(n_parts, n_parts, [&](Index part, int /*worker*/) {
    std::vector<double> scaled(size);
    x.for_each_line(x.all_lines(), [&](Index line, Entries entries) {
      const auto [places, values, count, lead] = entries;
      if (count > 256) checkpoint();
      for (Index a = 0; a < count; ++a) scaled[a] = line_scale[line] * place_scale[places[a]] * values[a];
      for (Index a = 0; a < count; ++a) {
        if (places[a] % n_parts != part) continue;
        double* column = &sums(0, places[a]);
        const double factor = scaled[a];
        for (Index b = a; b < count; ++b) column[places[b]] += factor * scaled[b];
      }
    });
  });
  // An unsorted line leaves some of its terms above the diagonal.
  for (Index j = 0; j < size; ++j) {
    sums(j, j) -= 2 * first[j] * second[j];
    for (Index i = j + 1; i < size; ++i)
      sums(j, i) = sums(i, j) += sums(j, i) - ((first[i] * second[j]) + (second[i] * first[j]));
  }
  return sums;
}

// Column j is the sum of the lines that have an entry at j (Gustavson 1978).
double SparseGram::squared_norm() const {
  const SparseMatrix across =
      x.compressed(x.layout() == Compressed::rows ? Compressed::columns : Compressed::rows);
  return sum_segments(across.n_lines(), cost_of_squares(x), 1, 1, [&](Span part, Out total) {
    VectorXd column(x.line_length());
    SparseMatrix::Buffer buffer;
    across.for_each_line(part, [&](Index j, Entries lines) {
      column.setZero();
      for (Index k = 0; k < lines.count; ++k) {
        const double scale = line_scale[lines.places[k]];
        const double factor = scale * place_scale[j] * lines.values[k] * scale;
        const auto [places, values, count, lead] = x.read(lines.places[k], buffer);
        for (Index e = 0; e < count; ++e) column[places[e]] += factor * values[e];
      }
      total(0, 0) +=
          (column.cwiseProduct(place_scale) - (second[j] * first) - (first[j] * second)).squaredNorm();
    });
  })(0, 0);
}

}  // namespace efakit
