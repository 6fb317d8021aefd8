// Two factors in six ability tests taken by 112 people.
// The covariances are from Smith and Stanley (1983) by way of Bartholomew (1987), as ability.cov in R.
#include <array>
#include <cstdio>
#include <efakit/efakit.hpp>
#include <string>

namespace {

constexpr std::array names{"general", "picture", "blocks", "maze", "reading", "vocabulary"};
constexpr std::array covariances{
    24.641, 5.991,  33.520,  6.023,  20.755, 29.701,  //
    5.991,  6.700,  18.137,  1.782,  4.936,  7.204,   //
    33.520, 18.137, 149.831, 19.424, 31.430, 50.753,  //
    6.023,  1.782,  19.424,  12.711, 4.757,  9.075,   //
    20.755, 4.936,  31.430,  4.757,  52.604, 66.762,  //
    29.701, 7.204,  50.753,  9.075,  66.762, 135.292,
};

}  // namespace

int main() try {
  const auto sample = efakit::Sample::from_matrix(efakit::DataView::row_major(covariances.data(), 6, 6), 112);

  efakit::FitOptions options;
  options.rotation.method = efakit::RotationMethod::oblimin;

  // The text is JSON. Write it to a file, and Python opens it with Fit.from_dict(json.load(file)).
  const std::string stored =
      efakit::save(efakit::fit(sample, 2, options), {.variables = {names.begin(), names.end()}});
  const auto [fit, labels] = efakit::load(stored);

  std::printf("%-10s %9s %9s %11s\n", "", "factor 1", "factor 2", "uniqueness");
  for (efakit::Index i = 0; i < sample.n_variables(); ++i) {
    std::printf("%-10s %9.3f %9.3f %11.3f\n", labels.variables[i].c_str(), fit.loadings()(i, 0),
                fit.loadings()(i, 1), fit.uniquenesses()[i]);
  }
  std::printf("The factors correlate %.3f.\n", fit.rotated.factor_correlations(0, 1));
  return fit.converged() ? 0 : 1;
} catch (const efakit::InputError& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
