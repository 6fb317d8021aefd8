#include "extraction/first_optima.hpp"

#include <algorithm>
#include <numeric>

#include "extraction/descent/likelihood.hpp"
#include "extraction/descent/queue.hpp"
#include "extraction/descent/rough_start.hpp"
#include "extraction/spectrum_limits.hpp"

namespace efakit {

namespace {

using Doubles = Lanes<double>;
using Mask = MaskOf<Doubles>;
constexpr int n_lanes = Doubles::width;

/// Starts and checks take the same time for all, and go by groups of one register. Descents do not, and go
/// through a queue.
class Pipeline {
 public:
  explicit Pipeline(const SmallProblems& problems)
      : problems_(problems),
        p_(problems.n_variables),
        m_(problems.n_factors),
        count_(std::ssize(problems.each)),
        result_{.ends = std::vector<FirstOptima::End>(problems.each.size()),
                .points = Matrix(p_ * (m_ + 1), count_),
                .bounds = Matrix(p_, count_)},
        log_determinants_(problems.each.size()),
        start_(p_, m_) {
    arena_.lay_out([&] {
      for (Block<Doubles>* each : {&corr_, &work_}) *each = arena_.take(p_, p_);
      for (Block<Doubles>* each : {&bounds_, &scale_}) *each = arena_.take(p_);
      for (Block<Doubles>* each : {&square_, &axes_}) *each = arena_.take(m_, m_);
      point_ = arena_.take(p_, m_ + 1);
      scaled_ = arena_.take(p_, m_);
    });
  }

  FirstOptima run() {
    std::vector<Index> items(problems_.each.size());
    std::iota(items.begin(), items.end(), 0);
    for_each_group(items, &Pipeline::start);
    descend(items);
    for_each_group(items, &Pipeline::check);
    return std::move(result_);
  }

 private:
  using Group = std::array<Index, n_lanes>;

  FirstOptima::End& end_of(Index item) { return result_.ends[static_cast<std::size_t>(item)]; }
  [[nodiscard]] const SmallProblem& problem(Index item) const {
    return problems_.each[static_cast<std::size_t>(item)];
  }

  /// Keeps the items that pass the stage. The last group is made up with copies of its last item.
  void for_each_group(std::vector<Index>& items, Mask (Pipeline::*stage)(const Group&)) {
    for (std::size_t first = 0; first < items.size(); first += n_lanes) {
      Group group;
      for (int k = 0; k < n_lanes; ++k) group[k] = items[std::min(first + k, items.size() - 1)];
      gather([&](int k) { return problem(group[k]).corr; }, corr_);
      const Doubles passes = select((this->*stage)(group), 1, 0);
      for (int k = 0; k < n_lanes; ++k) end_of(group[k]).is_final = lane(passes, k) > 0;
    }
    std::erase_if(items, [&](Index item) { return !end_of(item).is_final; });
  }

  template <class Source>
  static void gather(const Source& source, Block<Doubles> block) {
    std::array<const double*, n_lanes> sources;
    for (int k = 0; k < n_lanes; ++k) sources[k] = source(k);
    interleave(sources.data(), block);
  }

  /// As try_invert(), Bounds and first_start() would.
  Mask start(const Group& group) {
    work_.copy(corr_);
    Mask passes = cholesky(work_);
    for (Index j = 0; j < p_; ++j) scale_(j) = work_(j, j);
    const Doubles log_determinant = 2 * sum_of_logs(scale_);
    invert_lower(work_);
    const Block<Doubles> psi = uniquenesses_of(point_);
    for (Index j = 0; j < p_; ++j) {
      Doubles inflation = 0;
      for (Index i = j; i < p_; ++i) inflation = mul_add(work_(i, j), work_(i, j), inflation);
      const Doubles unexplained = 1 / inflation;
      bounds_(j) = problems_.fixed_bound ? *problems_.fixed_bound : bound_for(unexplained);
      passes = passes && unexplained > dependence && bounds_(j) >= tiny_uniqueness;
      psi(j) = max(classical_share(p_, m_) * unexplained, bounds_(j));
      scale_(j) = 1 / sqrt(psi(j));
    }
    if (problems_.start == nullptr) {
      passes = start_.find_subspace(corr_, corr_, scale_, psi) && passes;
      passes = start_.write_loadings(scale_, loadings_of(point_)) && passes;
    }
    for (int k = 0; k < n_lanes; ++k) {
      if (problems_.start == nullptr) read_lane(point_, k, &result_.points(0, group[k]));
      read_lane(bounds_, k, &result_.bounds(0, group[k]));
      log_determinants_[static_cast<std::size_t>(group[k])] = lane(log_determinant, k);
    }
    return passes;
  }

  void descend(std::vector<Index>& items) {
    Descent<Doubles> descent;
    descent.prepare(p_, m_, descent_limits::secant_count(point_.size()));
    Doubles log_determinant = 0;
    Likelihood<Doubles, Block<Doubles>> likelihood(corr_, log_determinant);
    Mask converges;
    const auto load = [&](Index place, int k) {
      const Index item = items[static_cast<std::size_t>(place)];
      write_lane(problem(item).corr, k, corr_);
      write_lane(&result_.bounds(0, item), k, bounds_);
      write_lane(problems_.start != nullptr ? problems_.start : &result_.points(0, item), k, descent.trial());
      set_lane(log_determinant, k, log_determinants_[static_cast<std::size_t>(item)]);
    };
    const auto is_done = [&] {
      converges = descent.converges(likelihood, bounds_, problems_.stopping.tolerance);
      return converges || descent.n_iterations() >= problems_.stopping.max_iterations;
    };
    const auto unload = [&](Index place, int k) {
      const Index item = items[static_cast<std::size_t>(place)];
      read_lane(descent.point(), k, &result_.points(0, item));
      end_of(item) = {.is_final = lane(converges, k),
                      .value = lane(descent.here().value, k),
                      .gradient_norm = lane(descent.gradient_norm(), k),
                      .n_iterations = static_cast<int>(lane(descent.n_iterations(), k))};
    };
    descend_each(descent, likelihood, bounds_, raise_to(bounds_), std::ssize(items), load, is_done, unload);
    std::erase_if(items, [&](Index item) { return !end_of(item).is_final; });
  }

  /// As Spectrum would. With D = Psi^-1/2 the noise level is 1.
  Mask check(const Group& group) {
    using namespace spectrum_limits;
    gather([&](int k) { return &result_.points(0, group[k]); }, point_);
    gather([&](int k) { return &result_.bounds(0, group[k]); }, bounds_);
    const Block<Doubles> psi = uniquenesses_of(point_);
    Mask is_on_bound;
    Doubles mean = 0;
    Doubles largest = 0;
    for (Index j = 0; j < p_; ++j) {
      scale_(j) = 1 / sqrt(psi(j));
      is_on_bound = is_on_bound || psi(j) <= bounds_(j);
      mean += psi(j) * (1 / static_cast<double>(p_));
      largest = max(largest, psi(j));
    }
    scale_rows(scale_, loadings_of(point_), scaled_);
    cross(scaled_, scaled_, square_);
    diagonalize(square_, axes_);
    Doubles weakest = infinity;
    for (Index k = 0; k < m_; ++k) weakest = min(weakest, square_(k, k));

    auto limit = saddle_above<Doubles>(weakest, mean / largest);
    if (problems_.may_search) {
      for (int k = 0; k < n_lanes; ++k) {
        const SmallProblem& each = problem(group[k]);
        set_lane(limit, k, end_of(group[k]).value > each.noise_misfit ? 0 : each.noise_edge);
      }
      limit = select(is_on_bound, 0, min(limit, clear_gap_below<Doubles>(weakest, 1)));
    }
    // limit I less the reduced matrix without the factors is definite if the rest are below the limit.
    outer(scaled_, scaled_, work_);
    Doubles left_over = 0;
    for (Index j = 0; j < p_; ++j) {
      work_(j, j) += 1;
      Doubles squares = 0;
      for (Index i = j; i < p_; ++i) {
        work_(i, j) -= corr_(i, j) * scale_(i) * scale_(j);
        squares = mul_add(work_(i, j), work_(i, j), squares);
      }
      left_over += (2 * squares) - (work_(j, j) * work_(j, j));
      work_(j, j) += limit;
    }
    Mask is_below = left_over < limit * limit;
    if (!all(is_below)) is_below = cholesky(work_) || is_below;

    multiply(loadings_of(point_), axes_, scaled_);
    for (int k = 0; k < n_lanes; ++k) write_canonical(k, &result_.points(0, group[k]));
    return is_below && limit > 0 && weakest >= negligible_eigenvalue &&
           left_over >= exact_below<Doubles>(mean / largest);
  }

  /// The columns of `scaled_`, by descending eigenvalue.
  void write_canonical(int index, double* loadings) const {
    for (Index k = 0; k < m_; ++k) {
      const double value = lane(square_(k, k), index);
      Index rank = 0;
      for (Index j = 0; j < m_; ++j) {
        const double other = lane(square_(j, j), index);
        rank += other > value || (other == value && j < k) ? 1 : 0;
      }
      read_lane(scaled_.col(k), index, loadings + (rank * p_));
    }
  }

  const SmallProblems& problems_;
  Index p_;
  Index m_;
  Index count_;
  FirstOptima result_;
  std::vector<double> log_determinants_;
  RoughStart<Doubles> start_;
  Arena<Doubles> arena_;
  Block<Doubles> corr_;
  Block<Doubles> work_;
  Block<Doubles> bounds_;
  Block<Doubles> scale_;
  Block<Doubles> square_;
  Block<Doubles> axes_;
  Block<Doubles> point_;
  Block<Doubles> scaled_;
};

}  // namespace

FirstOptima first_optima(const SmallProblems& problems) { return Pipeline(problems).run(); }

}  // namespace efakit
