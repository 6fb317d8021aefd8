// The unknowns are the lower triangle of E, with its diagonal halved, which makes the equations symmetric.
#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "correlation/incomplete/information.hpp"
#include "efakit/memory.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/products.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

constexpr Index panel = 48;
constexpr Index gathered_rows = 256;

Index triangle(Index size) { return size * (size + 1) / 2; }
Index place(Index a, Index b) { return triangle(std::max(a, b)) + std::min(a, b); }

/// A pattern that lacks two variables, and its C for them.
struct Share {
  const FilledPattern* pattern;
  double covariance;
};

/// The sum of C_gh W over the rows that lack both g and h.
class SharedMoments {
 public:
  explicit SharedMoments(Index size)
      : rows_(size, gathered_rows), scaled_(size, gathered_rows), sum_(size, size) {}

  const MatrixXd& of(const std::vector<Share>& shares) {
    sum_.setZero();
    Index count = 0;
    const auto flush = [&] {
      outer_lower(scaled_.leftCols(count), rows_.leftCols(count), sum_, Into::add);
      count = 0;
    };
    for (const auto& [pattern, covariance] : shares) {
      for (const auto& row : pattern->rows.colwise()) {
        if (count == gathered_rows) flush();
        rows_.col(count) = row;
        scaled_.col(count++) = covariance * row;
      }
      const std::vector<Index>& gaps = pattern->gaps;
      const double weight = covariance * pattern->weight / 2;
      for (Index b = 0; b < std::ssize(gaps); ++b) {
        for (Index a = b; a < std::ssize(gaps); ++a)
          sum_(gaps[a], gaps[b]) += weight * pattern->covariance(a, b);
      }
    }
    flush();
    mirror_lower(sum_);
    return sum_;
  }

 private:
  MatrixXd rows_;
  MatrixXd scaled_;
  MatrixXd sum_;
};

/// For each g from h on, the patterns that lack both.
std::vector<std::vector<Share>> shares_with(const FimlEstimate& estimate, Index h) {
  std::vector<std::vector<Share>> shares(estimate.moments.rows());
  for (const FilledPattern& pattern : estimate.patterns) {
    const Index b = std::ranges::find(pattern.gaps, h) - pattern.gaps.begin();
    for (Index a = b; a < std::ssize(pattern.gaps); ++a)
      shares[pattern.gaps[a]].push_back({.pattern = &pattern, .covariance = pattern.covariance(a, b)});
  }
  return shares;
}

/// The missing information is this plus its transpose.
MatrixXd half_missing_information(const FimlEstimate& estimate) {
  const Index size = estimate.moments.rows();
  MatrixXd half = MatrixXd::Zero(triangle(size), triangle(size));
  SharedMoments shared(size);
  for (Index h = 0; h < size; ++h) {
    const auto shares = shares_with(estimate, h);
    for (Index g = h; g < size; ++g) {
      if (shares[g].empty()) continue;
      checkpoint();
      const MatrixXd& sum = shared.of(shares[g]);
      for (Index y = 0; y < size; ++y) {
        const double times = (g == h ? 0.5 : 1) * (y == h ? 2 : 1);
        auto column = half.col(place(h, y));
        column.segment(triangle(g), g + 1) += times * sum.col(y).head(g + 1);
        for (Index x = g; x < size; ++x) column[triangle(x) + g] += times * sum(x, y);
      }
    }
  }
  return half;
}

/// The lower triangle.
MatrixXd information_matrix(const FimlEstimate& estimate) {
  const MatrixXd& moments = estimate.moments;
  MatrixXd information = half_missing_information(estimate);
  for (Index a = 0; a < moments.rows(); ++a) {
    for (Index c = a; c < moments.rows(); ++c) {
      for (Index b = 0; b <= a; ++b) {
        for (Index d = c == a ? b : 0; d <= c; ++d) {
          const Index row = triangle(c) + d;
          const Index col = triangle(a) + b;
          const double complete = (moments(c, a) * moments(d, b)) + (moments(c, b) * moments(d, a));
          information(row, col) =
              (estimate.weight * complete) - information(row, col) - information(col, row);
        }
      }
    }
  }
  return information;
}

class Factored final : public ObservedInformation {
 public:
  explicit Factored(const FimlEstimate& estimate)
      : moments_(estimate.moments), factor_(information_matrix(estimate)) {
    if (!cholesky(factor_)) refuse_flat_likelihood();
    for (Index first = 0; first < factor_.rows(); first += panel) {
      const Index width = std::min(panel, factor_.rows() - first);
      invert_lower(factor_.block(first, first, width, width));
    }
  }

  void solve(Out scores) const override {
    const Index size = moments_.rows();
    MatrixXd packed(factor_.rows(), scores.cols());
    for (Index i = 0; i < scores.cols(); ++i) {
      for (Index a = 0; a < size; ++a)
        packed.col(i).segment(triangle(a), a + 1) = scores.col(i).segment(a * size, a + 1);
    }
    substitute(packed);
    // E is an upper triangle plus its transpose.
    MatrixXd upper = MatrixXd::Zero(size, size);
    MatrixXd product(size, size);
    for (Index i = 0; i < scores.cols(); ++i) {
      for (Index a = 0; a < size; ++a) upper.col(a).head(a + 1) = packed.col(i).segment(triangle(a), a + 1);
      Out change(&scores(0, i), size, size, size);
      change = upper + upper.transpose();
      multiply(moments_, change, product);
      outer_lower(product, moments_, change);
      mirror_lower(change);
    }
  }

 private:
  /// Forwards and back, a panel at a time, so that all the work is in matrix products.
  void substitute(MatrixXd& values) const {
    const Index order = factor_.rows();
    MatrixXd forward(order, values.cols());
    Index first = 0;
    for (; first < order; first += panel) {
      const Index width = std::min(panel, order - first);
      const Index rest = order - first - width;
      const Out part = forward.middleRows(first, width);
      multiply(factor_.block(first, first, width, width), values.middleRows(first, width), part);
      if (rest > 0)
        multiply(factor_.block(first + width, first, rest, width), part, values.bottomRows(rest),
                 Into::subtract);
    }
    for (first -= panel; first >= 0; first -= panel) {
      const Index width = std::min(panel, order - first);
      const Index rest = order - first - width;
      const Out part = forward.middleRows(first, width);
      if (rest > 0)
        cross(factor_.block(first + width, first, rest, width), values.bottomRows(rest), part,
              Into::subtract);
      cross(factor_.block(first, first, width, width), part, values.middleRows(first, width));
    }
  }

  const MatrixXd& moments_;
  /// The Cholesky factor, with each diagonal block inverted.
  MatrixXd factor_;
};

}  // namespace

double flops_by_factoring(const FimlEstimate& estimate, Index n_scores) {
  const auto order = static_cast<double>(triangle(estimate.moments.rows()));
  return order * order * ((order / 3) + (2 * static_cast<double>(n_scores)));
}

std::unique_ptr<ObservedInformation> factored_information(const FimlEstimate& estimate) {
  require_memory(std::pow(static_cast<double>(triangle(estimate.moments.rows())), 2),
                 "FIML's information matrix");
  return std::make_unique<Factored>(estimate);
}

}  // namespace efakit
