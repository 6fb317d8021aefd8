// Given a row's values, its factors have the covariance V = M^-1, with M = I + L_o'Psi_o^-1 L_o, and the mean
// V L_o'Psi_o^-1 (z_o - mu_o). The gradient is that of the expected complete-data deviance (Fisher's
// identity), which is a regression of each variable on the factors, over the rows that have it.
#include "extraction/incomplete/likelihood.hpp"

#include <cmath>

#include "data/segments.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/products.hpp"
#include "runtime/checks.hpp"

namespace efakit {
namespace {

// The factors' means have errors of epsilon / psi, which the gradient divides by psi again. Under this
// uniqueness that nears the default tolerance, so one step of iterative refinement takes the first 1 / psi
// out.
constexpr double refined_uniqueness = 1e-3;

// A hundred times what a variable on the least bound adds to L'Psi^-1 L.
constexpr double largest_information = 1e11;

Index triangle_size(Index order) { return order * (order + 1) / 2; }

void unpack_triangle(const VectorXd& packed, MatrixXd& square) {
  const double* value = packed.data();
  for (Index b = 0; b < square.cols(); ++b) {
    for (Index a = b; a < square.rows(); ++a) square(a, b) = square(b, a) = *value++;
  }
}

/// Adds scale * vector vector' to a packed lower triangle.
void add_packed_square(const double* vector, Index order, double scale, double* packed) {
  for (Index b = 0; b < order; ++b) {
    const double factor = scale * vector[b];
    for (Index a = b; a < order; ++a) *packed++ += factor * vector[a];
  }
}

VectorXd sum_of_columns(const MatrixXd& terms) {
  VectorXd total = VectorXd::Zero(terms.rows());
  for (Index k = 0; k < terms.cols(); ++k) total += terms.col(k);
  return total;
}

}  // namespace

RowLikelihood::RowLikelihood(const ObservedValues& observed, Index n_factors)
    : observed_(observed), n_factors_(n_factors) {
  const Index size = whole_packets(triangle_size(n_factors + 1));
  // The steps of a descent keep a whole square for each variable.
  require_memory(
      static_cast<double>(size) * static_cast<double>((3 * observed.n_variables()) + observed.n_patterns()),
      "the likelihood of the incomplete rows");
  variable_terms_.resize(size, observed.n_variables());
  pattern_terms_.resize(size, observed.n_patterns());
  log_determinants_.resize(observed.n_patterns());
  scores_.resize(n_factors + 1, observed.rows.cols());
}

double RowLikelihood::flops() const {
  const auto order = static_cast<double>(n_factors_ + 1);
  const auto n_sums = static_cast<double>(observed_.variables_of_pattern.n_listed() +
                                          observed_.patterns_of_variable.n_listed());
  const auto n_items = static_cast<double>(observed_.n_patterns() + observed_.n_variables());
  return (4 * order * static_cast<double>(observed_.rows.size())) + (2 * order * order * n_sums) +
         (n_items * (2000 + (100 * order * order)));
}

void RowLikelihood::weigh_variables(const RowModel& point) {
  weighted_ = point.slopes().array().colwise() / point.uniquenesses().array();
  variable_terms_.setZero();
  VectorXd slopes;
  for (Index j = 0; j < weighted_.rows(); ++j) {
    slopes = point.slopes().row(j);
    add_packed_square(slopes.data(), slopes.size(), 1 / point.uniquenesses()[j], &variable_terms_(0, j));
  }
  variable_total_ = sum_of_columns(variable_terms_);
}

void RowLikelihood::infer_factors(Index first_pattern, Index n_patterns, bool refines) {
  const Index m = n_factors_;
  VectorXd packed;
  MatrixXd information(m + 1, m + 1);
  MatrixXd covariance = MatrixXd::Zero(m + 1, m + 1);
  VectorXd pull(m);
  const auto inverse = covariance.topLeftCorner(m, m);
  for (Index g = first_pattern; g < first_pattern + n_patterns; ++g) {
    if (g % 1024 == 1023) checkpoint();
    observed_.variables_of_pattern.sum(g, variable_terms_, variable_total_, packed);
    unpack_triangle(packed, information);
    information.diagonal().array() += 1;
    covariance.topLeftCorner(m, m) = information.topLeftCorner(m, m);
    log_determinants_[g] = invert_definite(covariance.topLeftCorner(m, m));
    double* terms = &pattern_terms_(0, g);
    for (Index b = 0, k = 0; b <= m; ++b) {
      for (Index a = b; a <= m; ++a) terms[k++] = observed_.pattern_weights[g] * covariance(a, b);
    }
    for (Index i = observed_.first_rows[g]; i < observed_.first_rows[g + 1]; ++i) {
      auto score = scores_.col(i).head(m);
      const double root_weight = scores_(m, i) = observed_.rows(observed_.n_variables(), i);
      pull = score - (root_weight * information.col(m).head(m));
      multiply(inverse, pull, score);
      if (refines) {
        multiply(information.topLeftCorner(m, m), score, pull, Into::subtract);
        multiply(inverse, pull, score, Into::add);
      }
      add_packed_square(&scores_(0, i), m + 1, 1, terms);
    }
  }
}

double RowLikelihood::evaluate(const RowModel& point, RowModel& gradient) {
  const Index m = n_factors_;
  const auto psi = point.uniquenesses().array();
  const auto shares = observed_.shares.array();
  weigh_variables(point);
  cross(weighted_.leftCols(m), observed_.values(), scores_.topRows(m));
  pattern_terms_.setZero();
  const bool refines = psi.minCoeff() < refined_uniqueness;
  for_each_segment(observed_.n_patterns(), flops() / 2,
                   [&](Span part) { infer_factors(part.first, part.size, refines); });
  pattern_total_ = sum_of_columns(pattern_terms_);

  // With A a variable's factor moments and c its cross-products with them, its residuals have the expected
  // sum of squares share - 2 b'c + b'A b.
  gradient.values.resize(point.values.rows(), m + 2);
  outer(observed_.values(), scores_, gradient.slopes());
  VectorXd squares(psi.size());
  for_each_segment(psi.size(), flops() / 2, [&](Span part) {
    VectorXd packed;
    MatrixXd moments;
    VectorXd slopes;
    VectorXd fitted(m + 1);
    for (Index j = part.first; j < part.first + part.size; ++j) {
      factor_moments(j, packed, moments);
      slopes = point.slopes().row(j);
      multiply(moments, slopes, fitted);
      squares[j] = shares[j];
      const double twice = 2 / psi[j];
      for (Index k = 0; k <= m; ++k) {
        double& element = gradient.values(j, k);
        squares[j] += slopes[k] * (fitted[k] - (2 * element));
        element = twice * (fitted[k] - element);
      }
    }
  });
  squares = squares.cwiseMax(0);
  gradient.uniquenesses() = (shares - (squares.array() / psi)) / psi;

  // The sums have then lost their digits, and a descent must not take their errors for a gain.
  if (variable_total_.cwiseAbs().maxCoeff() > largest_information * static_cast<double>(psi.size()))
    return infinity;

  // In this form an error in the factors' means enters the value only by its square.
  MatrixXd all(m + 1, m + 1);
  unpack_triangle(pattern_total_, all);
  return ((shares * (psi.log() - 1)) + (squares.array() / psi)).sum() +
         observed_.pattern_weights.dot(log_determinants_) + all.diagonal().head(m).sum() -
         static_cast<double>(m);
}

void RowLikelihood::factor_moments(Index variable, VectorXd& packed, MatrixXd& moments) const {
  observed_.patterns_of_variable.sum(variable, pattern_terms_, pattern_total_, packed);
  moments.resize(n_factors_ + 1, n_factors_ + 1);
  unpack_triangle(packed, moments);
}

MatrixXd RowLikelihood::posterior_covariance() const {
  MatrixXd moments(n_factors_ + 1, n_factors_ + 1);
  unpack_triangle(pattern_total_, moments);
  outer(scores_, scores_, moments, Into::subtract);
  return moments.topLeftCorner(n_factors_, n_factors_);
}

}  // namespace efakit
