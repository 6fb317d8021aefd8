// A bifactor criterion is an ordinary one that leaves out the first, general, factor (Jennrich and Bentler
// 2011 and 2012).
#include <memory>
#include <utility>

#include "rotation/criterion.hpp"

namespace efakit::rotation {
namespace {

struct GroupFactors {
  std::unique_ptr<Criterion> criterion;

  template <class T>
  Lanes<T> operator()(Strip<T> strip) const {
    strip.gradient.col(0).fill(0);
    strip.curvature.col(0).fill(0);
    // Without group factors, every row is one of zeros.
    if (strip.loadings.cols == 1)
      return criterion->needs().value_of_zeros * static_cast<double>(strip.loadings.rows);
    for (Block<Lanes<T>>* each : {&strip.loadings, &strip.gradient, &strip.curvature})
      *each = {each->col(1).data, each->rows, each->cols - 1};
    return criterion->evaluate(strip);
  }
};

}  // namespace

std::unique_ptr<Criterion> of_group_factors(std::unique_ptr<Criterion> criterion) {
  Needs needs = criterion->needs();
  return criterion_of(GroupFactors{std::move(criterion)}, std::move(needs));
}

}  // namespace efakit::rotation
