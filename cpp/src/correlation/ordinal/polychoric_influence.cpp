// The estimate solves sum n_ab s_ab = 0, where s_ab = d ln P_ab / d rho. So a row's influence is
// (s_ab - sum_t b_t dtau_t) / a, where a and b_t are minus the derivatives of that sum by rho and by each
// threshold of the two items (Muthen 1984).
#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include "correlation/ordinal/corners.hpp"
#include "correlation/ordinal/empty_cells.hpp"
#include "correlation/ordinal/normal.hpp"
#include "correlation/ordinal/pair_influences.hpp"
#include "correlation/ordinal/small_table.hpp"

namespace efakit {
namespace {

/// Below this, a cell's densities may underflow, so they are taken relative to its probability.
constexpr double least_log_probability = -500;

/// The derivatives of the distribution function F(h, k) at a crossing of two thresholds, over exp(shift).
/// Arrays are by the item whose threshold moves.
struct Corner {
  /// dF / d rho
  double density = 0;
  double density_by_rho = 0;
  std::array<double, 2> density_by_limit{};
  /// dF / dh = density(h) step + tail. Apart, the steps of two corners cancel exactly.
  std::array<double, 2> step{};
  std::array<double, 2> tail{};
};

Corner corner_at(double h, double k, double rho, double shift) {
  if (std::isinf(h) || std::isinf(k)) return {.step = {k > 0 ? 1.0 : 0.0, h > 0 ? 1.0 : 0.0}};
  const double spread = std::sqrt((1 - rho) * (1 + rho));
  const std::array z{(k - (rho * h)) / spread, (h - (rho * k)) / spread};
  const double density = std::exp((-((h * h) + (z[0] * z[0])) / 2) - shift) / (2 * std::numbers::pi * spread);
  Corner corner{.density = density, .density_by_rho = density * (rho + (z[0] * z[1])) / (spread * spread)};
  for (const int item : {0, 1}) {
    corner.density_by_limit[item] = -density * z[1 - item] / spread;
    corner.step[item] = z[item] > 0 ? 1 : 0;
    corner.tail[item] = (z[item] > 0 ? -spread : spread) * density * mills_ratio(std::abs(z[item]));
  }
  return corner;
}

/// The probabilities of the occupied cells, or where they would underflow their logarithms, which are
/// negative. Zero for a category too narrow for its thresholds to differ.
MatrixXd probabilities_of(const In& counts, const LatentScale& x, const LatentScale& y, double rho) {
  if (std::abs(rho) <= LatentScale::series_limit) {
    const Index length = LatentScale::series_length(rho);
    MatrixXd sums(x.hermite.rows(), counts.cols());
    for (Index b = 0; b < counts.cols(); ++b) {
      for (Index a = 0; a < counts.rows(); a += Table::padding) {
        Cells value = Cells::Zero();
        for (Index k = length - 1; k >= 0; --k)
          value = (rho * value) + (y.hermite(b, k) * Cells::Map(&x.hermite(a, k)));
        Cells::Map(&sums(a, b)) = value.max(0.0);
      }
    }
    if (std::abs(rho) <= LatentScale::weak_correlation ||
        (counts.array() == 0 || sums.topRows(counts.rows()).array() > LatentScale::least_probability).all()) {
      return sums;
    }
  }
  return log_probabilities_by_corners(counts, x, y, rho).unaryExpr([](double log) {
    return log < least_log_probability && log > -infinity ? log : std::exp(log);
  });
}

/// Sums a and the b_t over the cells.
class Information {
 public:
  Information(const LatentScale& x, const LatentScale& y, double rho, InfluenceForm form)
      : limits_{&x.thresholds, &y.thresholds},
        densities_{&x.densities, &y.densities},
        rho_(rho),
        curved_(form == InfluenceForm::exact ? 1 : 0),
        by_threshold_{VectorXd::Zero(x.thresholds.size()), VectorXd::Zero(y.thresholds.size())} {
    corners_.reserve(x.thresholds.size() * y.thresholds.size());
    for (const double k : y.thresholds) {
      for (const double h : x.thresholds) corners_.push_back(corner_at(h, k, rho, 0));
    }
  }

  /// Returns the cell's score. `probability` is as probabilities_of gives it.
  double add(Index a, Index b, double count, double probability) {
    const Index stride = limits_[0]->size();
    if (probability > 0) return add(&corners_[a + (b * stride)], stride, {a, b}, count, 1 / probability);
    const auto shifted = [&](Index i, Index j) {
      return corner_at((*limits_[0])[a + i], (*limits_[1])[b + j], rho_, probability);
    };
    const std::array corners{shifted(0, 0), shifted(1, 0), shifted(0, 1), shifted(1, 1)};
    return add(corners.data(), 2, {a, b}, count, 1);
  }

  [[nodiscard]] double by_rho() const { return by_rho_; }
  [[nodiscard]] const VectorXd& by_threshold(int item) const { return by_threshold_[item]; }

 private:
  // A cell whose corners are shifted lies far from the line on which steps differ.
  double add(const Corner* first, Index stride, std::array<Index, 2> cell, double count, double inverse) {
    const auto alternating = [&](double Corner::* term) {
      return inverse * ((first[0].*term - first[1].*term) - (first[stride].*term - first[stride + 1].*term));
    };
    const double score = alternating(&Corner::density);
    by_rho_ += count * ((score * score) - (curved_ * alternating(&Corner::density_by_rho)));
    const std::array<Index, 2> strides{1, stride};
    for (const int item : {0, 1}) {
      for (const Index side : {0, 1}) {
        const Corner& low = first[side * strides[item]];
        const Corner& high = first[(side * strides[item]) + strides[1 - item]];
        const Index t = cell[item] + side;
        const double edge = ((high.step[item] - low.step[item]) * (*densities_[item])[t]) +
                            (high.tail[item] - low.tail[item]);
        const double edge_by_rho = high.density_by_limit[item] - low.density_by_limit[item];
        by_threshold_[item][t] +=
            (side == 0 ? -count : count) * inverse * ((score * edge) - (curved_ * edge_by_rho));
      }
    }
    return score;
  }

  std::array<const VectorXd*, 2> limits_;
  std::array<const VectorXd*, 2> densities_;
  double rho_;
  double curved_;
  std::vector<Corner> corners_;
  double by_rho_ = 0;
  std::array<VectorXd, 2> by_threshold_;
};

/// Turns the cells' scores in `out` into their influences, given a and each item's b_t.
void allow_for_thresholds(Item x, const double* by_x, Item y, const double* by_y, double by_rho, Out out) {
  const auto through = [](Item item, const double* by_threshold, Index category) {
    double sum = 0;
    for (Index t = 1; t + 1 < item.threshold_influences.cols(); ++t)
      sum += item.threshold_influences(category, t) * by_threshold[t];
    return sum;
  };
  std::array<double, max_categories + 1> of_rows;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  for (Index a = 0; a < out.rows(); ++a) of_rows[a] = through(x, by_x, a);
  const double scale = 1 / by_rho;
  for (Index b = 0; b < out.cols(); ++b) {
    const double of_column = through(y, by_y, b);
    for (Index a = 0; a < out.rows(); ++a) out(a, b) = (out(a, b) - of_rows[a] - of_column) * scale;
  }
}

}  // namespace

// tau_t is the normal quantile of the share of the answers below category t.
MatrixXd threshold_influences(const CodedColumn& item) {
  const Index n_categories = item.coding.n_levels();
  const auto counts = map(item.coding.counts);
  MatrixXd influences = MatrixXd::Zero(n_categories + 1, n_categories + 1);
  for (Index t = 1; item.latent && t < n_categories; ++t) {
    const double scale = 1 / (item.latent->densities[t] * item.coding.total * item.coding.total);
    influences.col(t).head(t).setConstant(scale * counts.tail(n_categories - t).sum());
    influences.col(t).segment(t, n_categories - t).setConstant(-scale * counts.head(t).sum());
  }
  return influences;
}

// A corrected table keeps its own counts and takes the Mplus form, at the corrected rho, as in lavaan.
// With the corrected counts, the test of fit rejects true models of rare items far too often.
void polychoric_influences(const Table& table, Item x, Item y, double rho, InfluenceForm form, Out out) {
  const In counts = table.counts();
  if (shape_of(counts).needs_correction) form = InfluenceForm::mplus;
  if (SmallTable usual; usual.measure(counts, *x.column.latent, *y.column.latent, rho, form, out))
    return allow_for_thresholds(x, usual.by_threshold[0].data(), y, usual.by_threshold[1].data(),
                                usual.by_rho, out);
  const MatrixXd probabilities = probabilities_of(counts, *x.column.latent, *y.column.latent, rho);
  Information information(*x.column.latent, *y.column.latent, rho, form);
  for (Index b = 0; b < counts.cols(); ++b) {
    for (Index a = 0; a < counts.rows(); ++a) {
      if (counts(a, b) > 0 && probabilities(a, b) != 0)
        out(a, b) = information.add(a, b, counts(a, b), probabilities(a, b));
    }
  }
  allow_for_thresholds(x, information.by_threshold(0).data(), y, information.by_threshold(1).data(),
                       information.by_rho(), out);
}

}  // namespace efakit
