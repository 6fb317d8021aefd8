// What the C interface's handles hold, and the boundary that every call passes.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "efakit/efakit.h"
#include "efakit/execution.hpp"
#include "efakit/scores.hpp"
#include "efakit/storage.hpp"

namespace efakit::c {

/// A costly result, which any thread may be the first to ask for.
template <class T>
class Once {
 public:
  template <class Compute>
  T get(const Compute& compute) const {
    const std::scoped_lock lock(mutex_);
    if (!value_) value_ = compute();
    return *value_;
  }
  [[nodiscard]] std::optional<T> if_known() const {
    const std::scoped_lock lock(mutex_);
    return value_;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::optional<T> value_;
};

}  // namespace efakit::c

struct efakit_options {
  efakit::SampleOptions sample;
  std::optional<double> n_obs;
  bool copy = true;
  efakit::Labels labels;
  efakit::FactorCount n_factors;
  efakit::FitOptions fit;
  efakit::ScoreMethod score_method = efakit::ScoreMethod::regression;
  double level = 0.95;
  bool corr = false;
  efakit::Encoding encoding = efakit::Encoding::json;
  int n_threads = 0;
};

struct efakit_sample {
  /// The copy that the sample views, if there is one.
  std::shared_ptr<const void> rows;
  efakit::Sample sample;
  efakit::Labels labels;
};

struct efakit_fit {
  efakit_sample source;
  efakit::Fit fit;
  efakit::c::Once<efakit::Statistics> statistics;
  efakit::c::Once<efakit::StandardErrors> errors;
};

struct efakit_scorer {
  std::shared_ptr<const void> rows;
  efakit::Scorer scorer;
};

struct efakit_result {
  efakit::Matrix numbers;
  /// Rows, which may differ in length.
  std::vector<std::vector<std::string>> texts;
};

namespace efakit::c {

/// The caller broke the interface's rules.
struct ArgumentError : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

template <class T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) throw ArgumentError(std::string("The argument '") + name + "' is null.");
  return *pointer;
}

/// The length of the array at `values`.
[[nodiscard]] std::size_t length_of(const void* values, std::int64_t count, const char* name);
[[nodiscard]] DataView view_of(const efakit_data* data, const char* name);

/// The code of the exception that is being handled, whose message it keeps for this thread.
[[nodiscard]] int failure() noexcept;

template <class Work>
int guarded(const Work& work) noexcept {
  try {
    work();
    return EFAKIT_OK;
  } catch (...) {
    return failure();
  }
}

/// Hands out the new handle that make(options) returns, on the options' threads.
template <class Handle, class Make>
int created(Handle** out, const efakit_options* options, const Make& make) {
  return guarded([&] {
    required(out, "result") = nullptr;
    const efakit_options defaults;
    const efakit_options& chosen = options != nullptr ? *options : defaults;
    const ExecutionScope scope({.n_threads = chosen.n_threads});
    *out = new Handle(make(chosen));
  });
}

}  // namespace efakit::c
