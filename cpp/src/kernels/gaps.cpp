#include "kernels/gaps.hpp"

#include <algorithm>

#include "kernels/packet.hpp"
#include "kernels/prefetch.hpp"

namespace efakit {
namespace {

using namespace simd;

/// All bits are set in the lanes that are not NaN.
Packet presence(Packet values) { return pcmp_eq(values, values); }

struct Sums {
  Packet lost;
  Packet first;
  Packet second;

  void add(Packet values, Packet root_weights) {
    const Packet present = presence(values);
    values = pand(values, present);
    lost = pmadd(pandnot(root_weights, present), root_weights, lost);
    first = pmadd(values, root_weights, first);
    second = pmadd(values, values, second);
  }
};

}  // namespace

void zero_gaps(Out values) {
  for (Index j = 0; j < values.cols(); ++j) {
    double* column = values.col(j).data();
    for (Index i = 0; i < values.rows(); ++i) column[i] = column[i] == column[i] ? column[i] : 0;
  }
}

Eigen::RowVector3d gap_sums(const double* values, const double* root_weights, Index length,
                            const DataView& next) {
  // As many cache lines, of 8 doubles, are asked for as are summed.
  constexpr Index lines_at_once = 8;
  constexpr Index run = 8 * lines_at_once;
  Prefetcher prefetcher(next);
  const auto zero = pset1<Packet>(0.0);
  Sums sums{.lost = zero, .first = zero, .second = zero};
  for (Index start = 0; start < length; start += run) {
    prefetcher.advance(lines_at_once);
    for (Index k = start; k < std::min(start + run, length); k += width) {
      sums.add(ploadu<Packet>(values + k), ploadu<Packet>(root_weights + k));
    }
  }
  return {predux(sums.lost), predux(sums.first), predux(sums.second)};
}

void add_gap_sums(In observations, const double* root_weights, Out sums, const DataView& next) {
  const double* const values = observations.data();
  const Index stride = observations.outerStride();
  const Index n_variables = observations.rows();
  const Index n_observations = observations.cols();
  double* const lost = sums.col(0).data();
  double* const first = sums.col(1).data();
  double* const second = sums.col(2).data();
  Prefetcher prefetcher(next);
  const Index lines_per_packet = 1 + (prefetcher.n_lines() * width / n_variables);
  for (Index j = 0; j < n_variables; j += width) {
    prefetcher.advance(lines_per_packet);
    Sums running{.lost = ploadu<Packet>(lost + j),
                 .first = ploadu<Packet>(first + j),
                 .second = ploadu<Packet>(second + j)};
    for (Index k = 0; k < n_observations; ++k) {
      running.add(ploadu<Packet>(values + j + (k * stride)), pset1<Packet>(root_weights[k]));
    }
    pstoreu(lost + j, running.lost);
    pstoreu(first + j, running.first);
    pstoreu(second + j, running.second);
  }
}

void expand_terms(double* values, Index size, double root_weight, double* terms) {
  const auto root = pset1<Packet>(root_weight);
  for (Index j = 0; j < size; j += width) {
    const auto raw = ploadu<Packet>(values + j);
    const Packet present = presence(raw);
    const Packet value = pand(raw, present);
    pstoreu(values + j, value);
    pstoreu(terms + j, pand(pmul(root, root), present));
    pstoreu(terms + size + j, pmul(value, root));
    pstoreu(terms + (2 * size) + j, pmul(value, value));
  }
}

Index whole_packet_pairs(Index size) { return (size + (2 * width) - 1) / (2 * width) * (2 * width); }

void add_listed_columns(const MatrixXd& terms, const Index* listed, Index count, double* sum) {
  // Six independent sums hide the latency of the additions.
  constexpr Index n_packets = 6;
  for (Index top = 0; count > 0 && top < terms.rows(); top += n_packets * width) {
    Packet packets[n_packets];
    for (Index t = 0; t < n_packets; ++t) packets[t] = ploadu<Packet>(sum + top + (t * width));
    for (Index k = 0; k < count; ++k) {
      const double* column = &terms(top, listed[k]);
      for (Index t = 0; t < n_packets; ++t)
        packets[t] = padd(packets[t], ploadu<Packet>(column + (t * width)));
    }
    for (Index t = 0; t < n_packets; ++t) pstoreu(sum + top + (t * width), packets[t]);
  }
}

}  // namespace efakit
