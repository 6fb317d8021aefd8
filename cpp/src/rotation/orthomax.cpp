#include "rotation/orthomax.hpp"

#include <algorithm>

#include "linalg/products.hpp"
#include "rotation/descent.hpp"
#include "rotation/orthomax_surface.hpp"
#include "rotation/plane.hpp"
#include "runtime/parallel.hpp"

namespace efakit::rotation {
namespace {

constexpr int most_sweeps = 1000;
// Sweeps converge linearly. After this many, quasi-Newton steps take over if a sweep leaves more than
// `slow_rate` of the angle: at that rate, nine digits would take 40 more sweeps.
constexpr int least_sweeps = 12;
constexpr double slow_rate = 0.6;
// From this size on, a row of plane rotations dwarfs a checkpoint.
constexpr Index costly_size = 4096;

// From this p m^2 on, the products rule a quasi-Newton step, which then costs a fraction of a sweep. Single
// precision halves them, down to steps of `rough_tolerance`, a hundred times its rounding error.
constexpr Index large_work = 100'000;
constexpr double rough_tolerance = 1e-5;

}  // namespace

struct Orthomax::Descents {
  Descents(const MatrixXd& unrotated, double kappa)
      : rough_surface(unrotated, kappa), exact_surface(unrotated, kappa) {}

  OrthomaxSurface<float> rough_surface;
  OrthomaxSurface<double> exact_surface;
  Descent rough{rough_surface};
  Descent exact{exact_surface};
};

Orthomax::Orthomax(const MatrixXd& unrotated, const Traits& traits)
    : unrotated_(unrotated),
      reports_crawford_ferguson_(traits.reports_crawford_ferguson),
      kappa_(traits.orthomax_kappa(unrotated)),
      padded_rows_(whole_packets(unrotated.rows())),
      stacked_(padded_rows_ + whole_packets(unrotated.cols()), unrotated.cols()) {
  stacked_.bottomRows(stacked_.rows() - unrotated.rows()).setZero();
}

Orthomax::~Orthomax() = default;

void Orthomax::minimize(Solution& solution, double tolerance) {
  if (!prefers_descent()) {
    approach(solution, tolerance);
    if (solution.converged) return;
  }
  descend(solution, tolerance);
}

bool Orthomax::is_large() const { return unrotated_.size() * unrotated_.cols() >= large_work; }

/// What made the sweeps slow from one start does so from all.
bool Orthomax::prefers_descent() const { return descents_ && is_large(); }

void Orthomax::descend(Solution& solution, double tolerance) {
  if (!descents_) descents_ = std::make_unique<Descents>(unrotated_, kappa_);
  if (is_large()) descents_->rough.minimize(solution, std::max(tolerance, rough_tolerance));
  descents_->exact.minimize(solution, tolerance);
  load(solution);
  store(solution);
}

void Orthomax::approach(Solution& solution, double tolerance) {
  load(solution);
  solution.converged = false;
  double previous = 0;
  for (int count = 1; count <= most_sweeps; ++count) {
    // Angles this far under the tolerance are skipped, and a sweep with no others has converged.
    const double largest = sweep(tolerance / 16);
    // At the rate of the last two sweeps, the angles still to come sum to this. The rate is trusted only
    // once the angles are small.
    const double remaining = largest * largest / std::max(previous - largest, epsilon * largest);
    solution.converged =
        largest <= tolerance / 16 || (remaining <= tolerance / 2 && largest <= 100 * tolerance);
    if (solution.converged || (count >= least_sweeps && largest > slow_rate * previous)) break;
    previous = largest;
  }
  store(solution);
}

void Orthomax::sweep_while_gaining(Solution& solution, double least_gain) {
  load(solution);
  solution.converged = false;
  double previous = maximand();
  for (int count = 0; count < most_sweeps && !solution.converged; ++count) {
    sweep(0);
    const double current = maximand();
    solution.converged = current - previous <= least_gain;
    previous = current;
  }
  store(solution);
}

void Orthomax::load(const Solution& solution) {
  multiply(unrotated_, solution.transformation, stacked_.topRows(unrotated_.rows()));
  stacked_.middleRows(padded_rows_, stacked_.cols()) = solution.transformation;
}

void Orthomax::store(Solution& solution) const {
  solution.transformation = stacked_.middleRows(padded_rows_, stacked_.cols());
  double fourth_powers = 0;
  for (Index j = 0; j < stacked_.cols(); ++j) {
    fourth_powers += stacked_.col(j).head(padded_rows_).cwiseAbs2().squaredNorm();
  }
  solution.curvature = fourth_powers / static_cast<double>(stacked_.cols());
  solution.value = reported(maximand());
}

double Orthomax::sweep(double negligible) {
  const Index height = stacked_.rows();
  const Index m = stacked_.cols();
  double largest = 0;
  for (Index j = 0; j + 1 < m; ++j) {
    if (stacked_.size() > costly_size) checkpoint();
    double* first = stacked_.col(j).data();
    for (Index k = j + 1; k < m; ++k) {
      double* second = stacked_.col(k).data();
      const Angle angle = best_angle(first, second, padded_rows_, kappa_);
      largest = std::max(largest, std::abs(angle.sine));
      if (std::abs(angle.sine) > negligible) rotate_plane(first, second, height, angle);
    }
  }
  return largest;
}

double Orthomax::maximand() const {
  double total = 0;
  for (Index j = 0; j < stacked_.cols(); ++j) {
    const auto squares = stacked_.col(j).head(padded_rows_).cwiseAbs2();
    const double sum = squares.sum();
    total += squares.squaredNorm() - (kappa_ * sum * sum);
  }
  return total;
}

double Orthomax::reported(double maximand) const {
  if (!reports_crawford_ferguson_) return -maximand / 4;
  return (((1 - kappa_) * unrotated_.rowwise().squaredNorm().squaredNorm()) - maximand) / 4;
}

}  // namespace efakit::rotation
