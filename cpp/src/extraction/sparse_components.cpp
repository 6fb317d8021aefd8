#include "extraction/sparse_components.hpp"

#include <algorithm>

#include "correlation/sparse/rows.hpp"
#include "correlation/state.hpp"
#include "linalg/narrow_lanczos.hpp"
#include "runtime/crew.hpp"

namespace efakit {
namespace {

/// With Y = Z diag(units), the smaller of Y'Y and Y Y'. They share their nonzero eigenvalues.
class SmallerGram final : public SymmetricOperator {
 public:
  SmallerGram(const SparseRows& rows, const VectorXd& units) : rows_(rows), units_(units) {}

  [[nodiscard]] bool is_of_rows() const { return rows_.n_rows() < units_.size(); }
  [[nodiscard]] Index size() const override { return std::min(rows_.n_rows(), units_.size()); }
  void apply(In block, Out image) const override {
    if (is_of_rows()) {
      image = rows_.times((units_.cwiseAbs2().asDiagonal() * rows_.cross(block)).eval());
      return;
    }
    rows_.gram_times((units_.asDiagonal() * block).eval(), image);
    image.array().colwise() *= units_.array();
  }

 private:
  const SparseRows& rows_;
  const VectorXd& units_;
};

}  // namespace

bool iterates_sparse(const Sample& sample, Index count) {
  return sample.state().sparse && sample.is_deferred() &&
         std::min(sample.n_data_rows(), sample.n_variables()) > 200 + (16 * count);
}

Eigenpairs sparse_components(const Sample& sample, const VectorXd& units, Index count, double tolerance) {
  const Crew crew;
  check_rows(sample.state());
  const SparseRows& rows = *sample.state().sparse;
  const SmallerGram gram(rows, units);
  // The basis may take 16 MB, or two thirds of what the data do.
  Eigenpairs pairs =
      narrow_lanczos(gram, count, tolerance, std::max<Index>(rows.data().n_entries(), 1 << 21));
  if (gram.is_of_rows()) pairs.vectors = units.asDiagonal() * rows.cross(pairs.vectors);
  for (Index k = 0; k < count; ++k) {
    // As in principal_components.cpp: a Gram matrix has errors of some hundred epsilons of its largest
    // eigenvalue.
    if (pairs.values[k] > 1e-13 * pairs.values[0]) {
      pairs.vectors.col(k).normalize();
    } else {
      pairs.values[k] = 0;
      pairs.vectors.col(k).setZero();
    }
  }
  return pairs;
}

}  // namespace efakit
