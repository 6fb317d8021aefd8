// The factorisations of kernels/blocks.hpp, for one small problem in each lane.
#include "kernels/blocks.hpp"

namespace efakit {
namespace {

using Doubles = Lanes<double>;

// Jacobi's sweeps converge quadratically, and orders up to 20 take under ten.
constexpr int max_sweeps = 30;

/// (x, y) becomes (c x - s y, s x + c y).
void rotate_pair(Doubles& x, Doubles& y, Doubles cosine, Doubles sine) {
  const Doubles first = x;
  x = mul_add(cosine, first, -sine * y);
  y = mul_add(cosine, y, sine * first);
}

}  // namespace

void interleave(const double* const* sources, const Block<Doubles> block) {
  constexpr int width = Doubles::width;
  Index i = 0;
  for (; i + width <= block.size(); i += width) {
    Eigen::internal::PacketBlock<Doubles::Packet, width> tile;
    for (int k = 0; k < width; ++k) tile.packet[k] = Doubles::load(sources[k] + i).packet;
    Eigen::internal::ptranspose(tile);
    for (int k = 0; k < width; ++k) block.data[i + k] = Doubles::of(tile.packet[k]);
  }
  for (; i < block.size(); ++i) {
    for (int k = 0; k < width; ++k) set_lane(block.data[i], k, sources[k][i]);
  }
}

MaskOf<Doubles> cholesky(const Block<Doubles> square) {
  const Index order = square.rows;
  MaskOf<Doubles> is_definite = !MaskOf<Doubles>{};
  for (Index j = 0; j < order; ++j) {
    Doubles* column = &square(0, j);
    for (Index i = j; i < order; ++i) {
      Doubles sum = -column[i];
      for (Index k = 0; k < j; ++k) sum = mul_add(square(i, k), square(j, k), sum);
      column[i] = -sum;
    }
    is_definite = is_definite && column[j] > 0;
    const Doubles reciprocal = 1 / sqrt(column[j]);
    for (Index i = 0; i < order; ++i) column[i] = i < j ? 0 : column[i] * reciprocal;
  }
  return is_definite;
}

void invert_lower(const Block<Doubles> lower) {
  const Index order = lower.rows;
  for (Index j = 0; j < order; ++j) lower(j, j) = 1 / lower(j, j);
  // Row by row, so that the elements of a row do not wait for one another.
  for (Index i = 1; i < order; ++i) {
    for (Index j = 0; j < i; ++j) {
      Doubles sum = 0;
      for (Index k = j; k < i; ++k) sum = mul_add(lower(i, k), lower(k, j), sum);
      lower(i, j) = -sum * lower(i, i);
    }
  }
}

/// Cyclic Jacobi (Golub and Van Loan 2013, section 8.5). An element that is small already is left alone, so a
/// lane that has converged does not change while it waits.
void diagonalize(const Block<Doubles> square, const Block<Doubles> axes) {
  const Index order = square.rows;
  axes.fill(0);
  for (Index k = 0; k < order; ++k) axes(k, k) = 1;
  bool has_rotated = true;
  for (int sweep = 0; sweep < max_sweeps && has_rotated; ++sweep) {
    has_rotated = false;
    for (Index j = 1; j < order; ++j) {
      for (Index i = 0; i < j; ++i) {
        const Doubles off = square(i, j);
        const auto rotates = abs(off) > epsilon_of<Doubles> * min(abs(square(i, i)), abs(square(j, j)));
        if (!any(rotates)) continue;
        has_rotated = true;
        const Doubles half = 0.5 * (square(j, j) - square(i, i));
        const Doubles radius = sqrt(mul_add(half, half, off * off));
        const Doubles tangent = select(rotates, off / (half + select(half < 0, -radius, radius)), 0);
        const Doubles cosine = select(rotates, 1 / sqrt(mul_add(tangent, tangent, 1)), 1);
        const Doubles sine = tangent * cosine;
        square(i, i) -= tangent * off;
        square(j, j) += tangent * off;
        square(i, j) = square(j, i) = select(rotates, 0, off);
        for (Index k = 0; k < order; ++k) {
          rotate_pair(axes(k, i), axes(k, j), cosine, sine);
          if (k == i || k == j) continue;
          rotate_pair(square(k, i), square(k, j), cosine, sine);
          square(i, k) = square(k, i);
          square(j, k) = square(k, j);
        }
      }
    }
  }
}

}  // namespace efakit
