#include "linalg/anderson.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/cholesky.hpp"
#include "linalg/products.hpp"

namespace efakit {

Anderson::Anderson(Index size, Index memory)
    : image_changes_(size, memory), residual_changes_(size, memory) {}

void Anderson::advance(VectorXd& point, const VectorXd& image) {
  if (n_steps_ >= 0) {
    const Index slot = n_steps_ % image_changes_.cols();
    image_changes_.col(slot) = image - last_image_;
    residual_changes_.col(slot) = image - point - last_residual_;
  }
  last_image_ = image;
  last_residual_ = image - point;
  point = last_image_;
  const Index used = std::min(++n_steps_, image_changes_.cols());
  if (used == 0) return;

  // The mix of past steps that leaves the least residual, by ridged normal equations. Steps become
  // dependent near the fixed point: the ridge bounds the scaled condition number by about 1e10, which
  // leaves the mix six digits.
  const In changes = residual_changes_.leftCols(used);
  MatrixXd normal = cross(changes, changes);
  normal.diagonal() *= 1 + 1e-10;
  if (std::isnan(invert_definite(normal))) return forget();
  multiply(image_changes_.leftCols(used), multiply(normal, cross(changes, last_residual_)), point,
           Into::subtract);
}

}  // namespace efakit
