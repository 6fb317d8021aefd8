// Rotating and aligning a batch.
#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "linalg/decompositions.hpp"
#include "model/alignment.hpp"
#include "model/fit.hpp"
#include "rotation/alignment.hpp"
#include "rotation/rotate.hpp"
#include "runtime/crew.hpp"
#include "runtime/parallel.hpp"
#include "study/stacks.hpp"

namespace efakit {
namespace {

bool was_fitted(const Fits& fits, Index item) {
  return fits.outcomes[static_cast<std::size_t>(item)].status != Status::invalid;
}

void make_room_for_targets(Fits& fits) {
  if (!fits.options.rotation.target.empty())
    fits.target_columns = Matrix(fits.n_factors, fits.size(), not_a_number);
}

/// Moves each factor to the place of its match in `reference`, which has a row for each of the batch's
/// variables. Returns the places that they came from.
std::vector<Index> align_item(StackedItem& stacked, const FitOptions& options, const Reference& reference) {
  const Arrangement arrangement =
      alignment(stacked.extraction, stacked.rotated.loadings, options,
                {rows_of(reference.loadings, stacked.variables), reference.is_standardized});
  rotation::rearrange(stacked.rotated, arrangement);
  if (!options.rotation.target.empty()) {
    const Index m = stacked.outcome.n_factors;
    if (stacked.target_columns.empty()) {
      stacked.target_columns = Matrix(1, m);
      for (Index k = 0; k < m; ++k) stacked.target_columns(0, k) = static_cast<double>(k + 1);
    }
    rotation::rearrange_columns(stacked.target_columns, arrangement);
  }
  std::vector<Index> origins;
  Positions places;
  for (Index spare = reference.loadings.cols(); const Placement& each : arrangement) {
    origins.push_back(stacked.places[each.factor]);
    places.list.push_back(each.match >= 0 ? each.match : spare++);
  }
  stacked.places = std::move(places);
  return origins;
}

/// One item's extraction, and what its rotation needs to know.
struct Unrotated {
  Unrotated(const Fits& fits, Index item, const FitOptions& common, const Samples& samples)
      : stacked(take(fits, item)), options(options_for(common, stacked.variables)) {
    options.method = stacked.outcome.method;
    stacked.places = {};
    stacked.target_columns = {};
    if (rescales_rotation(options)) row_scale = fit_of(fits, item, stacked, samples).sample.std_dev();
  }

  void rotate() {
    stacked.rotated = efakit::rotate(stacked.extraction.loadings, rotation_of(options), options.convention,
                                     options.seed, row_scale);
  }

  StackedItem stacked;
  FitOptions options;
  Vector row_scale;
};

/// Takes each window's rotation from the one before, so that it stays at the same local optimum.
class Follower {
 public:
  explicit Follower(const Fits& fits) : last_{Matrix(fits.n_variables, fits.n_factors, not_a_number), true} {}

  void rotate(Unrotated& window) {
    StackedItem& stacked = window.stacked;
    const VectorXd deviations = implied_deviations(stacked.extraction, window.options);
    // A target has its own order, from which the optimum follows.
    const Matrix near = window.options.rotation.target.empty() ? expected(stacked, deviations) : Matrix();
    if (!near.empty()) {
      stacked.rotated = rotate_near(stacked.extraction.loadings, near, window.options.rotation,
                                    window.options.convention, window.row_scale);
      stacked.places = places_;
    }
    if (near.empty() || !stacked.rotated.converged) {
      window.rotate();
      if (n_factors_ > 0) align_item(stacked, window.options, last_);
    }
    remember(stacked, deviations);
  }

 private:
  /// The last window's loadings in this one's units. New variables get what the rotation that best matches
  /// the shared ones gives them. Empty if the two have other numbers of factors, or share too few variables.
  [[nodiscard]] Matrix expected(const StackedItem& stacked, const VectorXd& deviations) const {
    const Index m = stacked.outcome.n_factors;
    if (m != n_factors_) return {};
    const Index p = stacked.extraction.loadings.rows();
    const Matrix last = rows_of(last_.loadings, stacked.variables);
    Matrix loadings(p, m);
    for (Index k = 0; k < m; ++k) map(loadings).col(k) = map(last).col(places_[k]);
    const ArrayXd is_shared = 1 - map(loadings).col(0).array().isNaN().cast<double>();
    if (is_shared.sum() < static_cast<double>(m)) return {};
    if (is_shared.minCoeff() == 0) {
      const MatrixXd unrotated = in_deviations(stacked.extraction.loadings, deviations);
      const MatrixXd shared = unrotated.array().colwise() * is_shared;
      const MatrixXd known = map(loadings).array().isNaN().select(0, map(loadings));
      const MatrixXd turn = multiply(symmetric_power(cross(shared, shared), -1), cross(shared, known));
      map(loadings) = known + multiply(MatrixXd(unrotated - shared), turn);
    }
    if (deviations.size() > 0) map(loadings).array().colwise() *= deviations.array();
    return loadings;
  }

  /// A factor that this window lacks is remembered as it last was, in case it returns.
  void remember(const StackedItem& stacked, const VectorXd& deviations) {
    const MatrixXd loadings = in_deviations(stacked.rotated.loadings, deviations);
    for (Index k = 0; k < loadings.cols(); ++k) {
      auto column = map(last_.loadings).col(stacked.places[k]);
      column.setConstant(not_a_number);
      for (Index i = 0; i < loadings.rows(); ++i) column[stacked.variables[i]] = loadings(i, k);
    }
    places_ = stacked.places;
    n_factors_ = loadings.cols();
  }

  Reference last_;
  Positions places_;
  Index n_factors_ = 0;
};

void rotate_in_turn(const Fits& fits, const Samples& samples, Fits& result) {
  Follower follower(result);
  make_room_for_targets(result);
  for (Index item = 0; item < fits.size(); ++item) {
    checkpoint();
    if (!was_fitted(fits, item)) continue;
    Unrotated window(fits, item, result.options, samples);
    follower.rotate(window);
    store(result, item, window.stacked);
  }
}

/// Those of the items from `first` to `end` that have `m` factors, which can share the vector lanes.
void rotate_alike(const Fits& fits, Index first, Index end, Index m, const Samples& samples, Fits& result) {
  const FitOptions& options = result.options;
  std::vector<std::pair<Index, Unrotated>> items;
  for (Index item = first; item < end; ++item) {
    if (fits.outcomes[static_cast<std::size_t>(item)].n_factors == m)
      items.emplace_back(item, Unrotated(fits, item, options, samples));
  }
  std::vector<const Matrix*> loadings;
  loadings.reserve(items.size());
  for (const auto& [item, each] : items)
    loadings.push_back(each.row_scale.empty() ? &each.stacked.extraction.loadings : nullptr);
  auto together = rotate_together(loadings, rotation_of(options), options.convention, options.seed);
  for (std::size_t k = 0; auto& [item, each] : items) {
    checkpoint();
    if (std::optional<Rotated>& found = together[k++]) {
      each.stacked.rotated = *std::move(found);
    } else {
      each.rotate();
    }
    store(result, item, each.stacked);
  }
}

void rotate_each(const Fits& fits, const Samples& samples, Fits& result) {
  // Threads share out large items better one by one.
  const Index run = fits.n_variables <= 100 ? 32 : 1;
  parallel_for((fits.size() + run - 1) / run, workers_for(fits, 1e5), [&](Index index, int /*worker*/) {
    for (Index m = 1; m <= result.n_factors; ++m)
      rotate_alike(fits, index * run, std::min((index + 1) * run, fits.size()), m, samples, result);
  });
}

}  // namespace

Fits rotate(const Fits& fits, const Rotation& rotation, const Samples& samples) {
  int width = 0;
  for (const Outcome& outcome : fits.outcomes) {
    if (outcome.n_factors > 0 && outcome.n_factors != width)
      validate(rotation, fits.n_variables, outcome.n_factors);
    width = std::max(width, outcome.n_factors);
  }
  Fits result = emptied(fits, width > 0 ? width : fits.n_factors);
  result.options.rotation = rotation;
  const Crew crew;
  (fits.is_rolling ? rotate_in_turn : rotate_each)(fits, samples, result);
  return result;
}

AlignedFits align(const Fits& fits, const Reference& reference) {
  validate(reference, fits.n_variables, fits.n_factors);
  Index width = reference.loadings.cols();
  for (const Outcome& outcome : fits.outcomes) width = std::max<Index>(width, outcome.n_factors);
  AlignedFits result{emptied(fits, width), Matrix(width, fits.size(), -1)};
  make_room_for_targets(result.fits);
  const auto flops = static_cast<double>(fits.size() * (10'000 + (20 * fits.n_variables * width * width)));
  parallel_for(fits.size(), worker_count(fits.size(), flops), [&](Index item, int /*worker*/) {
    if (!was_fitted(fits, item)) return;
    StackedItem stacked = take(fits, item);
    for (Index k = 0; const Index origin : align_item(stacked, fits.options, reference))
      result.origins(stacked.places[k++], item) = static_cast<double>(origin);
    store(result.fits, item, stacked);
  });
  return result;
}

}  // namespace efakit
