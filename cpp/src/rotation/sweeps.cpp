#include "rotation/sweeps.hpp"

#include <algorithm>
#include <array>
#include <type_traits>
#include <utility>

#include "linalg/products.hpp"
#include "rotation/plane.hpp"
#include "runtime/parallel.hpp"

namespace efakit::rotation {
namespace {

// Sweeps converge linearly. They are given up if `patience` of them leave more than `slow_share` of the
// angle: at that rate, nine digits would take 240 sweeps. Many factors take longer to find their places
// first.
constexpr int patience = 16;
constexpr double slow_share = 0.25;
constexpr int most_sweeps = 1000;
// The limits of over-relaxation were set by counting the sweeps of real tables and of data with no structure.
// A clear structure has settled by this sweep, and then converges too fast for it to help.
constexpr int plain_sweeps = 5;
// At this limit the error falls tenfold in 14 sweeps.
constexpr double most_relaxation = 0.85;
// Factors that still turn by such angles in these sweeps have no clear places. They find some sooner if each
// turn is nearly twice the best one, which keeps them from settling on the first ledge.
constexpr double wandering_angle = 0.03;
constexpr int first_wandering_sweep = 8;
constexpr int last_wandering_sweep = 20;
constexpr double wandering_relaxation = 0.99;

// So many pairs are turned at a time, if their columns fit in this much of a first-level cache.
constexpr Index most_pairs_at_once = 8;
constexpr Index cached_bytes = 28'000;
// From so many vectors on, a band of plane rotations dwarfs a checkpoint.
constexpr Index costly_vectors = 512;

struct Pair {
  Index first;
  Index second;
};

/// One pair's sums in a narrower vector, or zeros.
template <class Narrow, class Wide>
EIGEN_ALWAYS_INLINE PlaneSums<Narrow> folded_sums(const Block<Wide> loadings, const Pair* pair) {
  if (pair == nullptr) return {0, 0, 0, 0, 0};
  const auto [u, w, uu, ww, uw] =
      plane_sums(&loadings(0, pair->first), &loadings(0, pair->second), loadings.rows);
  return {Narrow::folded(u), Narrow::folded(w), Narrow::folded(uu), Narrow::folded(ww), Narrow::folded(uw)};
}

/// The sums of the first pairs of one problem's columns, each pair's in a lane.
template <class Narrow, class Wide, int... Place>
EIGEN_ALWAYS_INLINE PlaneSums<Narrow> sums_in_lanes(const Block<Wide> loadings, const Pair* pairs,
                                                    Index count,
                                                    std::integer_sequence<int, Place...> /*places*/) {
  const PlaneSums<Narrow> each[] = {
      folded_sums<Narrow>(loadings, Place < count ? pairs + Place : nullptr)...};
  return {Narrow::sums({each[Place].u...}), Narrow::sums({each[Place].w...}),
          Narrow::sums({each[Place].uu...}), Narrow::sums({each[Place].ww...}),
          Narrow::sums({each[Place].uw...})};
}

}  // namespace

using namespace lanewise;

template <class Real, class T>
Sweeps<Real, T>::Sweeps(const Sources& unrotated, double kappa) : sources_(unrotated), kappa_(kappa) {
  const Index m = unrotated.cols();
  const Index length = length_of<Real, T>(unrotated.rows());
  arena_.lay_out([&] {
    if constexpr (!is_single_problem<Real>) unrotated_ = arena_.take(length, m);
    loadings_ = arena_.take(length, m);
    transformation_ = arena_.take(length_of<Real, T>(m), m);
  });
  if constexpr (!is_single_problem<Real>) lay_out<Real>(unrotated, 0, unrotated_);
}

template <class Real, class T>
void Sweeps<Real, T>::begin(const Block<Real> transformation, double relaxation) {
  relaxation_ = relaxation;
  if constexpr (!is_single_problem<Real>) {
    multiply(unrotated_, transformation, loadings_);
    transformation_.copy(transformation);
  } else {
    if constexpr (std::is_same_v<T, double>) {
      for (Index j = 0; j < loadings_.cols; ++j) loadings_(loadings_.rows - 1, j) = 0;
      multiply(sources_[0], map(transformation), map(scalars_of(loadings_)).topRows(sources_.rows()));
    } else {
      lay_across<T>(multiply(sources_[0], map(transformation)), loadings_);
    }
    lay_across<T>(map(transformation), transformation_);
  }
}

template <class Real, class T>
void Sweeps<Real, T>::approach(double tolerance, Mask running) {
  tolerance_ = tolerance;
  has_converged_ = Mask{};
  Progress before;
  Real landmark = 1;
  const Index least_sweeps = patience + (2 * loadings_.cols);
  // With under four factors a stage has one pair either way.
  const bool straddles = loadings_.cols >= 4 && loadings_.cols / 2 <= pairs_at_once();
  const Span span = straddles ? Span::straddling : Span::whole;
  if (straddles) sweep(select(running, tolerance / 16, 1), Span::beginning, false);
  for (int count = 1; count <= most_sweeps && any(running); ++count) {
    // Angles this far under the tolerance are skipped, and a sweep with no others has converged.
    const Progress now = sweep(select(running, tolerance / 16, 1), span, false);
    // At the rate of the last two sweeps, the angles still to come sum to largest rate / (1 - rate). The rate
    // is trusted only once the angles are small, and over-relaxation bounds it.
    const Real rate = max(select(now.largest < before.largest, now.largest / before.largest, 1), relaxation_);
    const Mask is_near = now.largest <= 100 * tolerance && now.largest * rate <= (1 - rate) * (tolerance / 2);
    has_converged_ = has_converged_ || (running && (is_near || now.largest <= tolerance / 16));
    running = running && !has_converged_;
    if (count % patience == 0) {
      if (count > least_sweeps) running = running && now.largest <= slow_share * landmark;
      landmark = now.largest;
    }
    if (count >= plain_sweeps) adapt_relaxation(before, now, count, running);
    before = now;
  }
}

// A sweep is a step of Gauss and Seidel's method, so it gains from turning each pair past its optimum. By
// Young's theory of successive over-relaxation, turns that are 1 + e times as long converge at a rate r >= e.
// With g the rate of plain sweeps,
//   (r + e)^2 = r g (1 + e)^2,  and the best e is 2 / (1 + sqrt(1 - g)) - 1.
// The theory is only a guide here, so e moves a part of the way, and falls where it is itself the limit.
template <class Real, class T>
void Sweeps<Real, T>::adapt_relaxation(const Progress& before, const Progress& now, int n_sweeps,
                                       Mask where) {
  const Real e = relaxation_;
  const Real r = min(sqrt(now.sum_of_squares / before.sum_of_squares), Real(1));
  const Real plain_rate = (r + e) * (r + e) / (r * (1 + e) * (1 + e));
  const Real best = (2 / (1 + sqrt(max(1 - plain_rate, Real(0))))) - 1;
  // The first rates tell of the way to an optimum, and little of the convergence there.
  const double late = n_sweeps + 1 - plain_sweeps;
  const Real most = most_relaxation * late / (late + 4);
  const Real aim = select(r > e + (0.07 * (1 - e)), min(best, most), 0.7 * e);
  Real next = e + (0.3 * (aim - e));
  if (n_sweeps >= first_wandering_sweep && n_sweeps < last_wandering_sweep)
    next = select(now.largest > wandering_angle, wandering_relaxation, next);
  relaxation_ = select(where, next, e);
}

template <class Real, class T>
void Sweeps<Real, T>::sweep_once() {
  sweep(0, Span::whole, true);
}

// Pairs (j, k) with the same j + k share no factor, and taking them by rising j + k gives the very result of
// the usual order, (0, 1), (0, 2) and so on. So the processor can work on the angles of such a stage at once.
// Nor do they share one with the pairs whose sum is m more, so the end of one sweep can join the beginning of
// the next.
template <class Real, class T>
auto Sweeps<Real, T>::sweep(const Real negligible, Span span, bool is_exact) -> Progress {
  const Block<Lanes<T>> loadings = loadings_;
  const Block<Lanes<T>> transformation = transformation_;
  const Index m = loadings.cols;
  // One problem finds the angles of several pairs in one vector.
  using Angles = std::conditional_t<is_single_problem<Real>, Lanes<T, 4>, Real>;
  constexpr Index group = is_single_problem<Real> ? Angles::width : 1;
  const Angles kappa = kappa_;
  const Turning<Angles> turning{.excess = relaxation_, .is_exact = is_exact};
  Angles steepest = 0;
  Angles squares = 0;
  std::array<Pair, most_pairs_at_once> pairs;
  Angles cosines[most_pairs_at_once / group];
  Angles sines[most_pairs_at_once / group];
  const Index band = span == Span::whole ? pairs_at_once() : m;
  for (Index top = 0; top + 1 < m; top += band) {
    if (loadings.size() > costly_vectors) checkpoint();
    const Index bottom = std::min(top + band, m - 1);
    const Index last_stage = span == Span::whole ? bottom + m - 2 : m;
    for (Index stage = (2 * top) + 1; stage <= last_stage; ++stage) {
      Index count = 0;
      for (Index sum = stage; sum <= stage + (span == Span::straddling ? m : 0); sum += m) {
        for (Index j = std::max(top, sum - m + 1); j < std::min(bottom, (sum + 1) / 2); ++j)
          pairs[count++] = {j, sum - j};
      }
      for (Index k = 0; k < count; k += group) {
        Angle<Angles> angle;
        if constexpr (is_single_problem<Real>) {
          constexpr auto places = std::make_integer_sequence<int, Angles::width>();
          angle = best_angle(sums_in_lanes<Angles>(loadings, &pairs[k], count - k, places), kappa, turning);
        } else {
          angle = best_angle(
              plane_sums(&loadings(0, pairs[k].first), &loadings(0, pairs[k].second), loadings.rows), kappa,
              turning);
        }
        steepest = max(steepest, abs(angle.sine));
        squares = mul_add(angle.sine, angle.sine, squares);
        cosines[k / group] = angle.cosine;
        sines[k / group] = angle.sine;
      }
      for (Index k = 0; k < count; ++k) {
        Angle<Lanes<T>> angle;
        if constexpr (is_single_problem<Real>) {
          const auto place = static_cast<int>(k % group);
          const T sine = lane(sines[k / group], place);
          if (abs(sine) <= negligible) continue;
          angle = {.cosine = lane(cosines[k / group], place), .sine = sine};
        } else {
          const Mask moves = abs(sines[k]) > negligible;
          angle = {.cosine = select(moves, cosines[k], 1), .sine = select(moves, sines[k], 0)};
        }
        const auto [first, second] = pairs[k];
        rotate_plane(&loadings(0, first), &loadings(0, second), loadings.rows, angle);
        rotate_plane(&transformation(0, first), &transformation(0, second), transformation.rows, angle);
      }
    }
  }
  if constexpr (is_single_problem<Real>) {
    return {.largest = largest(steepest), .sum_of_squares = sum(squares)};
  } else {
    return {.largest = steepest, .sum_of_squares = squares};
  }
}

template <class Real, class T>
Index Sweeps<Real, T>::pairs_at_once() const {
  const Index pair_bytes = 2 * loadings_.rows * static_cast<Index>(sizeof(Lanes<T>));
  return std::clamp<Index>(cached_bytes / pair_bytes, 1, most_pairs_at_once);
}

template <class Real, class T>
void Sweeps<Real, T>::measure() {
  value_ = curvature_ = 0;
  for (Index j = 0; j < loadings_.cols; ++j) {
    Lanes<T> squares = 0;
    Lanes<T> fourth_powers = 0;
    for (Index i = 0; i < loadings_.rows; ++i) {
      const Lanes<T> square = loadings_(i, j) * loadings_(i, j);
      squares += square;
      fourth_powers = mul_add(square, square, fourth_powers);
    }
    const Real second = total_of<Real>(squares);
    const Real fourth = total_of<Real>(fourth_powers);
    Real term = (kappa_ * second * second) - fourth;
    if constexpr (std::is_same_v<T, float>) {
      // Rounded turns stretch a column of T and its loadings alike.
      const Real stretch = total_of<Real>(dot(transformation_.col(j), transformation_.col(j)));
      term /= stretch * stretch;
    }
    value_ += term;
    curvature_ += fourth;
  }
  value_ *= 0.25;
  curvature_ /= static_cast<double>(loadings_.cols);
}

template <class Real, class T>
void Sweeps<Real, T>::read(const Block<Real> transformation) const {
  if constexpr (is_single_problem<Real>) {
    const Block<T> scalars = scalars_of(transformation_);
    for (Index j = 0; j < transformation.cols; ++j) {
      for (Index i = 0; i < transformation.rows; ++i) transformation(i, j) = scalars(i, j);
    }
  } else {
    transformation.copy(transformation_);
  }
}

template <class Real, class T>
void Sweeps<Real, T>::read(int index, Solution& solution) const {
  if constexpr (is_single_problem<Real>) {
    read(block_of(solution.transformation));
  } else {
    read_lane(transformation_, index, solution.transformation);
  }
  solution.value = lane(value_, index);
  solution.curvature = lane(curvature_, index);
  solution.reached = lane(has_converged_, index) ? tolerance_ : infinity;
  solution.relaxation = lane(relaxation_, index);
  solution.is_rough = std::is_same_v<T, float>;
}

template class Sweeps<double, double>;
template class Sweeps<double, float>;
template class Sweeps<Scout, float>;
template class Sweeps<Item, double>;

}  // namespace efakit::rotation
