// Damages stored fits at random, and gives them to the C interface for the sanitizers to watch. Whatever
// still loads is read, rotated, scored and saved. EFAKIT_MUTATIONS sets the number of tries for each fit.
#include <array>
#include <cstdlib>
#include <efakit/efakit.hpp>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "answers.hpp"
#include "c_handles.hpp"

namespace {

using namespace efakit;

constexpr std::array replacements{"null",
                                  "true",
                                  "false",
                                  "0",
                                  "-0.0",
                                  "1",
                                  "2",
                                  "3",
                                  "-1",
                                  "0.5",
                                  "1e-320",
                                  "1e-160",
                                  "1e160",
                                  "1.7e308",
                                  "-1.7e308",
                                  "37.9",
                                  "601",
                                  "2147483647",
                                  "2147483648",
                                  "18446744073709551615",
                                  "\"Infinity\"",
                                  "\"-Infinity\"",
                                  "\"\"",
                                  "\"auto\"",
                                  "\"pc\"",
                                  "\"gls\"",
                                  "\"dwls\"",
                                  "\"image\"",
                                  "\"target\"",
                                  "\"bifactor\"",
                                  "\"spss\"",
                                  "\"mplus\"",
                                  "\"polychoric\"",
                                  "\"spearman\"",
                                  "\"fiml\"",
                                  "\"robust\"",
                                  "\"normal\"",
                                  "\"{pairs}{:}}{\"",
                                  "\"\\ud800\"",
                                  "[]",
                                  "{}",
                                  "[[]]",
                                  "[0,0]",
                                  "[[1]]",
                                  "[[1],[1,2]]"};

std::size_t below(std::size_t limit, Random& random) {
  return static_cast<std::size_t>(random.uniform() * static_cast<double>(limit));
}

/// Where the JSON value that begins at `start` ends.
std::size_t end_of(std::string_view text, std::size_t start) {
  bool in_text = false;
  int depth = 0;
  std::size_t at = start;
  for (; at < text.size(); ++at) {
    const char mark = text[at];
    if (mark == '"') in_text = !in_text;
    if (mark == '\\') ++at;
    if (in_text) continue;
    if (mark == '[' || mark == '{') ++depth;
    if ((mark == ']' || mark == '}') && depth-- == 0) break;
    if (mark == ',' && depth == 0) break;
  }
  return std::min(at, text.size());
}

/// The start of a member's value, or of an item within it. Each key is as likely, however long its value.
std::size_t some_value(std::string_view text, Random& random) {
  std::vector<std::size_t> starts{0};
  for (std::size_t at = text.find("\":"); at != std::string_view::npos; at = text.find("\":", at + 1))
    starts.push_back(at + 2);
  std::size_t start = starts[below(starts.size(), random)];
  while (text.substr(start).starts_with('[') && below(4, random) > 0) {
    starts = {start + 1};
    for (std::size_t end = end_of(text, start + 1); text.substr(end).starts_with(',');
         end = end_of(text, end + 1))
      starts.push_back(end + 1);
    start = starts[below(starts.size(), random)];
  }
  return start;
}

/// Replaces a value with an odd one or with another fit's, repeats it, or removes it.
void damage_value(std::string& text, std::string_view other, Random& random) {
  const std::size_t start = some_value(text, random);
  const std::size_t length = end_of(text, start) - start;
  const bool is_member = start > 3 && text[start - 1] == ':';
  const std::size_t key = is_member ? text.rfind('"', start - 3) : start;
  const std::size_t kind = below(8, random);
  if (kind == 0) {
    text.erase(key, start + length + 1 - key);
  } else if (kind == 1) {
    text.insert(start, text.substr(start, length) + ",");
  } else if (const std::size_t same = other.find(text.substr(key, start - key));
             kind < 4 && same != std::string::npos) {
    const std::size_t from = is_member ? same + start - key : some_value(other, random);
    text.replace(start, length, other.substr(from, end_of(other, from) - from));
  } else {
    text.replace(start, length, replacements[below(replacements.size(), random)]);
  }
}

void damage_bytes(std::string& bytes, Random& random) {
  const std::size_t at = below(bytes.size(), random);
  const auto byte = static_cast<char>(below(256, random));
  const std::size_t kind = below(6, random);
  if (kind == 0) {
    bytes.erase(at, below(2, random) == 0 ? 1 : below(bytes.size(), random));
  } else if (kind == 1) {
    bytes.insert(at, 1 + below(40, random), byte);
  } else {
    bytes[at] = byte;
  }
}

std::vector<Fit> sound_fits() {
  const auto of = [](const Matrix& data, SampleOptions sample, const FitOptions& options) {
    return detach(fit(Sample(data, std::move(sample)), 2, options));
  };
  Matrix gaps = answers(80, 6);
  gaps(3, 1) = std::numeric_limits<double>::quiet_NaN();
  for (Index i = 0; i < gaps.rows(); ++i) gaps(i, 5) = static_cast<double>(i);
  const Matrix data = answers(120, 6);
  return {of(data, {}, {.rotation = {.method = RotationMethod::oblimin}}),
          of(data, {}, {.standardize = false, .inference = Inference::normal}),
          of(data, {.method = Correlation::polychoric}, {.rotation = {.method = RotationMethod::geomin}}),
          of(data, {.method = Correlation::spearman, .missing_codes = Vector{9}},
             {.method = Method::pc, .rotation = {.method = RotationMethod::target, .target = answers(6, 2)}}),
          of(gaps, {.missing = Missing::pairwise}, {.method = Method::paf}),
          of(answers(12, 14), {}, {}),
          of(answers(30, 601), {.method = Correlation::spearman}, {.method = Method::uls})};
}

void use(const Owned<efakit_fit>& loaded, const std::vector<std::string>& results, Random& random) {
  const auto count = [&](const char* name) {
    return static_cast<Index>(*efakit_result_numbers(result_of(loaded, name).get()));
  };
  const Index p = count("n_variables");
  for (const std::string& name : results) {
    if (p < 99 || below(8, random) == 0) static_cast<void>(result_of(loaded, name.c_str()));
  }
  Matrix data = answers(9, p);
  data(8, 0) = std::numeric_limits<double>::quiet_NaN();
  const efakit_data rows{data.data(), 9, p, 1, 9, EFAKIT_DOUBLE};
  std::vector<double> out(9 * count("n_factors"));
  for (const char* method : Choices<ScoreMethod>::names) {
    const auto options = options_with({{"score_method", method}});
    const auto scorer = made<efakit_scorer>(efakit_scorer_new, loaded.get(), options.get());
    CHECK(efakit_score(scorer.get(), &rows, out.data(), std::ssize(out)) != EFAKIT_ERROR_INTERNAL);
  }
  static_cast<void>(made<efakit_result>(efakit_fit_log_likelihood, loaded.get(), &rows, nullptr));
  static_cast<void>(
      made<efakit_fit>(efakit_fit_rotate, loaded.get(), options_with({{"rotation", "promax"}}).get()));
  const std::string again = text_in(made<efakit_result>(efakit_fit_save, loaded.get(), nullptr));
  CHECK(made<efakit_fit>(efakit_fit_load, again.data(), std::ssize(again), nullptr) != nullptr);
}

}  // namespace

TEST_CASE("a damaged fit is refused, or can be used") {
  const char* asked = std::getenv("EFAKIT_MUTATIONS");
  const Index n_tries = asked != nullptr ? std::stol(asked) : 400;
  const std::vector<Fit> fits = sound_fits();
  std::vector<std::array<std::string, 2>> intact;
  for (const Fit& each : fits) {
    Labels labels{.factors = {"one", "二"}, .missing_codes = {{9.0, "n/a"}}};
    for (Index j = 0; j < each.sample.n_variables(); ++j) labels.variables.push_back(std::to_string(j));
    intact.push_back({save(each, labels), save(each, labels, Encoding::msgpack)});
  }
  const std::array encodings{options_with({}), options_with({{"encoding", "msgpack"}})};
  CHECK(result_of(made<efakit_fit>(efakit_fit_load, intact[0][0].data(), std::ssize(intact[0][0]), nullptr),
                  "") == nullptr);
  const std::vector<std::string> results = names_in_message();

  for (std::size_t which = 0; which < fits.size(); ++which) {
    const Index tries = fits[which].sample.n_variables() < 99 ? n_tries : n_tries / 8;
    Index n_loaded = 0;
    for (Index attempt = 0; attempt < tries; ++attempt) {
      CAPTURE(which);
      CAPTURE(attempt);
      Random random(which, attempt);
      const std::size_t encoding = attempt % 8 == 0 ? 1 : 0;
      std::string stored = intact[which][encoding];
      for (std::size_t left = 1 + (below(5, random) / 2); left > 0 && !stored.empty(); --left) {
        attempt % 8 < 2 ? damage_bytes(stored, random)
                        : damage_value(stored, intact[below(6, random)][0], random);
      }
      efakit_fit* loaded = nullptr;
      const int status =
          efakit_fit_load(stored.data(), std::ssize(stored), encodings[encoding].get(), &loaded);
      REQUIRE(status == (loaded != nullptr ? EFAKIT_OK : EFAKIT_ERROR_DAMAGED));
      if (loaded == nullptr) continue;
      ++n_loaded;
      use(Owned<efakit_fit>(loaded), results, random);
    }
    // Both outcomes are exercised.
    CHECK(n_loaded > tries / 20);
    CHECK(n_loaded < tries / 2);
  }
}
