#include "efakit/sparse.hpp"

#include <doctest/doctest.h>

#include <cstdint>
#include <span>
#include <vector>

#include "efakit/errors.hpp"

using namespace efakit;

TEST_CASE("a sparse view gives the sample and the scores of its dense copy") {
  const std::vector<double> dense{1, 0, 2, 0, 3, 0, 4, 0, 0, 0, 5, 6};
  const std::vector<std::int32_t> starts{0, 2, 3, 4, 6};
  std::vector<std::int64_t> indices{2, 0, 1, 0, 1, 2};
  const std::vector<float> values{2, 1, 3, 4, 5, 6};
  const SparseView view{.layout = Compressed::rows,
                        .rows = 4,
                        .cols = 3,
                        .starts = std::span(starts),
                        .indices = std::span<const std::int64_t>(indices),
                        .values = std::span(values)};
  const DataView rows = DataView::row_major(dense.data(), 4, 3);
  const Pca got = pca(Sample(view), 2);
  const Matrix expected = scores(pca(Sample(rows), 2), rows);
  const Matrix found = scores(got, Scorer(got), view);
  for (Index i = 0; i < 4; ++i) {
    for (Index k = 0; k < 2; ++k) CHECK(found(i, k) == doctest::Approx(expected(i, k)));
  }
  indices[0] = 3;
  CHECK_THROWS_AS(Sample{view}, InputError);
}
