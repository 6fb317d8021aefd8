#include "kernels/listed.hpp"

#include <type_traits>

#include "kernels/packet.hpp"

namespace efakit {
namespace {

// How many entries ahead to ask for the column that one adds to, which is seldom in the first-level cache.
constexpr Index scatter_lead = 12;

/// Calls strip(n_packets, first_row) for strips of the rows that fit in registers.
template <class Strip>
void for_each_register_strip(Index n_rows, const Strip& strip) {
  Index row = 0;
  for (; n_rows - row > 4 * simd::width; row += 4 * simd::width) strip(std::integral_constant<int, 4>(), row);
  const Index left = (n_rows - row) / simd::width;
  if (left == 4) strip(std::integral_constant<int, 4>(), row);
  if (left == 3) strip(std::integral_constant<int, 3>(), row);
  if (left == 2) strip(std::integral_constant<int, 2>(), row);
  if (left == 1) strip(std::integral_constant<int, 1>(), row);
}

void prefetch_near([[maybe_unused]] const void* address) {
#if defined(__GNUC__)
  __builtin_prefetch(address);
#endif
}

/// The processor's own prefetcher loses the entries' stream among the columns.
void prefetch_entry(Entries entries, Index e) {
  prefetch_near(entries.places + e + entries.lead);
  prefetch_near(entries.values + e + entries.lead);
}

template <int Packets>
void gather_strip(Entries entries, const double* panel, Index stride, double* sum) {
  using namespace simd;
  // Two chains of sums hide the latency of an addition.
  Packet even[Packets];  // NOLINT(modernize-avoid-c-arrays): std::array drops a packet's attributes
  Packet odd[Packets];   // NOLINT(modernize-avoid-c-arrays)
  EFAKIT_UNROLL
  for (int k = 0; k < Packets; ++k) {
    even[k] = ploadu<Packet>(sum + (k * width));
    odd[k] = pset1<Packet>(0);
  }
  const auto add = [&](Index e, Packet* sums) {
    const Packet value = pset1<Packet>(entries.values[e]);
    const double* column = panel + (entries.places[e] * stride);
    EFAKIT_UNROLL
    for (int k = 0; k < Packets; ++k) sums[k] = pmadd(value, ploadu<Packet>(column + (k * width)), sums[k]);
  };
  Index e = 0;
  for (; e + 1 < entries.count; e += 2) {
    prefetch_entry(entries, e);
    add(e, even);
    add(e + 1, odd);
  }
  if (e < entries.count) add(e, even);
  EFAKIT_UNROLL
  for (int k = 0; k < Packets; ++k) pstoreu(sum + (k * width), padd(even[k], odd[k]));
}

template <int Packets>
void scatter_strip(Entries entries, const double* column, double* panel, Index stride) {
  using namespace simd;
  Packet terms[Packets];  // NOLINT(modernize-avoid-c-arrays)
  EFAKIT_UNROLL
  for (int k = 0; k < Packets; ++k) terms[k] = ploadu<Packet>(column + (k * width));
  const auto add = [&](Index e) {
    const Packet value = pset1<Packet>(entries.values[e]);
    double* sum = panel + (entries.places[e] * stride);
    EFAKIT_UNROLL
    for (int k = 0; k < Packets; ++k)
      pstoreu(sum + (k * width), pmadd(value, terms[k], ploadu<Packet>(sum + (k * width))));
  };
  Index e = 0;
  for (; e + scatter_lead < entries.count; ++e) {
    const double* later = panel + (entries.places[e + scatter_lead] * stride);
    EFAKIT_UNROLL
    for (int k = 0; k < Packets * width; k += 8) prefetch_near(later + k);
    add(e);
  }
  for (; e < entries.count; ++e) add(e);
}

}  // namespace

void gather_columns(Entries entries, In panel, double* sum) {
  for_each_register_strip(panel.rows(), [&](auto n_packets, Index row) {
    gather_strip<decltype(n_packets)::value>(entries, panel.data() + row, panel.outerStride(), sum + row);
  });
}

void scatter_column(Entries entries, const double* column, Out panel) {
  for_each_register_strip(panel.rows(), [&](auto n_packets, Index row) {
    scatter_strip<decltype(n_packets)::value>(entries, column + row, panel.data() + row, panel.outerStride());
  });
}

}  // namespace efakit
