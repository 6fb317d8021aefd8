#include <doctest/doctest.h>

#include <algorithm>
#include <cstdlib>
#include <efakit/efakit.hpp>
#include <string>
#include <vector>

namespace {

efakit::Vector eigenvalues_of_a_pair() {
  const double corr[] = {1, 0.25, 0.25, 1};
  return efakit::eigenvalues(efakit::Sample::from_matrix(efakit::DataView::row_major(corr, 2, 2)));
}

const efakit::Vector found_before_main = eigenvalues_of_a_pair();

}  // namespace

TEST_CASE("the level in use is the one asked for, or else the fastest") {
  const auto names = efakit::usable_instruction_sets();
  const std::vector<std::string> usable(names.begin(), names.end());
  REQUIRE(!usable.empty());
  const char* const wanted = std::getenv("EFAKIT_ISA");
  const bool is_granted = wanted != nullptr && std::ranges::count(usable, wanted) == 1;
  CHECK(efakit::instruction_set() == (is_granted ? wanted : usable.back()));
}

TEST_CASE("a program's globals can use the library, at the level that it keeps") {
  CHECK(found_before_main[0] == doctest::Approx(1.25));
  CHECK(found_before_main == eigenvalues_of_a_pair());
}
