#include "extraction/first_optima.hpp"

#include <algorithm>
#include <memory>
#include <numeric>

#include "extraction/descent/likelihood.hpp"
#include "extraction/descent/queue.hpp"
#include "extraction/descent/rough_start.hpp"
#include "extraction/descent/squares.hpp"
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
        kept_(p_ * n_operand_columns(), count_),
        constants_(problems.each.size()),
        start_(p_, m_) {
    arena_.lay_out([&] {
      for (Block<Doubles>* each : {&corr_, &work_}) *each = arena_.take(p_, p_);
      for (Block<Doubles>* each : {&bounds_, &scale_}) *each = arena_.take(p_);
      for (Block<Doubles>* each : {&square_, &axes_}) *each = arena_.take(m_, m_);
      point_ = arena_.take(p_, m_ + 1);
      scaled_ = arena_.take(p_, m_);
      operands_ = arena_.take(p_, n_operand_columns());
      ones_ = arena_.take(p_);
    });
    ones_.fill(1);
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

  double* kept_of(Index item) { return kept_.data() + (item * kept_.rows()); }
  [[nodiscard]] bool is_generalized() const { return problems_.formula == Formula::generalized_squares; }
  [[nodiscard]] Index n_operand_columns() const {
    if (is_generalized()) return (2 * p_) + 1;
    return problems_.follows_textbook ? 1 : 0;
  }
  [[nodiscard]] Block<Doubles> inverse() const { return operands_.left(p_); }
  [[nodiscard]] Block<Doubles> inverse_squares() const { return {&operands_(0, p_), p_, p_}; }
  [[nodiscard]] Block<Doubles> inflations() const { return operands_.col(2 * p_); }

  /// As Criterion::scale() would.
  void find_scale(const Block<Doubles> psi) {
    if (problems_.formula == Formula::least_squares) return scale_.copy(ones_);
    for (Index j = 0; j < p_; ++j) scale_(j) = 1 / sqrt(psi(j));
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
    const Doubles constant =
        problems_.formula == Formula::likelihood ? 2 * sum_of_logs(scale_) : dot(corr_, corr_);
    invert_lower(work_);
    const Block<Doubles> psi = uniquenesses_of(point_);
    const double share = problems_.follows_textbook ? 1 : classical_share(p_, m_);
    for (Index j = 0; j < p_; ++j) {
      Doubles inflation = 0;
      for (Index i = j; i < p_; ++i) inflation = mul_add(work_(i, j), work_(i, j), inflation);
      const Doubles unexplained = 1 / inflation;
      bounds_(j) = problems_.fixed_bound ? *problems_.fixed_bound : bound_for(unexplained);
      passes = passes && unexplained > dependence && bounds_(j) >= tiny_uniqueness;
      psi(j) = max(share * unexplained, bounds_(j));
      if (!is_generalized()) continue;
      inflations()(j) = inflation;
      passes = passes && inflation <= collinear_inflation;
    }
    if (is_generalized()) {
      cross(work_, work_, inverse());
      for (Index i = 0; i < p_ * p_; ++i) inverse_squares().data[i] = inverse().data[i] * inverse().data[i];
    } else if (problems_.follows_textbook) {
      operands_.copy(psi);
    }
    if (problems_.start == nullptr) {
      find_scale(psi);
      passes = start_.find_subspace(corr_, corr_, scale_, psi) && passes;
      passes = start_.write_loadings(scale_, loadings_of(point_)) && passes;
    }
    for (int k = 0; k < n_lanes; ++k) {
      if (problems_.start == nullptr) read_lane(point_, k, &result_.points(0, group[k]));
      read_lane(bounds_, k, &result_.bounds(0, group[k]));
      read_lane(operands_, k, kept_of(group[k]));
      constants_[static_cast<std::size_t>(group[k])] = lane(constant, k);
    }
    return passes;
  }

  [[nodiscard]] std::unique_ptr<Objective<Doubles>> objective_with(const Doubles& constant) const {
    using Square = Block<Doubles>;
    if (is_generalized()) {
      return std::make_unique<GeneralizedSquares<Doubles, Square, Doubles>>(
          corr_, inverse(), inverse_squares(), inflations(), false);
    }
    if (problems_.formula == Formula::least_squares)
      return std::make_unique<LeastSquares<Doubles, Square, Doubles>>(corr_, ones_, constant);
    return std::make_unique<Likelihood<Doubles, Square>>(corr_, constant);
  }

  void descend(std::vector<Index>& items) {
    Descent<Doubles> descent;
    descent.prepare(p_, m_, descent_limits::secant_count(point_.size()));
    Doubles constant = 0;
    const auto objective = objective_with(constant);
    Mask converges;
    const auto load = [&](Index place, int k) {
      const Index item = items[static_cast<std::size_t>(place)];
      write_lane(problem(item).corr, k, corr_);
      write_lane(&result_.bounds(0, item), k, bounds_);
      write_lane(problems_.start != nullptr ? problems_.start : &result_.points(0, item), k, descent.trial());
      if (is_generalized()) write_lane(kept_of(item), k, operands_);
      set_lane(constant, k, constants_[static_cast<std::size_t>(item)]);
    };
    const auto is_done = [&] {
      converges = descent.converges(*objective, bounds_, problems_.stopping.tolerance);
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
    descend_each(descent, *objective, bounds_, raise_to(bounds_), std::ssize(items), load, is_done, unload);
    std::erase_if(items, [&](Index item) { return !end_of(item).is_final; });
  }

  /// As Spectrum would.
  Mask check(const Group& group) {
    using namespace spectrum_limits;
    gather([&](int k) { return &result_.points(0, group[k]); }, point_);
    gather([&](int k) { return &result_.bounds(0, group[k]); }, bounds_);
    const Block<Doubles> psi = uniquenesses_of(point_);
    find_scale(psi);
    Mask is_on_bound;
    Doubles mean = 0;
    Doubles noise = 0;
    Doubles lightest = infinity;
    for (Index j = 0; j < p_; ++j) {
      is_on_bound = is_on_bound || psi(j) <= bounds_(j);
      const Doubles share = psi(j) * (1 / static_cast<double>(p_));
      mean += share;
      noise += scale_(j) * scale_(j) * share;
      lightest = min(lightest, scale_(j) * scale_(j));
    }
    const Doubles finest = lightest * mean;
    scale_rows(scale_, loadings_of(point_), scaled_);
    cross(scaled_, scaled_, square_);
    diagonalize(square_, axes_);
    Doubles weakest = infinity;
    for (Index k = 0; k < m_; ++k) weakest = min(weakest, square_(k, k));

    auto limit = saddle_above<Doubles>(weakest, finest);
    if (problems_.follows_textbook) {
      gather([&](int k) { return kept_of(group[k]); }, operands_);
      for (Index j = 0; j < p_; ++j) limit = min(limit, gap_kept_below(weakest, abs(operands_(j) - psi(j))));
    } else if (problems_.may_search) {
      for (int k = 0; k < n_lanes; ++k) {
        const SmallProblem& each = problem(group[k]);
        set_lane(limit, k, end_of(group[k]).value > each.noise_misfit ? 0 : each.noise_edge);
      }
      limit = select(is_on_bound, 0, min(noise * limit, clear_gap_below<Doubles>(weakest, noise)));
    }
    // limit I less the reduced matrix without the factors is definite if the rest are below the limit.
    outer(scaled_, scaled_, work_);
    Doubles left_over = 0;
    for (Index j = 0; j < p_; ++j) {
      work_(j, j) += scale_(j) * scale_(j) * psi(j);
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
           left_over >= exact_below<Doubles>(finest);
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
  /// Each item's `operands_`, and its Terms::constant.
  Matrix kept_;
  std::vector<double> constants_;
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
  /// For GLS, R^-1, its squares and its diagonal. For the textbook iteration, its first uniquenesses.
  Block<Doubles> operands_;
  Block<Doubles> ones_;
};

}  // namespace

FirstOptima first_optima(const SmallProblems& problems) { return Pipeline(problems).run(); }

}  // namespace efakit
