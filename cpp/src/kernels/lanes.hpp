// One problem in each lane of a vector register. Code that is written for a `Real` runs on one problem as
// double, and on several as Lanes<double> or Lanes<float>. A branch becomes a mask and select().
//
// Every operation treats the lanes alike and apart, so a result depends neither on its lane nor on what the
// others hold, even NaN. The width follows the compiler's flags: keep these types out of shared interfaces.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <type_traits>

#ifdef EFAKIT_SERVES_SEVERAL_LEVELS
#error "This file serves several levels, but uses vectors. Add it to the first list in cmake/library.cmake."
#endif

namespace efakit {

/// The widest vector of T that divides `Most` numbers.
template <class T, int Most = 64>
struct Lanes {
  using Scalar = T;
  using Packet = typename Eigen::internal::find_best_packet<T, Most>::type;
  static constexpr int width = Eigen::internal::unpacket_traits<Packet>::size;

  /// The outcome of a comparison, lane by lane. `Mask{}` is false in all. Both sides of && and || are
  /// evaluated.
  struct Mask {
    Packet bits = Eigen::internal::pset1<Packet>(0);

    friend Mask operator&&(Mask a, Mask b) { return {Eigen::internal::pand(a.bits, b.bits)}; }
    friend Mask operator||(Mask a, Mask b) { return {Eigen::internal::por(a.bits, b.bits)}; }
    friend Mask operator!(Mask a) {
      return {Eigen::internal::pandnot(Eigen::internal::ptrue(a.bits), a.bits)};
    }
    friend Lanes select(Mask mask, Lanes yes, Lanes no) {
      return of(Eigen::internal::pselect(mask.bits, yes.packet, no.packet));
    }
    friend bool any(Mask mask) { return Eigen::internal::predux_any(mask.bits); }
    friend bool all(Mask mask) { return !any(!mask); }
    friend bool lane(Mask mask, int index) { return lane(select(mask, 1, 0), index) > 0; }
  };

  Packet packet;

  /// Leaves the lanes unset, as `double x;` does.
  Lanes() = default;
  /// The same number in every lane.
  template <class Number>
    requires std::is_arithmetic_v<Number>
  Lanes(Number value) : packet(Eigen::internal::pset1<Packet>(static_cast<T>(value))) {}

  static Lanes of(Packet packet) {
    Lanes lanes;
    lanes.packet = packet;
    return lanes;
  }
  static Lanes load(const T* values) { return of(Eigen::internal::ploadu<Packet>(values)); }
  void store(T* values) const { Eigen::internal::pstoreu(values, packet); }

  /// The sum of the parts of a vector that is some times as wide.
  template <class Wider>
  EIGEN_ALWAYS_INLINE static Lanes folded(Wider wider) {
    if constexpr (Wider::width == width) {
      return of(wider.packet);
    } else {
      return folded(Lanes<T, Wider::width / 2>::of(Eigen::internal::predux_half_dowto4(wider.packet)));
    }
  }
  /// Lane k gets the sum over the lanes of each[k].
  EIGEN_ALWAYS_INLINE static Lanes sums(const Lanes (&each)[width]) {
    Eigen::internal::PacketBlock<Packet, width> tile;
    for (int k = 0; k < width; ++k) tile.packet[k] = each[k].packet;
    Eigen::internal::ptranspose(tile);
    for (int half = width / 2; half > 0; half /= 2) {
      for (int k = 0; k < half; ++k)
        tile.packet[k] = Eigen::internal::padd(tile.packet[k], tile.packet[k + half]);
    }
    return of(tile.packet[0]);
  }

  friend T lane(const Lanes& a, int index) { return reinterpret_cast<const T*>(&a)[index]; }
  friend void set_lane(Lanes& a, int index, double value) {
    reinterpret_cast<T*>(&a)[index] = static_cast<T>(value);
  }
  /// Over the lanes.
  friend T sum(Lanes a) { return Eigen::internal::predux(a.packet); }
  friend T largest(Lanes a) { return Eigen::internal::predux_max(a.packet); }

  friend Lanes operator+(Lanes a, Lanes b) { return of(Eigen::internal::padd(a.packet, b.packet)); }
  friend Lanes operator-(Lanes a, Lanes b) { return of(Eigen::internal::psub(a.packet, b.packet)); }
  friend Lanes operator*(Lanes a, Lanes b) { return of(Eigen::internal::pmul(a.packet, b.packet)); }
  friend Lanes operator/(Lanes a, Lanes b) { return of(Eigen::internal::pdiv(a.packet, b.packet)); }
  friend Lanes operator-(Lanes a) { return of(Eigen::internal::pnegate(a.packet)); }
  Lanes& operator+=(Lanes b) { return *this = *this + b; }
  Lanes& operator-=(Lanes b) { return *this = *this - b; }
  Lanes& operator*=(Lanes b) { return *this = *this * b; }
  Lanes& operator/=(Lanes b) { return *this = *this / b; }

  friend Mask operator<(Lanes a, Lanes b) { return {Eigen::internal::pcmp_lt(a.packet, b.packet)}; }
  friend Mask operator<=(Lanes a, Lanes b) { return {Eigen::internal::pcmp_le(a.packet, b.packet)}; }
  friend Mask operator>(Lanes a, Lanes b) { return b < a; }
  friend Mask operator>=(Lanes a, Lanes b) { return b <= a; }
  friend Mask equal(Lanes a, Lanes b) { return {Eigen::internal::pcmp_eq(a.packet, b.packet)}; }

  /// a b + c, fused where the processor can.
  friend Lanes mul_add(Lanes a, Lanes b, Lanes c) {
    return of(Eigen::internal::pmadd(a.packet, b.packet, c.packet));
  }
  friend Lanes min(Lanes a, Lanes b) { return of(Eigen::internal::pmin(a.packet, b.packet)); }
  friend Lanes max(Lanes a, Lanes b) { return of(Eigen::internal::pmax(a.packet, b.packet)); }
  friend Lanes abs(Lanes a) { return of(Eigen::internal::pabs(a.packet)); }
  friend Lanes sqrt(Lanes a) { return of(Eigen::internal::psqrt(a.packet)); }
  friend Lanes log(Lanes a) { return of(Eigen::internal::plog(a.packet)); }
  friend Lanes exp(Lanes a) { return of(Eigen::internal::pexp(a.packet)); }
};

// The same vocabulary for one problem. Call all of it unqualified, after `using namespace lanewise;`.
namespace lanewise {

using std::abs;
using std::exp;
using std::log;
using std::sqrt;

inline double select(bool mask, double yes, double no) { return mask ? yes : no; }
inline bool any(bool mask) { return mask; }
inline bool all(bool mask) { return mask; }
inline bool lane(bool mask, int /*index*/) { return mask; }
inline double lane(double a, int /*index*/) { return a; }
inline void set_lane(double& a, int /*index*/, double value) { a = value; }
inline bool equal(double a, double b) { return a == b; }
inline double mul_add(double a, double b, double c) { return (a * b) + c; }
inline double min(double a, double b) { return std::min(a, b); }
inline double max(double a, double b) { return std::max(a, b); }

}  // namespace lanewise

template <class Real>
inline constexpr int width_of = 1;
template <class T>
inline constexpr int width_of<Lanes<T>> = Lanes<T>::width;

/// bool, or a mask of lanes.
template <class Real>
using MaskOf = decltype(Real() < Real());

/// The number in one lane: double or float.
template <class Real>
using ScalarOf = std::conditional_t<std::is_same_v<Real, Lanes<float>>, float, double>;

}  // namespace efakit
