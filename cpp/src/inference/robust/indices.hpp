#pragma once

#include "efakit/statistics.hpp"
#include "runtime/message.hpp"

namespace efakit {

inline constexpr Message null_model_fits{
    "no_incremental_indices", Kind::note,
    "TLI and CFI are undefined, because the model with no factors already fits.",
    "没有因子的模型已能拟合数据，因此 TLI 和 CFI 没有定义。"};

/// Sets the robust chi-square, its scaling, the RMSEA with its interval, the CFI and the TLI, or adds a note
/// that says why not. The fit has converged, and has rows and degrees of freedom.
void add_robust_statistics(const Fit& fit, Statistics& result);

}  // namespace efakit
