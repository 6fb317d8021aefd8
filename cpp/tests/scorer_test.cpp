#include <doctest/doctest.h>

#include <cmath>
#include <efakit/efakit.hpp>
#include <future>
#include <limits>
#include <vector>

#include "answers.hpp"

namespace {

using namespace efakit;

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

TEST_CASE("scores are the standardised rows times the weights, for every shape of tile") {
  for (const Index p : {3, 8, 13, 131}) {
    Matrix data = answers(61, p);
    std::vector<double> by_rows;
    for (Index i = 0; i < 61 * p; ++i) by_rows.push_back(data(i / p, i % p) += 1e6);
    const std::vector<float> floats(by_rows.begin(), by_rows.end());
    const Sample sample(data);
    for (Index m = 1; m <= std::min<Index>(p, 14); ++m) {
      const Scorer scorer(pca(sample, m));
      const Matrix weights = scorer.weights();
      for (const Index n : {1, 7, 61}) {
        for (const DataView rows :
             {DataView::row_major(by_rows.data(), n, p), DataView(data).block(0, 0, n, p),
              DataView::row_major(floats.data(), n, p)}) {
          std::vector<double> out(n * m, 99);
          scorer.score_into(rows, out);
          for (Index i = 0; i < n * m; ++i) {
            for (Index j = 0; j < p; ++j)
              out[i] -= (data(i / m, j) - sample.mean()[j]) / sample.std_dev()[j] * weights(j, i % m);
          }
          CHECK(std::ranges::all_of(out, [](double error) { return std::abs(error) < 1e-12; }));
        }
      }
    }
  }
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
