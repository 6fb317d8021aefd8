#include <efakit/efakit.hpp>
#include <future>
#include <limits>
#include <string>
#include <vector>

#include "answers.hpp"
#include "c_handles.hpp"

namespace {

using namespace efakit;

Matrix numbers_in(const Owned<efakit_result>& result) {
  REQUIRE(result != nullptr);
  Matrix values(efakit_result_rows(result.get()), efakit_result_cols(result.get()));
  std::copy_n(efakit_result_numbers(result.get()), values.rows() * values.cols(), values.data());
  return values;
}

efakit_data data_of(const Matrix& values) {
  return {values.data(), values.rows(), values.cols(), 1, values.rows(), EFAKIT_DOUBLE};
}

/// The sample is freed first, and the caller may free the rows.
Owned<efakit_fit> fit_of(const efakit_data& rows, const Owned<efakit_options>& options) {
  const auto sample = made<efakit_sample>(efakit_sample_from_data, &rows, options.get());
  return made<efakit_fit>(efakit_fit_new, sample.get(), options.get());
}

}  // namespace

TEST_CASE("C gets what C++ gets, from rows that it no longer holds") {
  const Matrix data = answers(200, 8);
  Matrix weights(200, 1);
  for (Index i = 0; i < 200; ++i) weights(i, 0) = 1.5 + static_cast<double>(i % 3);
  const Sample sample(data, {.weights = Vector(weights.data(), weights.data() + 200)});
  const Fit expected =
      fit(sample, 2, {.method = Method::uls, .rotation = {.method = RotationMethod::promax, .power = 3}});

  const auto options = options_with(
      {{"method", "minres"}, {"rotation", "promax"}, {"n_starts", "auto"}, {"score_method", "bartlett"}},
      {{"n_factors", 2}, {"power", 3}, {"n_threads", 1}});
  const efakit_data column = data_of(weights);
  REQUIRE(efakit_set_numbers(options.get(), "weights", &column) == EFAKIT_OK);
  const auto own = fit_of(data_of(answers(200, 8)), options);
  const auto stored = made<efakit_result>(efakit_fit_save, own.get(), nullptr);
  CHECK(text_in(stored) == save(expected));
  const auto loaded =
      made<efakit_fit>(efakit_fit_load, text_in(stored).c_str(), std::ssize(text_in(stored)), nullptr);

  for (const auto* each : {&own, &loaded}) {
    CHECK(are_identical(numbers_in(result_of(*each, "loadings")), expected.loadings()));
    CHECK(are_identical(numbers_in(result_of(*each, "standard_errors")), standard_errors(expected).loadings));
    CHECK(numbers_in(result_of(*each, "chi2"))(0, 0) == statistics(expected).chi2);
    CHECK(std::isnan(numbers_in(result_of(*each, "classical_chi2"))(0, 0)));
    CHECK(text_in(result_of(*each, "method")) == "uls");
    const auto scorer = made<efakit_scorer>(efakit_scorer_new, each->get(), options.get());
    const efakit_data rows = data_of(data);
    Matrix found(2, 200);
    REQUIRE(efakit_score(scorer.get(), &rows, found.data(), 400) == EFAKIT_OK);
    CHECK(found(1, 7) == doctest::Approx(scores(expected, data, ScoreMethod::bartlett)(7, 1)).epsilon(1e-12));
  }
  CHECK(result_of(own, "") == nullptr);
  const std::vector<std::string> names = names_in_message();
  CHECK(names.back() == "kmo");
  for (const std::string& name : names) CHECK_MESSAGE(result_of(own, name.c_str()) != nullptr, name);
}

TEST_CASE("C's rows may be floats, in either order, copied or viewed") {
  const Matrix data = answers(100, 6);
  std::vector<float> backwards;
  for (Index i = 99; i >= 0; --i) {
    for (Index j = 0; j < 6; ++j) backwards.push_back(static_cast<float>(data(i, j)));
  }
  const double expected = fit(Sample(data), 2).loadings()(3, 1);
  for (const double copy : {0, 1}) {
    const auto options = options_with({}, {{"n_factors", 2}, {"copy", copy}});
    const auto own = fit_of({&backwards[594], 100, 6, -6, 1, EFAKIT_FLOAT}, options);
    CHECK(numbers_in(result_of(own, "loadings"))(3, 1) == doctest::Approx(expected).epsilon(1e-7));
  }
}

TEST_CASE("C's findings call the variables by name, and labels are stored") {
  Matrix data = answers(100, 4);
  for (Index i = 0; i < 100; ++i) data(i, 2) = static_cast<double>(i);
  const auto options = options_with({}, {{"n_factors", 1}});
  const std::vector<const char*> names{"a", "b", "id", "d"};
  REQUIRE(efakit_set_texts(options.get(), "names", names.data(), 4) == EFAKIT_OK);
  REQUIRE(efakit_set_texts(options.get(), "factor_names", names.data(), 1) == EFAKIT_OK);
  REQUIRE(efakit_set_categories(options.get(), 1, names.data(), 3) == EFAKIT_OK);
  const auto own = fit_of(data_of(data), options);
  const auto findings = result_of(own, "findings");
  CHECK(text_in(findings, 0, 0) == "row_counter");
  CHECK(text_in(findings, 0, 2).starts_with("The values of 'id' count"));
  CHECK(numbers_in(result_of(own, "finding_variables"))(0, 0) == 2);
  const Labels labels = load(text_in(made<efakit_result>(efakit_fit_save, own.get(), nullptr))).labels;
  CHECK(labels.variables.at(2) == "id");
  CHECK(labels.factors.at(0) == "a");
  CHECK(labels.categories.at(1).size() == 3);
}

TEST_CASE("C's mistakes have codes and messages") {
  const Matrix data = answers(50, 6);
  const efakit_data rows = data_of(data);
  const auto options = options_with({}, {{"n_factors", 5}});
  CHECK(efakit_set_number(options.get(), "n_factor", 2) == EFAKIT_ERROR_OPTION);
  CHECK(std::string(efakit_error_message()).starts_with("Unknown option 'n_factor'"));
  for (const std::string& name : names_in_message())
    CHECK(efakit_set_text(options.get(), name.c_str(), "nonsense") == EFAKIT_ERROR_OPTION);
  for (const double number : {-1.0, 2.5, 1e300, std::numeric_limits<double>::quiet_NaN()})
    CHECK(efakit_set_number(options.get(), "max_iter", number) == EFAKIT_ERROR_OPTION);
  CHECK(efakit_set_number(options.get(), "standardize", 2) == EFAKIT_ERROR_OPTION);
  CHECK(efakit_set_numbers(options.get(), "weights", &rows) == EFAKIT_ERROR_OPTION);
  CHECK(efakit_set_number(nullptr, "tol", 1) == EFAKIT_ERROR_ARGUMENT);
  CHECK(efakit_set_text(options.get(), nullptr, "ml") == EFAKIT_ERROR_ARGUMENT);
  CHECK(efakit_set_texts(options.get(), "names", nullptr, 2) == EFAKIT_ERROR_ARGUMENT);

  efakit_sample* none = nullptr;
  const std::int64_t huge = std::numeric_limits<std::int64_t>::max();
  for (const efakit_data& bad : std::vector<efakit_data>{{nullptr, 50, 6, 6, 1, EFAKIT_DOUBLE},
                                                         {data.data(), -1, 6, 6, 1, EFAKIT_DOUBLE},
                                                         {data.data(), huge, huge, 0, 0, EFAKIT_DOUBLE},
                                                         {data.data(), 50, 6, -huge - 1, 1, EFAKIT_DOUBLE},
                                                         {data.data(), 50, 6, 6, 1, 7}}) {
    CHECK(efakit_sample_from_data(&bad, nullptr, &none) == EFAKIT_ERROR_ARGUMENT);
  }
  CHECK(efakit_sample_from_data(&rows, nullptr, nullptr) == EFAKIT_ERROR_ARGUMENT);

  const auto sample = made<efakit_sample>(efakit_sample_from_data, &rows, nullptr);
  efakit_fit* no_fit = nullptr;
  CHECK(efakit_fit_new(sample.get(), options.get(), &no_fit) == EFAKIT_ERROR_TOO_MANY_FACTORS);
  CHECK(efakit_fit_new(nullptr, nullptr, &no_fit) == EFAKIT_ERROR_ARGUMENT);
  CHECK(efakit_fit_load("{}", -1, nullptr, &no_fit) == EFAKIT_ERROR_ARGUMENT);
  CHECK(efakit_fit_load(nullptr, 0, nullptr, &no_fit) == EFAKIT_ERROR_DAMAGED);

  const auto own = fit_of(rows, options_with({}, {{"n_factors", 2}}));
  const auto scorer = made<efakit_scorer>(efakit_scorer_new, own.get(), nullptr);
  std::vector<double> out(100);
  CHECK(efakit_score(scorer.get(), &rows, out.data(), 99) == EFAKIT_ERROR_MISMATCH);
  CHECK(efakit_score(scorer.get(), &rows, nullptr, 100) == EFAKIT_ERROR_ARGUMENT);
  CHECK(efakit_result_text(result_of(own, "method").get(), 1, 0, nullptr) == nullptr);
  CHECK(efakit_result_numbers(result_of(own, "method").get()) == nullptr);
}

TEST_CASE("threads share C's handles, and each has its own message") {
  const Matrix data = answers(200, 8);
  const auto own = fit_of(data_of(data), options_with({}, {{"n_factors", 2}}));
  const auto work = [&](const char* unknown) {
    static_cast<void>(result_of(own, unknown));
    const double error = numbers_in(result_of(own, "standard_errors"))(0, 0);
    const std::string stored = text_in(made<efakit_result>(efakit_fit_save, own.get(), nullptr));
    CHECK(std::string(efakit_error_message()).find(unknown) != std::string::npos);
    return std::pair(error, stored);
  };
  auto other = std::async(std::launch::async, work, "theirs");
  const auto mine = work("mine");
  CHECK(mine == other.get());
}
