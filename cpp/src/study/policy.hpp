// The one way from a sample and options to a fit, which every route takes.
#pragma once

#include <optional>

#include "efakit/fit.hpp"
#include "model/fit.hpp"
#include "study/counter.hpp"

namespace efakit {

/// Throws InputError for a count or options that would suit no sample of so many variables.
void validate_request(const FactorCount& count, const FitOptions& options, Index n_variables);

/// `count`, or the convention's own rule in place of the automatic one.
[[nodiscard]] FactorCount under(Convention convention, const FactorCount& count);

/// The options with the method that a valid request tries first.
[[nodiscard]] FitOptions first_settled(const FactorCount& count, const FitOptions& options,
                                       Index n_variables);

struct Decision {
  /// Empty if the rule finds no factors.
  std::optional<Fit> fit;
  Method method = Method::ml;
  /// The fallbacks that were taken, if there is no fit to hold them.
  Findings choices;
};

/// Settles the method and the number of factors of a valid request, and fits them.
[[nodiscard]] Decision decide(const Sample& sample, const FactorCount& count, const FitOptions& options,
                              Counter& counter, Minimizer& minimizer, Prepared* prepared = nullptr);

/// The same, but it refuses a sample in which the rule finds no factors.
[[nodiscard]] Fit fit_or_refuse(const Sample& sample, const FactorCount& count, const FitOptions& options,
                                Minimizer& minimizer, Prepared* prepared = nullptr);

/// A sample without rows does not look for a negative eigenvalue until it is analysed. This does.
[[nodiscard]] Findings matrix_findings(const Sample& sample);

inline void append(Findings& all, const Findings& more) { all.insert(all.end(), more.begin(), more.end()); }

}  // namespace efakit
