#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "inference/wishart.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/products.hpp"
#include "retention/null_model.hpp"
#include "runtime/draws.hpp"
#include "runtime/parallel.hpp"

namespace efakit {
namespace {

constexpr double flops_per_normal = 100;

double wishart_flops(Index size) {
  const auto p = static_cast<double>(size);
  return p * p * (p + (flops_per_normal / 2));
}

/// `root` is a Cholesky factor of the variables' correlations, or null if they are independent.
NullModel tall_null(Index p, double df, const std::shared_ptr<const MatrixXd>& root = {}) {
  auto draw = [df, root, factor = MatrixXd(p, p), scale = ArrayXd(p)](Random& random,
                                                                      MatrixXd& corr) mutable {
    draw_wishart_factor(random, df, factor);
    if (root) {
      multiply(*root, factor, corr);
      factor = corr;
    }
    outer_lower(factor, corr);
    scale = corr.diagonal().array().sqrt().inverse();
    for (Index j = 0; j < corr.cols(); ++j) {
      const Index length = corr.rows() - j;
      corr.col(j).tail(length).array() *= scale[j] * scale.tail(length);
    }
  };
  return {.size = p, .flops = wishart_flops(p), .draw = std::move(draw)};
}

/// A standardised column is a uniform direction u in the df = n - 1 dimensions left by centring, and the
/// sum of u u' over the columns has the nonzero eigenvalues of R.
/// `loadings` are in units of the unique deviations, and have no columns if the variables are independent.
NullModel wide_null(const MatrixXd& loadings, Index df) {
  constexpr Index block_columns = 256;
  const Index p = loadings.rows();
  auto draw = [p, loadings, factors = MatrixXd(df, loadings.cols()), buffer = MatrixXd(df, block_columns)](
                  Random& random, MatrixXd& gram) mutable {
    gram.setZero();
    if (factors.size() > 0) draw_normals(random, {factors.data(), factors.data() + factors.size()});
    for (Index left = p; left > 0; left -= buffer.cols()) {
      checkpoint();
      auto block = buffer.leftCols(std::min(left, buffer.cols()));
      draw_normals(random, {block.data(), block.data() + block.size()});
      if (factors.size() > 0) outer(factors, loadings.middleRows(p - left, block.cols()), block, Into::add);
      for (auto column : block.colwise()) column *= 1 / column.norm();
      outer_lower(block, gram, Into::add);
    }
  };
  const auto n = static_cast<double>(df);
  return {.size = df, .flops = static_cast<double>(p) * n * (n + flops_per_normal), .draw = std::move(draw)};
}

/// The sum of very many u u' as p I / d + c (W / tr W - I / d), with W Wishart on v degrees of freedom.
/// Both are invariant under rotation, so their elements have the same first three joint moments when
/// c^2 (d + 2) = p (v d + 2) and c (d + 4) = v d + 4.
NullModel very_wide_null(Index p, Index df) {
  const auto trace = static_cast<double>(p);
  const auto d = static_cast<double>(df);
  const double half_sum = trace * (d + 4) / (2 * (d + 2));
  const double c = half_sum + std::sqrt((half_sum * half_sum) - (2 * trace / (d + 2)));
  auto draw = [=, factor = MatrixXd(df, df)](Random& random, MatrixXd& gram) mutable {
    draw_wishart_factor(random, ((c * (d + 4)) - 4) / d, factor);
    factor *= std::sqrt(c / factor.squaredNorm());
    outer_lower(factor, gram);
    gram.diagonal().array() += (trace - c) / d;
  };
  return {.size = df, .flops = wishart_flops(df), .draw = std::move(draw)};
}

}  // namespace

NullModel normal_null(Index n_variables, double n_obs) {
  const auto p = static_cast<double>(n_variables);
  if (n_obs - 1 >= p) return tall_null(n_variables, n_obs - 1);
  const Index df = std::max<Index>(std::lround(n_obs - 1), 1);
  const bool very_wide = n_variables >= 20 * df && n_variables * df >= 200'000;
  return very_wide ? very_wide_null(n_variables, df) : wide_null(MatrixXd(n_variables, 0), df);
}

NullModel normal_null(const MatrixXd& loadings, const VectorXd& uniquenesses, double n_obs) {
  const Index p = loadings.rows();
  const MatrixXd scaled = loadings.array().colwise() * uniquenesses.array().rsqrt();
  if (n_obs - 1 < static_cast<double>(p))
    return wide_null(scaled, std::max<Index>(std::lround(n_obs - 1), 1));
  auto root = std::make_shared<MatrixXd>(outer(scaled, scaled));
  root->diagonal().array() += 1;
  static_cast<void>(cholesky(*root));
  return tall_null(p, n_obs - 1, root);
}

}  // namespace efakit
