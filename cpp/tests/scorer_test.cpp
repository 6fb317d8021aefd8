#include <doctest/doctest.h>

#include <cmath>
#include <efakit/efakit.hpp>
#include <future>
#include <limits>
#include <random>
#include <vector>

namespace {

using namespace efakit;

// Answers from 0 to 3, on two factors.
Matrix answers(Index n, Index p) {
  std::mt19937 engine(0);
  std::normal_distribution<double> normal;
  Matrix data(n, p);
  for (Index i = 0; i < n; ++i) {
    const std::vector<double> factors{normal(engine), normal(engine)};
    for (Index j = 0; j < p; ++j)
      data(i, j) = std::fmin(std::fmax(std::round(1 + factors[j % 2] + normal(engine)), 0), 3);
  }
  return data;
}

void check_rows_agree(const Scorer& scorer, const Matrix& rows) {
  const Index m = scorer.n_scores();
  const auto score = [&] {
    std::vector<double> out(rows.rows() * m);
    scorer.score_into(rows, out);
    return out;
  };
  auto other = std::async(std::launch::async, score);
  const std::vector<double> found = score();
  CHECK(found == other.get());
  const Matrix expected = scorer.scores(rows);
  for (Index i = 0; i < rows.rows(); ++i) {
    for (Index k = 0; k < m; ++k) CHECK(found[(i * m) + k] == doctest::Approx(expected(i, k)).epsilon(1e-12));
  }
}

}  // namespace

TEST_CASE("threads share a scorer, and get in their own buffers what a block of rows gets") {
  const Matrix data = answers(300, 9);
  Matrix rows = answers(6, 9);
  rows(2, 3) = std::numeric_limits<double>::quiet_NaN();
  for (const Correlation correlation :
       {Correlation::pearson, Correlation::spearman, Correlation::polychoric}) {
    const Sample sample(data, {.method = correlation, .weights = {}});
    for (const ScoreMethod method : {ScoreMethod::regression, ScoreMethod::bartlett})
      check_rows_agree(Scorer(fit(sample, 2), method), rows);
    check_rows_agree(Scorer(pca(sample, 3)), rows);
  }
  const Matrix wide = answers(40, 700);
  check_rows_agree(Scorer(fit(Sample(wide), 2)), answers(3, 700));
}

TEST_CASE("a scorer refuses a buffer or a row of the wrong size, and a sample without means") {
  const Matrix data = answers(100, 6);
  const Sample sample(data);
  std::vector<double> out(2);
  const DataView row = DataView(data).block(0, 0, 1, 6);
  CHECK_THROWS_AS(Scorer(fit(sample, 1)).score_into(row, out), InputError);
  CHECK_THROWS_AS(Scorer(fit(sample, 2)).score_into(row.block(0, 0, 1, 5), out), InputError);
  CHECK_THROWS_AS(Scorer(fit(Sample::from_matrix(sample.corr(), 100), 2)).score_into(row, out), InputError);
}

TEST_CASE("the sample's missing codes hold for new rows") {
  const Matrix data = answers(100, 6);
  SampleOptions options{.missing = Missing::listwise, .weights = {}};
  options.missing_codes = Vector{-99};
  const Fit model = fit(Sample(data, options), 2);
  Matrix coded = answers(2, 6);
  Matrix blank = coded;
  coded(0, 3) = -99;
  blank(0, 3) = std::numeric_limits<double>::quiet_NaN();
  CHECK(scores(model, coded)(0, 1) == scores(model, blank)(0, 1));
  CHECK(log_likelihoods(model, coded) == log_likelihoods(model, blank));
  CHECK(std::isnan(composite(model, coded).rank[0]));
  check_rows_agree(Scorer(model), coded);
}

TEST_CASE("a row that was deleted listwise has no rank") {
  Matrix data = answers(30, 6);
  data(4, 1) = std::numeric_limits<double>::quiet_NaN();
  const Sample sample(data, {.missing = Missing::listwise, .weights = {}});
  const Composite found = composite(pca(sample, 2), data);
  for (Index i = 0; i < 30; ++i) CHECK((i == 4 ? std::isnan(found.rank[i]) : found.rank[i] <= 29));
}
