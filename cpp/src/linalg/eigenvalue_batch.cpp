#include "linalg/eigenvalue_batch.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "linalg/decompositions.hpp"

namespace efakit {

EigenvalueBatch::EigenvalueBatch(Index size) : size_(size) {
  if (capacity(size) > 1) waiting_.setZero(whole_packets(1), size * size);
  diagonals_.setZero(batch_size, size);
  couplings_.setZero(batch_size, size);
}

void EigenvalueBatch::add(const In& symmetric) {
  if (capacity(size_) == 1) {
    diagonals_.row(count_++) = eigenvalues_of(symmetric).transpose();
    return;
  }
  const Index lane = count_++ % waiting_.rows();
  for (Index j = 0; j < size_; ++j) {
    for (Index i = j; i < size_; ++i) waiting_(lane, i + (j * size_)) = symmetric(i, j);
  }
  if (lane == waiting_.rows() - 1)
    tridiagonalize_interleaved(waiting_, count_ - 1 - lane, diagonals_, couplings_);
}

MatrixXd EigenvalueBatch::solve() {
  if (capacity(size_) > 1) {
    if (const Index used = count_ % waiting_.rows(); used > 0) {
      waiting_.bottomRows(waiting_.rows() - used).setZero();
      tridiagonalize_interleaved(waiting_, count_ - used, diagonals_, couplings_);
    }
    diagonalize_interleaved(diagonals_, couplings_);
  }
  MatrixXd values = diagonals_.topRows(std::exchange(count_, 0)).transpose();
  for (auto column : values.colwise()) std::sort(column.data(), column.data() + size_, std::greater());
  diagonals_.setZero();
  couplings_.setZero();
  return values;
}

}  // namespace efakit
