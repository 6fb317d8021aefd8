#pragma once

#include <vector>

#include "scoring/model.hpp"

namespace efakit {

/// Reads rows as the standardised values that a ScoringModel is about. NaN and infinity stay as they are.
class Standardizer {
 public:
  /// Subtracts `centre` and multiplies by `scale`.
  Standardizer(VectorXd centre, VectorXd scale);
  /// The sample has means.
  explicit Standardizer(const ScoringModel& model);

  [[nodiscard]] const VectorXd& centre() const { return centre_; }
  [[nodiscard]] const VectorXd& scale() const { return scale_; }
  /// Whether some variables are ranks or categories, of which the centre and the scale say nothing.
  [[nodiscard]] bool recodes() const { return !recodings_.empty(); }

  /// Multiplies each variable's values by a further factor.
  void rescale(const VectorXd& factors);

  /// Reads a block whose first column is the variable `first`, into out(row, variable) or out(variable, row).
  void pack(DataView block, Index first, Out out) const;
  void pack_transposed(DataView block, Index first, Out out) const;

 private:
  /// A line through the points (values, scores), level beyond both ends.
  struct Recoding {
    Vector values;
    VectorXd scores;

    void apply(double* column, Index count, Index stride) const;
  };

  void recode(Index variable, const Vector& values, const VectorXd& scores);

  VectorXd centre_;
  VectorXd scale_;
  /// Empty, or one for each variable: without values if it is continuous.
  std::vector<Recoding> recodings_;
};

/// Throws InputError unless the data have a column for each variable.
void check_width(DataView data, Index n_variables);
/// Throws InputError, naming the columns, if the standardised row at `position` has infinite values.
void refuse_infinity(const VectorXd& row, Index position);

}  // namespace efakit
