#include "rotation/objective.hpp"

#include <utility>

#include "linalg/products.hpp"

namespace efakit::rotation {

Objective::Objective(const MatrixXd& unrotated, std::unique_ptr<Criterion> criterion, bool is_oblique)
    : unrotated_(unrotated),
      criterion_(std::move(criterion)),
      geometry_(n_factors(), is_oblique),
      loadings_(unrotated.rows(), n_factors()),
      moments_(n_factors(), n_factors()),
      spread_(n_factors(), n_factors()) {
  derivatives_.gradient.resizeLike(loadings_);
  derivatives_.curvature.resizeLike(loadings_);
}

double Objective::move_to(MatrixXd& transformation) {
  if (!geometry_.restore(transformation)) return infinity;
  multiply(unrotated_, transformation, loadings_);
  return criterion_->evaluate(loadings_, derivatives_);
}

void Objective::gradient(MatrixXd& out) {
  cross(loadings_, derivatives_.gradient, moments_);
  geometry_.project(moments_, out);
}

void Objective::curvature(PairBlocks& out) {
  MatrixXd& squares = derivatives_.gradient;
  squares = loadings_.cwiseAbs2();
  cross(squares, derivatives_.curvature, spread_);
  geometry_.curvature(moments_, spread_, out);
}

}  // namespace efakit::rotation
