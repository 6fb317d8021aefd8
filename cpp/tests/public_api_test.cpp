// The library as an embedder sees it. Under the sanitizers, these cases reach each solver and threaded loop.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <efakit/efakit.hpp>
#include <future>
#include <limits>
#include <random>
#include <tuple>
#include <type_traits>
#include <vector>

namespace {

using namespace efakit;

// Variable j loads 0.7 on factor j mod m.
Matrix factor_data(Index n, Index p, Index m, unsigned seed = 0) {
  std::mt19937 engine(seed);
  std::normal_distribution<double> normal;
  Matrix data(n, p);
  std::vector<double> factors(m);
  for (Index i = 0; i < n; ++i) {
    for (double& factor : factors) factor = normal(engine);
    for (Index j = 0; j < p; ++j) data(i, j) = (0.7 * factors[j % m]) + (std::sqrt(0.51) * normal(engine));
  }
  return data;
}

Matrix likert_with_blanks(Index n, Index p, Index m) {
  Matrix data = factor_data(n, p, m);
  for (Index k = 0; k < n * p; ++k) {
    double& value = data.data()[k];
    value = k % 37 == 0 ? std::numeric_limits<double>::quiet_NaN() : std::clamp(std::round(value), -2.0, 2.0);
  }
  return data;
}

// Infinite if either holds a NaN.
double distance(DataView left, DataView right) {
  REQUIRE(left.rows() == right.rows());
  REQUIRE(left.cols() == right.cols());
  double largest = 0;
  for (Index j = 0; j < left.cols(); ++j) {
    for (Index i = 0; i < left.rows(); ++i) {
      const double difference = std::abs(left(i, j) - right(i, j));
      largest = std::isnan(difference) ? HUGE_VAL : std::max(largest, difference);
    }
  }
  return largest;
}

bool finds_the_groups(const Matrix& loadings) {
  const std::vector<Index> group = groups(loadings);
  const Index m = loadings.cols();
  for (Index j = 0; j < loadings.rows(); ++j) {
    for (Index k = 0; k < m; ++k) {
      if ((group[j] == group[k]) != (j % m == k)) return false;
    }
  }
  return true;
}

template <Choice Enum>
std::vector<Enum> every() {
  std::vector<Enum> choices;
  for (const char* name : Choices<Enum>::names) choices.push_back(parse<Enum>(name));
  return choices;
}

Execution on_threads(int n_threads) {
  Execution execution;
  execution.n_threads = n_threads;
  return execution;
}

template <class Work>
void check_threads_agree(const Work& work) {
  const auto run = [&](int n_threads) -> Matrix {
    const ExecutionScope scope(on_threads(n_threads));
    return work();
  };
  CHECK(distance(run(1), run(3)) == 0);
}

}  // namespace

TEST_CASE("every method finds the structure, and scores it") {
  const Matrix data = factor_data(400, 13, 3);
  for (const Method method : every<Method>()) {
    CAPTURE(name_of(method));
    FitOptions options;
    options.method = method;
    const Fit result = fit(Sample(data), 3, options);
    CHECK(result.converged());
    CHECK(finds_the_groups(result.loadings()));
    CHECK(statistics(result).srmr.value_or(1) < 0.15);
    for (const ScoreMethod kind : every<ScoreMethod>()) {
      const Matrix values = scores(result, data, kind);
      CHECK(Sample(values).std_dev()[0] == doctest::Approx(1).epsilon(0.3));
    }
  }
}

TEST_CASE("every rotation keeps the reproduced matrix") {
  const Matrix data = factor_data(400, 13, 3);
  const Fit varimax = fit(Sample(data), 3);
  for (const RotationMethod method : every<RotationMethod>()) {
    CAPTURE(name_of(method));
    Rotation rotation;
    rotation.method = method;
    if (name_of(method).starts_with("target")) rotation.target = varimax.loadings();
    const Fit rotated = rotate(varimax, rotation);
    CHECK(rotated.converged());
    // `reproduced` reads the unrotated loadings, so L Phi L' + Psi is formed here from the rotated ones.
    const Matrix& pattern = rotated.loadings();
    Matrix sigma(13, 13);
    for (Index i = 0; i < 13; ++i) {
      for (Index j = 0; j < 13; ++j) {
        sigma(i, j) = i == j ? rotated.uniquenesses()[static_cast<std::size_t>(i)] : 0;
        for (Index k = 0; k < 3; ++k) {
          for (Index l = 0; l < 3; ++l)
            sigma(i, j) += pattern(i, k) * rotated.rotated.factor_correlations(k, l) * pattern(j, l);
        }
      }
    }
    CHECK(distance(sigma, reproduced(varimax)) < 1e-10);
  }
}

TEST_CASE("small and over-factored samples end in a valid fit") {
  for (unsigned seed = 0; seed < 120; ++seed) {
    CAPTURE(seed);
    const Index p = 5 + (seed % 17);
    const Matrix data = factor_data(p + 5 + seed, p, 2, seed);
    FitOptions options;
    options.method = every<Method>()[seed % 5];
    const Fit result = fit(Sample(data), 1 + (seed % std::min<Index>(max_factors(p), 6)), options);
    CHECK(result.converged());
    CHECK_NOTHROW(validate(result));
  }
}

TEST_CASE("every kind of sample with blanks finds the structure") {
  const Matrix data = likert_with_blanks(600, 9, 3);
  for (const Correlation method : every<Correlation>()) {
    for (const Missing missing : {Missing::listwise, Missing::pairwise, Missing::mean, Missing::fiml}) {
      if (method != Correlation::pearson && (missing == Missing::mean || missing == Missing::fiml)) continue;
      CAPTURE(name_of(method));
      CAPTURE(name_of(missing));
      SampleOptions options;
      options.method = method;
      options.missing = missing;
      const Sample sample(data, options);
      CHECK(finds_the_groups(fit(sample, 3).loadings()));
      CHECK(adequacy(sample).kmo > 0.6);
      CHECK(parallel_analysis(sample, {.n_replications = 20}).n_factors == 3);
      CHECK(minimum_average_partial(sample).values.size() > 3);
    }
  }
}

TEST_CASE("wide data are fitted by variables and by observations") {
  const Matrix data = factor_data(150, 701, 3);
  const Sample sample(data);
  CHECK(finds_the_groups(fit(sample, 3).loadings()));
  CHECK(finds_the_groups(rotate(pca(sample, 3).loadings).loadings));
  CHECK(finds_the_groups(q_mode(DataView(data).transposed(), 3).rotated.loadings));
}

TEST_CASE("analytic and bootstrap errors agree, and so do alpha and omega for equal loadings") {
  const Matrix data = factor_data(1000, 9, 3);
  FitOptions options;
  options.rotation.method = RotationMethod::oblimin;
  const Fit result = fit(Sample(data), 3, options);
  CHECK(distance(standard_errors(result).loadings, bootstrap(result, 300).standard_errors.loadings) < 0.01);

  const Matrix scale = factor_data(1000, 6, 1);
  const Reliability found = reliability(Sample(scale));
  CHECK(found.omega_total.value_or(0) == doctest::Approx(found.alpha).epsilon(0.01));
}

TEST_CASE("views read floats in any layout") {
  const Matrix data = factor_data(301, 7, 2);
  std::vector<float> by_row;
  for (Index i = 0; i < data.rows(); ++i) {
    for (Index j = 0; j < data.cols(); ++j) by_row.push_back(static_cast<float>(data(i, j)));
  }
  const DataView last_row_first(&by_row[by_row.size() - 7], 301, 7, -7, 1);
  CHECK(distance(Sample(DataView::row_major(by_row.data(), 301, 7)).corr(), Sample(data).corr()) < 1e-6);
  CHECK(distance(Sample(last_row_first).corr(), Sample(data).corr()) < 1e-6);
}

TEST_CASE("merged moments give the sample of all the rows") {
  const Matrix data = factor_data(301, 7, 2);
  const DataView view(data);
  const Moments total = merge(moments_of(view.block(0, 0, 100, 7)), moments_of(view.block(100, 0, 201, 7)));
  CHECK(distance(Sample::from_moments(total).corr(), Sample(data).corr()) < 1e-14);
}

TEST_CASE("an error names its columns, and in a batch it stays with its item") {
  Matrix data = factor_data(200, 6, 2);
  for (Index i = 100; i < 200; ++i) data(i, 4) = 0.1;
  const DataStack halves{DataView(data).block(0, 0, 100, 6), 2, 100};
  CHECK_THROWS_AS(Sample{halves[1]}, InputError);

  const Fits fits = fit_many(halves, 2);
  CHECK(fits.outcomes[1].status == Status::invalid);
  CHECK(fits.errors.at(1).columns() == std::vector<Index>{4});
  CHECK(distance(fits.at(0, Sample(halves[0])).loadings(), fit(Sample(halves[0]), 2).loadings()) < 1e-12);
}

TEST_CASE("a study is drawn, fitted, aligned and tested without a loop") {
  Population population{.loadings = Matrix(8, 2), .thresholds = {{-1, 0, 1}}};
  for (Index i = 0; i < 8; ++i) population.loadings(i, i / 4) = i < 4 ? -0.7 : 0.7;
  Vector rows(std::size_t{3} * 2000 * 8);
  simulate(population, 2000, 3, 0, rows);
  const DataStack stack{DataView::row_major(rows.data(), 2000, 8), 3, Index{2000} * 8};
  const Samples samples(stack, {.method = Correlation::polychoric});
  const Fits fits = align(fit_many(samples, 2), {population.loadings}).fits;
  const Fit last = fits.at(2, samples);
  CHECK(distance(last.loadings(), population.loadings) < 0.2);
  const Inferences found = standard_errors(fits, samples);
  REQUIRE((found.standard_errors && found.statistics));
  CHECK(found.standard_errors->loadings(0, 2) == doctest::Approx(standard_errors(last).loadings(0, 0)));
  CHECK(found.statistics->at(2).chi2 == statistics(last).chi2);

  const Windows windows(stack[0], {.window = 1000, .step = 500});
  const Fit window = fit_rolling(windows, 2).at(1, windows.samples());
  const Fit alone = fit(Sample(stack[0].block(500, 0, 1000, 8)), 2);
  CHECK(distance(align(alone, window).loadings(), window.loadings()) < 1e-5);
}

TEST_CASE("results do not depend on the number of threads") {
  const Matrix tall = factor_data(40'000, 24, 3);
  const Matrix wide = factor_data(100, 6000, 3);
  const Matrix items = likert_with_blanks(2000, 40, 4);
  SampleOptions ordinal;
  ordinal.method = Correlation::polychoric;
  ordinal.missing = Missing::pairwise;

  check_threads_agree([&] { return scores(fit(Sample(tall), 3), tall); });
  check_threads_agree([&] { return fit(Sample(wide), 3).loadings(); });
  check_threads_agree([&] { return pca(Sample(wide), 3).loadings; });
  check_threads_agree([&] { return Sample(items, ordinal).corr(); });
  check_threads_agree([&] { return bootstrap(fit(Sample(items, ordinal), 4), 12).replicates.loadings; });
  check_threads_agree([&] { return fit_many({DataView(tall).block(0, 0, 200, 12), 200, 200}, 3).loadings; });
}

TEST_CASE("threads may share a sample") {
  const Matrix data = factor_data(60, 200, 3);
  const Sample sample(data);
  const auto work = [&] { return residuals(fit(sample, 3)); };
  auto other = std::async(std::launch::async, work);
  const Matrix mine = work();
  CHECK(distance(mine, other.get()) == 0);
}

TEST_CASE("throwing from on_progress cancels the work") {
  struct Cancelled {};
  const Matrix data = factor_data(500, 100, 3);
  Execution execution = on_threads(3);
  execution.on_progress = [](Index /*done*/, Index /*total*/) { throw Cancelled{}; };
  const Sample sample(data);
  const ExecutionScope scope(execution);
  CHECK_THROWS_AS(std::ignore = parallel_analysis(sample, {.n_replications = 100'000}), Cancelled);
}

static_assert(std::is_constructible_v<Sample, const Matrix&> && std::is_constructible_v<Sample, DataView>);
static_assert(!std::is_constructible_v<Sample, Matrix> &&
              !std::is_constructible_v<Sample, Matrix, SampleOptions>);
