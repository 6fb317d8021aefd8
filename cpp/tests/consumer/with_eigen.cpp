// Both sides instantiate Eigen's solver and allocator, perhaps for different instruction sets.
// If the linker mixed them, this program would corrupt its heap or get a wrong answer.
#include <Eigen/Eigenvalues>
#include <efakit/efakit.hpp>
#include <iostream>
#include <type_traits>

// A temporary matrix would be gone before its sample, unlike what a temporary map points at.
static_assert(!std::is_constructible_v<efakit::Sample, Eigen::MatrixXd>);
static_assert(std::is_constructible_v<efakit::Sample, Eigen::MatrixXd&>);
static_assert(std::is_constructible_v<efakit::Sample, Eigen::Map<const Eigen::MatrixXd>>);

int main() try {
  constexpr Eigen::Index p = 60;
  constexpr Eigen::Index m = 3;
  Eigen::MatrixXd loadings = Eigen::MatrixXd::Zero(p, m);
  for (Eigen::Index i = 0; i < p; ++i) loadings(i, i % m) = 0.4 + (0.4 * static_cast<double>(i) / p);
  Eigen::MatrixXd corr = loadings * loadings.transpose();
  corr.diagonal().setOnes();

  const auto sample = efakit::Sample::from_matrix(corr, 500);
  const efakit::Fit fit = efakit::fit(sample, m);
  const Eigen::Map<const Eigen::MatrixXd> found(fit.loadings().data(), p, m);
  const efakit::Vector values = efakit::eigenvalues(sample);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(corr);

  const bool same_model = (found * found.transpose()).isApprox(loadings * loadings.transpose(), 1e-6);
  const bool same_values = Eigen::VectorXd::Map(values.data(), p).reverse().isApprox(solver.eigenvalues());
  return same_model && same_values ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
