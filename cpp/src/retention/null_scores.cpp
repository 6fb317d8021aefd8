#include "retention/null_scores.hpp"

#include <vector>

#include "correlation/ordinal/coded_sample.hpp"
#include "correlation/state.hpp"
#include "runtime/parallel.hpp"

namespace efakit {

RowSelection used_rows(const Sample& sample) {
  const UsedRows& rows = sample.state().rows;
  RowSelection selection{.rows = std::vector<Index>(rows.count),
                         .weights = to_vector(map(rows.root_weights).cwiseAbs2())};
  for (Index k = 0; k < rows.count; ++k) selection.rows[k] = rows.position(k);
  return selection;
}

NullScores::NullScores(const Sample& sample)
    : sample_(sample), data_(sample.data().value_or(DataView())), rows_(used_rows(sample)) {}

ArrayXd NullScores::of(Index column) const {
  checkpoint();
  const Index n = std::ssize(rows_.rows);
  const Correlation method = sample_.summary().method;
  if (method == Correlation::pearson) {
    const ArrayXd values = ArrayXd::NullaryExpr(n, [&](Index k) { return data_(rows_.rows[k], column); });
    return (values - sample_.mean()[column]) / sample_.std_dev()[column];
  }
  const CodedSample coded = code_sample(data_.block(0, column, data_.rows(), 1), rows_, method);
  const CodedColumn& own = coded.columns[0];
  Vector scores = own.latent
                      ? standard_scores(to_vector(own.latent->scores), own.coding.counts, Scoring::values)
                      : own.scores;
  scores.resize(own.coding.n_levels());
  scores.push_back(not_a_number);
  return ArrayXd::NullaryExpr(n, [&](Index k) { return scores[own.coding.codes[k]]; });
}

}  // namespace efakit
