// Counts the calls of malloc, which both Eigen and operator new make. Only glibc lets a program do that
// portably, and the sanitizers have their own malloc.
#include <doctest/doctest.h>

#include <efakit/efakit.h>
#include <cstdlib>
#include <efakit/efakit.hpp>
#include <limits>
#include <vector>

#include "answers.hpp"

#ifndef __has_feature
#define __has_feature(name) 0  // NOLINT(bugprone-reserved-identifier)
#endif

#if defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) && \
    !__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer)

namespace {

using namespace efakit;

thread_local Index n_allocations = 0;

template <class Work>
Index allocations_of(const Work& work) {
  const Index before = n_allocations;
  work();
  return n_allocations - before;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)
extern "C" {
void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);

void* malloc(std::size_t size) noexcept {
  ++n_allocations;
  return __libc_malloc(size);
}

void* calloc(std::size_t count, std::size_t size) noexcept {
  ++n_allocations;
  return __libc_calloc(count, size);
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)

TEST_CASE("a scorer allocates nothing for complete rows of any type, order and number") {
  for (const Index p : {6, 21, 700}) {
    Matrix data = answers(90, p);
    const std::vector<float> floats(data.data(), data.data() + (90 * p));
    for (const Correlation correlation :
         {Correlation::pearson, p < 99 ? Correlation::polychoric : Correlation::spearman}) {
      const SampleOptions options{.method = correlation, .missing_codes = Vector{-99}};
      const Scorer scorer(fit(Sample(data, options), 2, {.method = Method::pc}));
      std::vector<double> out(180);
      for (const Index n : {1, 7, 90}) {
        for (const DataView rows : {DataView::row_major(data.data(), n, p), DataView(data).block(0, 0, n, p),
                                    DataView::row_major(floats.data(), n, p)}) {
          CHECK(allocations_of([&] { scorer.score_into(rows, std::span(out).first(2 * n)); }) == 0);
        }
      }
      Matrix with_gap = data;
      with_gap(0, 0) = std::numeric_limits<double>::quiet_NaN();
      CHECK(allocations_of([&] { scorer.score_into(with_gap, out); }) > 0);
    }
  }
}

TEST_CASE("nor does the C interface's") {
  const Matrix data = answers(90, 9);
  const std::string stored = save(fit(Sample(data), 2));
  efakit_fit* loaded = nullptr;
  efakit_scorer* scorer = nullptr;
  REQUIRE(efakit_fit_load(stored.data(), std::ssize(stored), nullptr, &loaded) == EFAKIT_OK);
  REQUIRE(efakit_scorer_new(loaded, nullptr, &scorer) == EFAKIT_OK);
  const efakit_data rows{data.data(), 90, 9, 1, 90, EFAKIT_DOUBLE};
  std::vector<double> out(180);
  int status = -1;
  CHECK(allocations_of([&] { status = efakit_score(scorer, &rows, out.data(), 180); }) == 0);
  CHECK(status == EFAKIT_OK);
  efakit_fit_free(loaded);
  efakit_scorer_free(scorer);
}

#endif
