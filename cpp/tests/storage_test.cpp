#include <doctest/doctest.h>

#include <bit>
#include <cstdint>
#include <efakit/efakit.hpp>
#include <fstream>
#include <iterator>
#include <limits>
#include <string>

#include "answers.hpp"

namespace {

using namespace efakit;

Kind refusal_of(std::string_view stored, Encoding encoding = Encoding::json) {
  try {
    static_cast<void>(load(stored, encoding));
  } catch (const InputError& error) {
    return error.kind();
  }
  return Kind::note;
}

}  // namespace

TEST_CASE("a loaded fit has the labels, results and scores of the saved one") {
  const Matrix data = answers(200, 6);
  const Labels labels{.variables = {"a", "b", "c", "d", "\"e\"", "己"},
                      .factors = {"even", "odd"},
                      .categories = {{"no", "yes"}, {}, {}, {}, {}, {}}};
  for (const Correlation correlation :
       {Correlation::pearson, Correlation::spearman, Correlation::polychoric}) {
    const Sample sample(data, {.method = correlation, .missing_codes = Vector{-9}});
    const Fit own = fit(sample, 2, {.rotation = {.method = RotationMethod::geomin}});
    for (const Encoding encoding : {Encoding::json, Encoding::msgpack}) {
      const auto [loaded, found] = load(save(own, labels, encoding), encoding);
      CHECK(found.variables == labels.variables);
      CHECK(found.factors == labels.factors);
      CHECK(found.categories == labels.categories);
      CHECK(save(loaded, found) == save(own, labels));
      CHECK(statistics(loaded).inference == Inference::robust);
      CHECK(statistics(loaded).chi2.value() == statistics(own).chi2.value());
      CHECK(are_identical(standard_errors(loaded).loadings, standard_errors(own).loadings));
      Matrix rows = answers(5, 6);
      rows(1, 2) = -9;
      CHECK(are_identical(scores(loaded, rows, ScoreMethod::ten_berge),
                          scores(own, rows, ScoreMethod::ten_berge)));
    }
  }
}

TEST_CASE("a detached fit no longer reads its rows") {
  Matrix data = answers(200, 6);
  const Fit own = fit(Sample(data), 2);
  const Fit detached = detach(own);
  const Matrix errors = standard_errors(own).loadings;
  data(0, 0) = 50;
  CHECK_THROWS_AS(static_cast<void>(standard_errors(own)), InputError);
  CHECK(are_identical(standard_errors(detached).loadings, errors));
  CHECK(standard_errors(align(flip(detached, 0), detached)).loadings(2, 0) == errors(2, 0));
}

TEST_CASE("every double comes back as it was") {
  using Limits = std::numeric_limits<double>;
  FitOptions options{.start = {0.0, -0.0, 0.1, 1e23, Limits::denorm_min(), Limits::min(), Limits::max(),
                               Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN()},
                     .seed = std::numeric_limits<std::uint64_t>::max()};
  Random random(1, 0);
  while (options.start.size() < 20'000) {
    const double value = std::ldexp(random.uniform() - 0.5, static_cast<int>(2090 * random.uniform()) - 1070);
    options.start.push_back(value);
  }
  for (const Encoding encoding : {Encoding::json, Encoding::msgpack}) {
    const FitOptions loaded = load_options(save(options, encoding), encoding);
    const auto bits = [](double value) { return std::bit_cast<std::uint64_t>(value); };
    CHECK(std::ranges::equal(loaded.start, options.start, {}, bits, bits));
    CHECK(loaded.seed == options.seed);
  }
}

TEST_CASE("what Python stored in format 1 opens") {
  std::ifstream file(EFAKIT_FIXTURES "/fit_version_1.json");
  const auto [loaded, labels] = load(std::string(std::istreambuf_iterator<char>(file), {}));
  CHECK(labels.variables.at(1) == "cubes");
  CHECK(loaded.options.min_uniqueness == 0.005);
  CHECK(statistics(loaded).inference == Inference::normal);
  // As R's factanal prints it for Holzinger and Swineford's nine tests.
  CHECK(statistics(loaded).chi2.value() == doctest::Approx(22.38).epsilon(3e-4));
}

TEST_CASE("labels that do not suit the fit are not saved") {
  const Matrix data = answers(50, 3);
  const Fit own = fit(Sample(data), 1);
  CHECK_THROWS_AS(static_cast<void>(save(own, {.variables = {"a", "b"}})), InputError);
  CHECK_THROWS_AS(static_cast<void>(save(own, {.variables = {"a", "b", "a"}})), InputError);
  for (const Encoding encoding : {Encoding::json, Encoding::msgpack})
    CHECK_THROWS_AS(static_cast<void>(save(own, {.factors = {"\xff"}}, encoding)), InputError);
}

TEST_CASE("depth, declared sizes and bytes that are not text are refused") {
  CHECK(refusal_of("") == Kind::damaged);
  CHECK(refusal_of(std::string(1'000'000, '[')) == Kind::damaged);
  CHECK(refusal_of(std::string(1'000'000, '\x91'), Encoding::msgpack) == Kind::damaged);
  // A list, a dictionary, a text and bytes, each of four billion.
  for (const char* start : {"\xdd", "\xdf", "\xdb", "\xc6"})
    CHECK(refusal_of(start + std::string(4, '\xff'), Encoding::msgpack) == Kind::damaged);
  const Matrix data = answers(50, 3);
  for (const Encoding encoding : {Encoding::json, Encoding::msgpack}) {
    std::string stored = save(fit(Sample(data), 1), {.factors = {"mood"}}, encoding);
    CHECK(refusal_of(stored, encoding) == Kind::note);
    stored[stored.find("mood")] = '\xc3';
    CHECK(refusal_of(stored, encoding) == Kind::damaged);
  }
}
