#include "rotation/objective.hpp"

#include <utility>

#include "linalg/products.hpp"

namespace efakit::rotation {

template <class Real>
ObjectiveOf<Real>::ObjectiveOf(const MatrixXd& unrotated, std::unique_ptr<Criterion> criterion,
                               Oblique oblique)
    : Surface<Real>(unrotated, precision_of<ScalarOf<Real>>),
      criterion_(std::move(criterion)),
      geometry_(unrotated.cols(), oblique) {
  const Index p = unrotated.rows();
  const Index m = unrotated.cols();
  if constexpr (is_single_problem<Real>) {
    unrotated_ = block_of(unrotated);
  } else {
    rounded_.assign(unrotated.data(), unrotated.data() + unrotated.size());
    unrotated_ = {rounded_.data(), p, m};
  }
  arena_.lay_out([&] {
    for (Block<Real>* each : {&loadings_, &derivatives_.gradient, &derivatives_.curvature})
      *each = arena_.take(p, m);
    for (Block<Real>* each : {&moments_, &spread_}) *each = arena_.take(m, m);
  });
}

template <class Real>
Real ObjectiveOf<Real>::move_to(const Block<Real> transformation) {
  using namespace lanewise;
  const MaskOf<Real> is_admissible = geometry_.restore(transformation);
  if (!any(is_admissible)) return infinity;
  multiply(unrotated_, transformation, loadings_);
  return select(is_admissible, criterion_->evaluate(loadings_, derivatives_), infinity);
}

template <class Real>
void ObjectiveOf<Real>::gradient(const Block<Real> out) {
  cross(loadings_, derivatives_.gradient, moments_);
  geometry_.project(moments_, out);
}

template <class Real>
void ObjectiveOf<Real>::curvature(const PairBlocks<Real> out) {
  const Block<Real> squares = derivatives_.gradient;
  for_each_row<Real>(squares.size(), [=, loadings = loadings_](auto row) {
    row.set(squares, 0, row(loadings) * row(loadings));
  });
  cross(squares, derivatives_.curvature, spread_);
  geometry_.curvature(moments_, spread_, out);
}

template class ObjectiveOf<double>;
template class ObjectiveOf<Scout>;

}  // namespace efakit::rotation
