// A bifactor criterion is an ordinary one that leaves out the first, general, factor (Jennrich and Bentler
// 2011 and 2012).
#include <memory>
#include <utility>

#include "rotation/criterion.hpp"

namespace efakit::rotation {
namespace {

struct GroupFactors {
  std::unique_ptr<Criterion> criterion;

  template <class Real>
  Real operator()(const Block<Real> loadings, const Derivatives<Real> out) const {
    out.gradient.col(0).fill(0);
    out.curvature.col(0).fill(0);
    if (loadings.cols == 1) return 0;
    const auto groups = [](Block<Real> all) { return Block<Real>{&all(0, 1), all.rows, all.cols - 1}; };
    return criterion->evaluate(groups(loadings), {groups(out.gradient), groups(out.curvature)});
  }
};

}  // namespace

std::unique_ptr<Criterion> of_group_factors(std::unique_ptr<Criterion> criterion) {
  return criterion_of(GroupFactors{std::move(criterion)});
}

}  // namespace efakit::rotation
