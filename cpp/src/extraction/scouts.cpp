#include "extraction/scouts.hpp"

#include <algorithm>
#include <cstddef>

#include "extraction/descent/likelihood.hpp"
#include "extraction/descent/queue.hpp"
#include "extraction/descent/squares.hpp"

namespace efakit {

template class Descent<Lanes<double>>;

namespace {

// The likelihood's gradient has errors of epsilon / psi^2. So single precision serves down to about
// factanal's bound, and double precision, without the careful steps of one problem, down to the second.
constexpr double least_single_bound = 0.004;
constexpr double least_double_bound = 1e-6;
// Least squares loses as many digits as the square of its largest weight has.
constexpr double heaviest_single_weight = 10;

template <class Real>
class ScoutsOf final : public Scouts {
  using Scalar = ScalarOf<Real>;
  using Mask = MaskOf<Real>;

 public:
  ScoutsOf(const Criterion& criterion, Bounds& bounds, Index n_factors)
      : n_factors_(n_factors), constant_(criterion.terms().constant), lazy_bounds_(bounds) {
    if constexpr (is_single_problem<Real>) {
      bounds_ = block_of(bounds.values());
      objective_ = &criterion.objective();
    } else {
      arena_.lay_out([&] { bounds_ = arena_.take(bounds.values().size()); });
      for (Index i = 0; i < bounds_.rows; ++i) bounds_(i) = std::max(bounds.values()[i], least_double_bound);
      own_objective_ = in_lanes(criterion.correlations().sample().corr(), criterion.terms());
      objective_ = own_objective_.get();
    }
  }

  std::vector<Optimum> descend(const Errand& errand) override {
    using namespace lanewise;
    using descent_limits::secant_count;
    // The lanes multiply the size of the secants, which then crowd the cache.
    descent_.prepare(bounds_.rows, n_factors_,
                     secant_count(is_single_problem<Real> ? bounds_.rows * (n_factors_ + 1) : 0));
    std::vector<Optimum> ends(static_cast<std::size_t>(errand.n_starts));
    Real bound_for = -1;
    const auto load = [&](Index item, int index) {
      write_lane(errand.start(static_cast<int>(item)).values.data(), index, descent_.trial());
    };
    const auto is_done = [&] {
      bound_for = destination(errand.known);
      return bound_for >= 0 || descent_.promise() < errand.least_gain ||
             descent_.n_iterations() >= errand.max_iterations;
    };
    const auto unload = [&](Index item, int index) {
      Optimum& end = ends[static_cast<std::size_t>(item)];
      if (lane(bound_for, index) >= 0) {
        end.value = errand.known[static_cast<std::size_t>(lane(bound_for, index))].value;
        return;
      }
      end = {.point = {MatrixXd(descent_.point().rows, descent_.point().cols)},
             .value = lane(descent_.here().value, index),
             .rounding = lane(descent_.here().rounding, index),
             .n_iterations = static_cast<int>(lane(descent_.n_iterations(), index)),
             .converged = lane(descent_.promise(), index) < errand.least_gain};
      read_lane(descent_.point(), index, end.point.values.data());
    };
    const auto raise = [&](Block<Real> psi) {
      if constexpr (is_single_problem<Real>) {
        lazy_bounds_.enforce(map(psi));
      } else {
        raise_to(bounds_)(psi);
      }
    };
    descend_each(descent_, *objective_, bounds_, raise, errand.n_starts, load, is_done, unload);
    if (descent_.point().size() > descent_limits::wide_size) descent_ = {};
    return ends;
  }

 private:
  /// The index of the known optimum that each lane is bound for, or -1.
  [[nodiscard]] Real destination(std::span<const KnownOptimum> known) const {
    using namespace lanewise;
    const Block<Real> psi = uniquenesses_of(descent_.point());
    Real found = -1;
    for (int k = 0; const KnownOptimum& each : known) {
      const Block<double> centre = block_of(each.uniquenesses);
      const Block<double> radius = block_of(each.radius);
      Totals<Real> excess;
      for_each_row<Real>(psi.rows, [&](auto row) {
        row.of(excess) = max(row.of(excess), abs(row(psi) - row(centre)) - row(radius));
      });
      const Mask is_above = descent_.here().value + descent_.here().rounding > each.value - same_value;
      found = select(is_above && excess.maximum() <= 0, k++, found);
    }
    return found;
  }

  /// The formula, with one copy of its operands for all the lanes.
  std::unique_ptr<Objective<Real>> in_lanes(const Matrix& correlations, const Terms& terms) {
    using Shared = Block<Scalar>;
    const Block<double> given[] = {block_of(correlations), block_of(terms.weights), block_of(terms.matrix),
                                   block_of(terms.squares)};
    Shared copies[4];
    shared_.lay_out([&] {
      for (int k = 0; k < 4; ++k) copies[k] = shared_.take(given[k].rows, given[k].cols);
    });
    for (int k = 0; k < 4; ++k) std::copy_n(given[k].data, given[k].size(), copies[k].data);
    const auto [corr, weights, matrix, squares] = copies;
    switch (terms.formula) {
      case Formula::likelihood:
        return std::make_unique<Likelihood<Real, Shared>>(corr, constant_);
      case Formula::generalized_squares:
        return std::make_unique<GeneralizedSquares<Real, Shared, Scalar>>(corr, matrix, squares, weights,
                                                                          terms.is_collinear);
      case Formula::least_squares:
        return std::make_unique<LeastSquares<Real, Shared, Scalar>>(corr, weights, constant_);
      case Formula::pairwise_squares:
        return std::make_unique<PairwiseSquares<Real, Scalar>>(corr, matrix, weights, constant_);
    }
    return nullptr;
  }

  Descent<Real> descent_;
  Index n_factors_;
  Real constant_;
  Bounds& lazy_bounds_;
  Arena<Real> arena_;
  Arena<Scalar> shared_;
  Block<Real> bounds_;
  std::unique_ptr<Objective<Real>> own_objective_;
  Objective<Real>* objective_ = nullptr;
};

}  // namespace

// The product is about the multiplications in a step, for each lane.
bool Scouts::fit_lanes(Index n_variables, Index n_factors) {
  return n_variables <= 256 && n_variables * n_factors * (n_variables + (4 * n_factors)) <= 1'500'000;
}

std::unique_ptr<Scouts> Scouts::of(const Criterion& criterion, Bounds& bounds, Index n_factors) {
  if (!fit_lanes(bounds.values().size(), n_factors))
    return std::make_unique<ScoutsOf<double>>(criterion, bounds, n_factors);
  bounds.settle();
  if (bounds.values().minCoeff() >= least_single_bound &&
      (criterion.terms().weights.array() <= heaviest_single_weight).all())
    return std::make_unique<ScoutsOf<Lanes<float>>>(criterion, bounds, n_factors);
  return std::make_unique<ScoutsOf<Lanes<double>>>(criterion, bounds, n_factors);
}

}  // namespace efakit
