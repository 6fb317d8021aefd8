// The loop of a batch or a bootstrap: many samples of one size, under one request.
#pragma once

#include <functional>

#include "efakit/errors.hpp"
#include "model/fit.hpp"

namespace efakit {

struct EachSample {
  Index count;
  Index n_variables;
  /// 0 if each sample has a number of its own.
  Index n_factors;
  /// Valid, and with a settled method.
  const FitOptions& options;
  std::function<Sample(Index item)> make;
  /// `prepared` is for estimate(), and may be null.
  std::function<void(Index item, const Sample& sample, Prepared* prepared, int worker)> use;
  /// Takes what either of them threw. The other items go on.
  std::function<void(Index item, const InputError& error)> refuse;
  /// If not null, what is prepared is rotated near these loadings.
  const Matrix* reference = nullptr;
};

/// Makes and uses each sample, on several threads, and counts the progress. Small samples are prepared
/// several at a time, one in each vector lane. What an item gets depends neither on its place nor on the
/// threads.
void for_each_sample(const EachSample& each, int n_workers);

}  // namespace efakit
