#include "rotation/orthomax_surface.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/products.hpp"

namespace efakit::rotation {
namespace {

// So many vectors of rows are multiplied at a time, which stay in the cache.
constexpr Index strip = 64;
// Where the loadings of a plane are nearly normal, its curvature is the small difference of large sums, and
// says little of a step in all planes at once. It is held above this share of them.
constexpr double least_share = 0.1;

}  // namespace

template <class T>
OrthomaxSurface<T>::OrthomaxSurface(const MatrixXd& unrotated, double kappa)
    : Surface(unrotated, precision_of<T>),
      kappa_(kappa),
      geometry_(unrotated.cols(), Oblique::none),
      gram_(cross(unrotated, unrotated)),
      sums_(unrotated.cols()),
      moments_(unrotated.cols(), unrotated.cols()) {
  const Index m = unrotated.cols();
  const Index length = (unrotated.rows() + Rows::width - 1) / Rows::width;
  arena_.lay_out([&] {
    for (Block<Rows>* each : {&unrotated_, &loadings_}) *each = arena_.take(m, length);
    for (Block<Rows>* each : {&left_, &right_}) *each = arena_.take(std::min(strip, length), m);
    products_ = arena_.take(m, 3);
  });
  unrotated_.fill(0);
  for (Index i = 0; i < unrotated.rows(); ++i) {
    for (Index j = 0; j < m; ++j)
      set_lane(unrotated_(j, i / Rows::width), static_cast<int>(i % Rows::width), unrotated(i, j));
  }
}

template <class T>
double OrthomaxSurface<T>::move_to(const Block<double> transformation) {
  if (!geometry_.restore(transformation)) return infinity;
  const Index m = n_factors();
  transformation_ = map(transformation);
  transposed_ = transformation_.transpose().template cast<T>();
  sums_.setZero();
  double fourth_powers = 0;
  for (Index first = 0; first < loadings_.cols; first += strip) {
    const Index length = std::min(strip, loadings_.cols - first);
    const Block<Rows> rotated{&loadings_(0, first), m, length};
    multiply(Block<T>{transposed_.data(), m, m}, Block<Rows>{&unrotated_(0, first), m, length}, rotated);
    for (Index j = 0; j < m; ++j) {
      Rows second = 0;
      Rows fourth = 0;
      for (Index i = 0; i < length; ++i) {
        const Rows square = rotated(j, i) * rotated(j, i);
        second += square;
        fourth = mul_add(square, square, fourth);
      }
      sums_[j] += sum(second);
      fourth_powers += sum(fourth);
    }
  }
  return ((kappa_ * sums_.squaredNorm()) - fourth_powers) / 4;
}

template <class T>
template <class Terms>
void OrthomaxSurface<T>::sum_products(const Terms& terms) {
  const Index m = n_factors();
  moments_.setZero();
  for (Index first = 0; first < loadings_.cols; first += strip) {
    const Index length = std::min(strip, loadings_.cols - first);
    const Block<Rows> left{left_.data, length, m};
    const Block<Rows> right{right_.data, length, m};
    for (Index j = 0; j < m; ++j) {
      const Rows shift = kappa_ * sums_[j];
      for (Index i = 0; i < length; ++i) terms(loadings_(j, first + i), shift, left(i, j), right(i, j));
    }
    for (Index k = 0; k < m; k += products_.cols) {
      const Index count = std::min(products_.cols, m - k);
      cross(left, Block<Rows>{&right(0, k), length, count}, products_.left(count));
      for (Index i = 0; i < m * count; ++i) moments_.data()[(k * m) + i] += sum(products_.data[i]);
    }
  }
}

template <class T>
void OrthomaxSurface<T>::gradient(const Block<double> out) {
  sum_products([](Rows loading, Rows shift, Rows& left, Rows& right) {
    left = loading;
    right = loading * (shift - (loading * loading));
  });
  geometry_.project(block_of(moments_), out);
}

/// The second derivative by a plane's angle is the real part in best_angle (plane.hpp).
template <class T>
void OrthomaxSurface<T>::curvature(const PairBlocks<double> out) {
  sum_products(
      [](Rows loading, Rows /*shift*/, Rows& left, Rows& right) { left = right = loading * loading; });
  const MatrixXd products = cross(transformation_, multiply(gram_, transformation_));
  out.mirrored.fill(0);
  for (Index k = 0; k < n_factors(); ++k) {
    for (Index j = 0; j <= k; ++j) {
      const double u = sums_[j] - sums_[k];
      const double v = 2 * products(j, k);
      const double fourth_powers = moments_(j, j) + moments_(k, k);
      const double real = fourth_powers - (6 * moments_(j, k)) - (kappa_ * (u - v) * (u + v));
      out.own(j, k) = out.own(k, j) = std::max(j == k ? 0 : std::abs(real), least_share * fourth_powers) / 2;
    }
  }
}

template class OrthomaxSurface<double>;
template class OrthomaxSurface<float>;

}  // namespace efakit::rotation
