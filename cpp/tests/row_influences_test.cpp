// The influences of every kind of sample, against finite differences of the rows' weights.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <random>
#include <vector>

#include "correlation/incomplete/information.hpp"
#include "correlation/influence.hpp"
#include "correlation/state.hpp"

using namespace efakit;

namespace {

/// One factor. A column with levels is cut into so many, and each value is missing with chance `gaps`.
Matrix answers(Index n, const std::vector<int>& levels, double gaps, double loading = 0.7) {
  std::mt19937_64 random(7);
  std::normal_distribution<double> normal;
  std::bernoulli_distribution is_missing(gaps);
  Matrix data(n, std::ssize(levels));
  for (Index i = 0; i < n; ++i) {
    const double factor = normal(random);
    for (Index j = 0; j < data.cols(); ++j) {
      const double x = ((j % 3 == 1 ? -loading : loading) * factor) +
                       (std::sqrt(1 - (loading * loading)) * normal(random));
      const double count = levels[j];
      data(i, j) = count == 0 ? 5 + std::exp(x / 2) : std::floor(count / (1 + std::exp(0.4 - (1.5 * x))));
      if (is_missing(random)) data(i, j) = not_a_number;
    }
  }
  return data;
}

Vector uneven_weights(Index n) {
  Vector weights(n);
  for (Index i = 0; i < n; ++i) weights[i] = static_cast<double>((i * 7) % 5);
  return weights;
}

/// A table's cells as weighted rows.
struct Cells {
  explicit Cells(const MatrixXd& counts) : rows(counts.size(), 2), weights(to_vector(counts.reshaped())) {
    for (Index i = 0; i < counts.size(); ++i) {
      const Index column = i / counts.rows();
      rows(i, 0) = static_cast<double>(i % counts.rows());
      rows(i, 1) = static_cast<double>(column);
    }
  }
  [[nodiscard]] Sample sample() const {
    return Sample(rows, {.method = Correlation::polychoric, .frequencies = weights});
  }
  Matrix rows;
  Vector weights;
};

/// One row for each used row: the pairs in the order of the lower triangle, then the deviations.
MatrixXd read_all(const Sample& sample, InfluenceForm form = InfluenceForm::exact) {
  const Index n = sample.state().rows.count;
  const Index p = sample.n_variables();
  const auto influences = influences_of(sample, form);
  const auto reader = influences->reader();
  MatrixXd all(n, p * (p + 1) / 2);
  for (Index first = 0; first < n; first += most_influence_rows) {
    const Index size = std::min(most_influence_rows, n - first);
    reader->load({.first = first, .size = size});
    for (Index j = 0, done = 0; j + 1 < p; done += p - 1 - j, ++j)
      reader->correlations(j, all.block(first, done, size, p - 1 - j));
    reader->deviations(all.block(first, all.cols() - p, size, p));
  }
  return all;
}

VectorXd lower_triangle(const MatrixXd& square) {
  Vector values;
  for (Index j = 0; j < square.cols(); ++j) {
    for (Index k = j + 1; k < square.rows(); ++k) values.push_back(square(k, j));
  }
  return map(values);
}

/// What read_all holds the derivatives of.
VectorXd estimates(const Sample& sample, const Matrix& data) {
  const Index p = data.cols();
  const Vector weights = sample.row_weights();
  VectorXd values(p * (p + 1) / 2);
  values.head(values.size() - p) = lower_triangle(map(sample.corr()));
  for (Index j = 0; j < p; ++j) {
    const bool own = sample.summary().missing == Missing::pairwise;
    const double n = map(weights).sum() -
                     (own ? map(data).col(j).array().isNaN().select(map(weights).array(), 0).sum() : 0);
    values.tail(p)[j] = std::log(sample.std_dev()[j] * std::sqrt((n - 1) / n));
  }
  return values;
}

void check_derivatives(const Sample& sample, const Matrix& data, Index stride = 9) {
  constexpr double step = 1e-3;
  const MatrixXd all = read_all(sample);
  const UsedRows& used = sample.state().rows;
  VectorXd weights(used.count);
  for (Index k = 0; k < used.count; ++k) weights[k] = std::pow(used.root_weight(k), 2);
  for (Index k = 0; k < used.count; k += stride) {
    const auto moved = [&](double change) {
      Vector changed = sample.row_weights();
      changed[used.position(k)] += change;
      return estimates(sample.reweighted(changed), data);
    };
    const VectorXd difference = (moved(step) - moved(-step)) / (2 * step);
    CAPTURE(k);
    CHECK((difference - all.row(k).transpose()).norm() < 2e-5 * difference.norm());
  }
  const Index n_pairs = all.cols() - data.cols();
  const VectorXd squares = all.leftCols(n_pairs).cwiseAbs2().transpose().lazyProduct(weights);
  CHECK(lower_triangle(influences_of(sample, InfluenceForm::exact)->sums_of_squares({}))
            .isApprox(squares, 1e-10));
}

double variance_of(const Sample& sample) {
  return influences_of(sample, InfluenceForm::mplus)->sums_of_squares({})(1, 0);
}

void check_kind(const Matrix& data, Correlation method, Missing missing) {
  const Sample sample(data, {.method = method, .missing = missing});
  check_derivatives(sample, data);
  check_derivatives(sample.reweighted(uneven_weights(data.rows())), data);
}

}  // namespace

TEST_CASE("influences on polychoric correlations are derivatives") {
  for (const double loading : {0.2, 0.7, 0.92}) {
    CAPTURE(loading);
    check_kind(answers(300, {2, 5, 3, 14, 2}, 0, loading), Correlation::polychoric, Missing::raise);
    check_kind(answers(300, {2, 5, 3, 14, 2}, 0.1, loading), Correlation::polychoric, Missing::pairwise);
  }
  check_kind(answers(300, {4, 5, 3}, 0.1), Correlation::polychoric, Missing::listwise);
}

TEST_CASE("a row in a cell whose probability underflows has its derivative") {
  for (const double agreeing : {1e2, 1e5}) {
    MatrixXd counts = agreeing * MatrixXd::Identity(5, 5);
    counts(0, 4) = counts(2, 1) = 1;
    const Cells cells(counts);
    check_derivatives(cells.sample(), cells.rows, 5);
    check_derivatives(cells.sample(), cells.rows, 2);
  }
}

TEST_CASE("influences on Spearman's correlations are derivatives") {
  check_kind(answers(150, {0, 5, 0, 2, 40}, 0), Correlation::spearman, Missing::raise);
  check_kind(answers(150, {0, 5, 0, 2, 40}, 0.15), Correlation::spearman, Missing::pairwise);
}

TEST_CASE("influences on mixed correlations are derivatives") {
  for (const double loading : {0.6, 0.92}) {
    check_kind(answers(200, {0, 5, 0, 2, 20, 25}, 0, loading), Correlation::mixed, Missing::raise);
    check_kind(answers(200, {0, 5, 0, 2, 20, 25}, 0.1, loading), Correlation::mixed, Missing::pairwise);
  }
}

TEST_CASE("influences on Pearson's correlations of rows with gaps are derivatives") {
  for (const Missing missing : {Missing::pairwise, Missing::mean, Missing::fiml}) {
    CAPTURE(name_of(missing));
    check_kind(answers(200, {0, 0, 5, 0, 0, 0, 0, 0, 0, 0, 0}, 0.2), Correlation::pearson, missing);
    // Patterns with many rows.
    check_kind(answers(400, {0, 0, 0}, 0.25), Correlation::pearson, missing);
  }
}

TEST_CASE("a pair that varies little where it is seen together has its derivatives") {
  Matrix data = answers(100, {0, 0, 0}, 0.2);
  for (Index i = 0; i < data.rows(); ++i) data(i, 0) += std::isnan(data(i, 1)) ? 1000 : 0;
  check_kind(data, Correlation::pearson, Missing::pairwise);
}

TEST_CASE("both ways of solving FIML's information equations agree") {
  const Matrix data = answers(150, std::vector<int>(12, 0), 0.2);
  const Sample sample(data, {.missing = Missing::fiml});
  const FimlEstimate estimate(sample);
  const MatrixXd half = MatrixXd::Random(13, 13);
  MatrixXd factored = MatrixXd(half + half.transpose()).reshaped();
  MatrixXd iterated = factored;
  factored_information(estimate)->solve(factored);
  iterated_information(estimate)->solve(iterated);
  CHECK(iterated.isApprox(factored, 1e-8));
}

TEST_CASE("the two forms agree for binary items, and where the model holds") {
  const Matrix binary = answers(300, {2, 2, 2}, 0);
  const Sample sample(binary, {.method = Correlation::polychoric});
  CHECK(read_all(sample, InfluenceForm::mplus).isApprox(read_all(sample), 1e-9));

  Matrix data = answers(20000, {4, 0, 3}, 0.1);
  map(data).col(1) = (map(data).col(1).array() - 5).log();
  const Sample large(data, {.method = Correlation::mixed, .missing = Missing::pairwise});
  const MatrixXd exact = read_all(large).leftCols(3);
  const double distance = (read_all(large, InfluenceForm::mplus).leftCols(3) - exact).norm() / exact.norm();
  CHECK(distance < 0.04);
  CHECK(distance > 1e-4);
}

// The numbers are lavaan's: the correlation's element of lavInspect(fit, "gamma"), over n.
TEST_CASE("the Mplus form is lavaan's, and a corrected table has no other") {
  const Cells full((MatrixXd(3, 3) << 40, 15, 2, 12, 30, 11, 9, 8, 23).finished());
  const Cells rare((MatrixXd(2, 2) << 950, 20, 30, 0).finished());
  CHECK(variance_of(full.sample()) / 0.00368590569 == doctest::Approx(1).epsilon(1e-5));
  CHECK(variance_of(rare.sample()) / 0.0173443979 == doctest::Approx(1).epsilon(1e-5));
  CHECK(read_all(rare.sample()) == read_all(rare.sample(), InfluenceForm::mplus));
}

// lavaan's gamma is of the covariance and the variance, which the delta method turns into this. It takes the
// outer product for the mean and variance too, which is right here: the skewness is 0 and the kurtosis 3.
TEST_CASE("the Mplus form of a polyserial correlation is lavaan's") {
  Matrix data(60, 2);
  for (int i = 0; i < 60; ++i) {
    const int size = (i / 2) + 1;
    data(i, 1) = (i % 2 == 0 ? 1 : -1) * (size == 30 ? 54.49180782 : size);
    const double latent = data(i, 1) + ((i * i) % 17 * 2);
    data(i, 0) = (latent > 5 ? 1 : 0) + (latent > 25 ? 1 : 0);
  }
  const Sample sample(data, {.method = Correlation::mixed});
  CHECK(variance_of(sample) / 0.00238809315 == doctest::Approx(1).epsilon(1e-4));
}

TEST_CASE("influences are finite in tiny samples, whose tables are sparse or perfect") {
  int n_read = 0;
  for (Index n = 6; n < 40; ++n) {
    const Matrix data = answers(n, {2, 2, 3, 7, 0, 2}, 0.1, 0.999 - (0.01 * static_cast<double>(n % 7)));
    for (const Correlation method : {Correlation::spearman, Correlation::mixed}) {
      std::optional<Sample> sample;
      try {
        sample.emplace(data, SampleOptions{.method = method, .missing = Missing::pairwise});
      } catch (const InputError&) {
        continue;
      }
      ++n_read;
      CHECK(read_all(*sample).allFinite());
      CHECK(read_all(*sample, InfluenceForm::mplus).allFinite());
    }
  }
  CHECK(n_read > 50);
}

TEST_CASE("the correlation of items too rare to meet is not taken for a precise one") {
  const Cells cells((MatrixXd(2, 2) << 994, 3, 3, 0).finished());
  const Cells commoner((MatrixXd(2, 2) << 950, 20, 30, 0).finished());
  CHECK(variance_of(cells.sample()) > variance_of(commoner.sample()));
}

TEST_CASE("the influences give the bootstrap's standard errors") {
  constexpr Index n = 1000;
  constexpr int n_resamples = 800;
  const Matrix data = answers(n, {0, 5, 0, 2}, 0.1);
  for (const Correlation method : {Correlation::spearman, Correlation::mixed}) {
    const Sample sample(data, {.method = method, .missing = Missing::pairwise});
    std::mt19937_64 random(1);
    MatrixXd draws(6, n_resamples);
    for (auto draw : draws.colwise()) {
      Vector frequencies(n);
      for (Index i = 0; i < n; ++i) ++frequencies[random() % n];
      draw = lower_triangle(map(sample.reweighted(frequencies).corr()));
    }
    const ArrayXd variances = (draws.colwise() - draws.rowwise().mean()).cwiseAbs2().rowwise().mean();
    const ArrayXd squares = lower_triangle(influences_of(sample, InfluenceForm::exact)->sums_of_squares({}));
    // A deviation from so many resamples is itself known to 2.5%.
    CHECK(((squares / variances).sqrt() - 1).abs().maxCoeff() < 0.1);
  }
}

TEST_CASE("no row moves the correlation of a copied item") {
  const Cells copied(20 * MatrixXd::Identity(3, 3));
  CHECK(variance_of(copied.sample()) == 0);
}

TEST_CASE("influences describe the correlations before smoothing") {
  const Matrix data = answers(30, std::vector<int>(16, 3), 0.1);
  const auto made = [&](bool smooth) {
    return Sample(data, {.method = Correlation::polychoric, .missing = Missing::pairwise, .smooth = smooth});
  };
  REQUIRE(made(true).summary().smoothed);
  CHECK(read_all(made(true)).isApprox(read_all(made(false)), 1e-9));
}
