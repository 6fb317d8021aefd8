#pragma once

#include <optional>
#include <type_traits>

#include "efakit/retention.hpp"

namespace efakit {

/// What `work` returns, or why it refuses.
template <class Work>
Verdict<std::invoke_result_t<Work>> verdict_of(const Work& work) {
  try {
    return {.result = work(), .reason = {}};
  } catch (const InputError& error) {
    return {.result = {}, .reason = error};
  }
}

/// Adds a rule's verdict to `all`, unless it is there already.
void apply(RetentionRule rule, const Sample& sample, const ParallelOptions& options,
           std::optional<Index> most_factors, Retention& all);

/// Throws InputError if the rule reads eigenvalues or a matrix that the sample does without.
void check_within_reach(RetentionRule rule, const Sample& sample);

}  // namespace efakit
