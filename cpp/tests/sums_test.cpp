#include "correlation/pearson/sums.hpp"

#include <doctest/doctest.h>

#include <cmath>

#include "kernels/streamed.hpp"
#include "runtime/random.hpp"

namespace efakit {
namespace {

// Weighted data in both layouts, with every fifth row left out, and their Z by its definition.
struct Case {
  Case(Index n, Index p, double share_missing) : values(n, p), centre(p), scale(p) {
    Random random(p);
    for (double& value : values.reshaped()) {
      value = random.uniform() < share_missing ? not_a_number : random.uniform();
    }
    for (double& value : centre) value = random.uniform();
    for (double& value : scale) value = 1 + random.uniform();
    transposed = values.transpose();
    Vector weights(n);
    for (Index i = 0; i < n; ++i) weights[i] = static_cast<double>(i % 5);
    rows = select_rows(n, weights);
    z.resize(rows.count, p);
    for (Index k = 0; k < rows.count; ++k) {
      const VectorXd row = transposed.col(rows.position(k));
      z.row(k) = rows.root_weight(k) * (row - centre).cwiseProduct(scale);
    }
  }

  [[nodiscard]] ScaledData scaled(bool row_major) const {
    const DataView data = row_major ? DataView(transposed).transposed() : DataView(values);
    return {.data = data, .rows = &rows, .centre = centre, .scale = scale};
  }

  MatrixXd values;
  MatrixXd transposed;
  VectorXd centre;
  VectorXd scale;
  UsedRows rows;
  MatrixXd z;
};

TEST_CASE("the bordered Gram matrix is the same by every route") {
  for (const Index p :
       {Index{1}, Index{3}, Index{14}, Index{301}, largest_streamed_order - 1, largest_streamed_order}) {
    const Case data(330, p, 0);
    MatrixXd bordered(data.rows.count, p + 1);
    bordered << data.z, map(data.rows.root_weights);
    for (const bool row_major : {false, true}) {
      const MatrixXd gram = bordered_gram(data.scaled(row_major));
      REQUIRE(gram.rows() == p + 1);
      Index n_wrong = 0;
      for (Index j = 0; j <= p; ++j) {
        for (Index i = j; i <= p; ++i) {
          n_wrong +=
              static_cast<Index>(!(std::abs(gram(i, j) - bordered.col(i).dot(bordered.col(j))) < 1e-10));
        }
      }
      CHECK(n_wrong == 0);
    }
  }
}

TEST_CASE("column sums pass over gaps, in tall and wide data of both layouts") {
  for (const auto& data : {Case(2700, 7, 0.1), Case(23, 1101, 0.1)}) {
    const auto roots = map(data.rows.root_weights).array();
    for (const bool row_major : {false, true}) {
      const ColumnSums sums = column_sums(data.scaled(row_major));
      for (Index j = 0; j < data.z.cols(); ++j) {
        const ArrayXd column = data.z.col(j);
        const ArrayXd filled = column.isNaN().select(0.0, column);
        CHECK(sums.lost[j] ==
              doctest::Approx(column.isNaN().select(roots.square(), 0.0).sum()).epsilon(1e-11));
        CHECK(sums.first[j] == doctest::Approx((filled * roots).sum()).epsilon(1e-11));
        CHECK(sums.second[j] == doctest::Approx(filled.square().sum()).epsilon(1e-11));
      }
    }
  }
}

}  // namespace
}  // namespace efakit
