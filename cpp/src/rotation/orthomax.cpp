#include "rotation/orthomax.hpp"

#include <tuple>

#include "rotation/descent.hpp"

namespace efakit::rotation {
namespace {

// SPSS gives up after 25 unless it is told otherwise, and then prints no solution.
constexpr int most_plain_sweeps = 1000;

/// Whether the sweeps wait for memory, and a step of two matrix products costs under half of one.
bool prefers_steps(const MatrixXd& loadings) {
  return loadings.size() > 30'000 && loadings.rows() >= 32 * loadings.cols();
}

template <class T>
void sweep_to(double tolerance, Sweeps<double, T>& sweeps, Solution& solution) {
  sweeps.begin(block_of(solution.transformation), solution.relaxation);
  const double reached = solution.reached;
  if (reached > tolerance) sweeps.approach(tolerance, true);
  sweeps.measure();
  sweeps.read(0, solution);
  if (reached <= tolerance) solution.reached = reached;
}

}  // namespace

struct Orthomax::Steps {
  Steps(const MatrixXd& unrotated, double kappa) : objective(unrotated, orthomax(kappa), Oblique::none) {}

  Objective objective;
  Descent descent{objective};
};

Orthomax::Orthomax(const MatrixXd& unrotated, double kappa) : unrotated_(unrotated), kappa_(kappa) {}

Orthomax::~Orthomax() = default;

void Orthomax::minimize(Solution& solution, double tolerance) {
  // What was slow in single precision is so in double.
  if (prefers_steps(unrotated_) || (solution.is_rough && !solution.converged()))
    return descend(solution, tolerance);
  // A product of plane rotations cannot collapse.
  if (solution.is_rough)
    std::ignore = Geometry(unrotated_.cols(), Oblique::none).restore(block_of(solution.transformation));
  if (!sweeps_) sweeps_.emplace(unrotated_, kappa_);
  sweep_to(tolerance, *sweeps_, solution);
  if (!solution.converged()) descend(solution, tolerance);
}

void Orthomax::descend(Solution& solution, double tolerance) {
  if (!steps_) steps_ = std::make_unique<Steps>(unrotated_, kappa_);
  steps_->descent.minimize(solution, tolerance);
}

void RoughOrthomax::minimize(Solution& solution, double tolerance) { sweep_to(tolerance, sweeps_, solution); }

Solution sweep_while_gaining(const MatrixXd& unrotated, double kappa, double least_gain) {
  Solution solution{.transformation = MatrixXd::Identity(unrotated.cols(), unrotated.cols())};
  Sweeps<double, double> sweeps(unrotated, kappa);
  sweeps.begin(block_of(solution.transformation));
  sweeps.measure();
  bool gains = true;
  for (int count = 0; count < most_plain_sweeps && gains; ++count) {
    const double before = sweeps.value();
    sweeps.sweep_once();
    sweeps.measure();
    gains = 4 * (before - sweeps.value()) > least_gain;
  }
  sweeps.read(0, solution);
  if (!gains) solution.reached = by_convention;
  return solution;
}

}  // namespace efakit::rotation
