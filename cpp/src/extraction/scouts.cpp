#include "extraction/scouts.hpp"

#include <algorithm>
#include <utility>

#include "extraction/descent/likelihood.hpp"
#include "extraction/descent/queue.hpp"
#include "extraction/descent/squares.hpp"
#include "extraction/subspace_scouts.hpp"
#include "extraction/team.hpp"

namespace efakit {

template class Descent<Lanes<double>>;

namespace {

// The likelihood's gradient has errors of epsilon / psi^2. So without the careful steps of one problem,
// double precision serves down to this bound.
constexpr double least_double_bound = 1e-6;
// Least squares loses as many digits as the square of its largest weight has. And where a bound is under
// factanal's, the residuals are too small for single precision.
constexpr double heaviest_single_weight = 10;
constexpr double least_single_bound = 0.004;

/// The criterion and the bounds, with one copy of the operands for all the lanes.
template <class Real>
class Terrain {
  using Scalar = ScalarOf<Real>;

 public:
  Terrain(const Criterion& criterion, Bounds& bounds, Index n_factors)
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

  [[nodiscard]] Index n_factors() const { return n_factors_; }
  [[nodiscard]] Block<Real> bounds() const { return bounds_; }
  [[nodiscard]] Objective<Real>& objective() const { return *objective_; }

  void raise(Block<Real> psi) const {
    if constexpr (is_single_problem<Real>) {
      lazy_bounds_.enforce(map(psi));
    } else {
      raise_to(bounds_)(psi);
    }
  }

 private:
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
        if constexpr (std::is_same_v<Scalar, double>)
          return std::make_unique<Likelihood<Real, Shared>>(corr, constant_);
        break;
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

  Index n_factors_;
  Real constant_;
  Bounds& lazy_bounds_;
  Arena<Real> arena_;
  Arena<Scalar> shared_;
  Block<Real> bounds_;
  std::unique_ptr<Objective<Real>> own_objective_;
  Objective<Real>* objective_ = nullptr;
};

/// Scouts that take the minimiser's own steps.
template <class Number>
class DescentSquad {
 public:
  using Real = Number;
  using Shared = std::unique_ptr<Terrain<Real>>;

  explicit DescentSquad(const Shared& terrain) : terrain_(*terrain) {
    if constexpr (!is_single_problem<Real>) prepare();
  }

  void load(int index, const Parameters& start) {
    using namespace lanewise;
    if constexpr (is_single_problem<Real>) prepare();
    write_lane(start.values.data(), index, descent_.trial());
    set_lane(is_new_, index, 1);
  }

  Standing<Real> try_step() {
    using namespace lanewise;
    if (const MaskOf<Real> begins = std::exchange(is_new_, 0) > 0; any(begins)) {
      terrain_.raise(uniquenesses_of(descent_.trial()));
      descent_.begin(begins);
    }
    const MaskOf<Real> is_stuck = descent_.judge(terrain_.objective());
    return {descent_.here().value,
            descent_.here().rounding,
            descent_.promise(),
            descent_.n_iterations(),
            is_stuck,
            uniquenesses_of(descent_.point())};
  }

  [[nodiscard]] Parameters point(int index) const {
    Parameters result{MatrixXd(descent_.point().rows, descent_.point().cols)};
    read_lane(descent_.point(), index, result.values.data());
    return result;
  }

  void go_on(MaskOf<Real> ended) {
    descent_.end(ended);
    descent_.propose(terrain_.objective(), terrain_.bounds(), [&](Block<Real> psi) { terrain_.raise(psi); });
    if constexpr (is_single_problem<Real>) {
      if (ended && descent_.point().size() > descent_limits::wide_size) descent_ = {};
    }
  }

 private:
  void prepare() {
    const Index p = terrain_.bounds().rows;
    const Index m = terrain_.n_factors();
    // The lanes multiply the size of the secants, which then crowd the cache.
    descent_.prepare(p, m, descent_limits::secant_count(is_single_problem<Real> ? p * (m + 1) : 0));
  }

  const Terrain<Real>& terrain_;
  Descent<Real> descent_;
  Real is_new_ = 0;
};

template <class Real>
std::unique_ptr<Scouts> descent_scouts(const Criterion& criterion, Bounds& bounds, Index n_factors) {
  return std::make_unique<Team<DescentSquad<Real>>>(
      std::make_unique<Terrain<Real>>(criterion, bounds, n_factors));
}

}  // namespace

// The product is about the multiplications in a step, for each lane.
bool Scouts::fit_lanes(Index n_variables, Index n_factors) {
  return n_variables <= 256 && n_variables * n_factors * (n_variables + (4 * n_factors)) <= 1'500'000;
}

std::unique_ptr<Scouts> Scouts::of(const Criterion& criterion, Bounds& bounds, Index n_factors) {
  if (!fit_lanes(bounds.values().size(), n_factors))
    return descent_scouts<double>(criterion, bounds, n_factors);
  bounds.settle();
  if (criterion.terms().formula == Formula::likelihood) {
    if (auto scouts = subspace_scouts(criterion, bounds.values(), n_factors)) return scouts;
  } else if (bounds.values().minCoeff() >= least_single_bound &&
             (criterion.terms().weights.array() <= heaviest_single_weight).all()) {
    return descent_scouts<Lanes<float>>(criterion, bounds, n_factors);
  }
  return descent_scouts<Lanes<double>>(criterion, bounds, n_factors);
}

}  // namespace efakit
