#include "extraction/large/moves.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

#include "linalg/cholesky.hpp"
#include "linalg/products.hpp"

namespace efakit::large {
namespace {

// The other factors adapt to an exchange. On daily returns that made up for up to a seventh of the loss.
constexpr double hopeful_share = 0.8;
// The seeds of the candidates. With the guards, each of the other two makes whole registers of 16 floats.
constexpr Index n_guards = 3;
constexpr Index n_variables = 29;
constexpr Index n_kept = 13;
// More than a few pairs and groups account for.
constexpr Index many_variables = 16;
// A variable whose leverage, l_i'C^-1 l_i / psi_i, is above this shares a factor with few others.
constexpr double high_leverage = 0.2;

/// Puts `column` in place of a direction among the factors, and that in place of the guard most like it.
void replace(const VectorXd& direction, const VectorXd& column, Position& position) {
  const VectorXd dropped = multiply(position.point, direction);
  outer(VectorXd(column - dropped), direction, position.point, Into::add);
  Index guard = 0;
  cross(position.guards, column).col(0).cwiseAbs().maxCoeff(&guard);
  position.guards.col(guard) = dropped.normalized();
}

}  // namespace

Moves::Moves(const Likelihood& likelihood, Position optimum, const std::vector<Candidate>& earlier)
    : likelihood_(likelihood), optimum_(std::move(optimum)) {
  const Parameters point = likelihood.parameters(optimum_.point);
  uniquenesses_ = point.uniquenesses().cwiseMax(likelihood.floors());
  weigh_factors(point.loadings());
  const Remainder remainder(likelihood, optimum_.point, uniquenesses_);
  MatrixXd seeds(optimum_.point.rows(), std::min(std::ssize(earlier), n_kept));
  for (Index k = 0; k < seeds.cols(); ++k) seeds.col(k) = earlier.data()[k].column;
  if (earlier.empty()) {
    Screening screening = remainder.screen(n_variables, hopeful_share * drops_[0].loss);
    seeds = std::move(screening.columns);
    is_rugged_ = screening.n_hopeful >= many_variables;
  }
  seeds.conservativeResize(Eigen::NoChange, seeds.cols() + n_guards);
  seeds.rightCols(n_guards) = optimum_.guards.leftCols(n_guards);
  candidates_ = remainder.candidates(std::move(seeds), 2 * optimum_.frame.weakest());
  for (std::size_t drop = 0; drop < drops_.size(); ++drop) {
    for (std::size_t k = 0; k < candidates_.size() && candidates_[k].gain > hopeful_share * drops_[drop].loss;
         ++k)
      exchanges_.push_back({drop, k, drops_[drop].loss - candidates_[k].gain});
  }
  std::ranges::stable_sort(exchanges_, {}, &Exchange::rise);
}

/// Without the direction u, f rises by the sum of ln(1 + (l_i'u)^2 / psi_i), less ln(u'C u). A factor that a
/// few variables hold has a large eigenvalue and mixes with the others, but may be worth little.
void Moves::weigh_factors(const In& loadings) {
  const Index n_factors = loadings.cols();
  const ArrayXd values = 1 + optimum_.point.colwise().squaredNorm().transpose().array();
  const auto loss = [&](const In& column, double value) {
    const VectorXd growth = 1 + (column.col(0).array().square() / uniquenesses_.array());
    return sum_of_logs(growth.data(), growth.size()) - std::log(value);
  };
  VectorXd leverages = VectorXd::Zero(loadings.rows());
  for (Index k = 0; k < n_factors; ++k) {
    drops_.push_back({VectorXd::Unit(n_factors, k), loss(loadings.col(k), values[k])});
    leverages.array() += loadings.col(k).array().square() / (values[k] * uniquenesses_.array());
  }
  Index variable = 0;
  for (Index count = 0; count < n_factors && leverages.maxCoeff(&variable) > high_leverage; ++count) {
    leverages[variable] = 0;
    const VectorXd own = (loadings.row(variable).transpose().array() / values).matrix().normalized();
    drops_.push_back({(own.array() * values.sqrt()).matrix().normalized(),
                      loss(multiply(loadings, own), (own.array().square() * values).sum())});
  }
  std::ranges::stable_sort(drops_, {}, &Drop::loss);
  std::vector<Drop> unlike;
  for (Drop& drop : drops_) {
    const auto is_like = [&](const Drop& other) {
      return std::abs(other.direction.dot(drop.direction)) > 0.7;
    };
    if (std::ranges::none_of(unlike, is_like)) unlike.push_back(std::move(drop));
  }
  drops_ = std::move(unlike);
}

Position Moves::unchanged() const {
  return {.point = optimum_.point, .guards = optimum_.guards, .frame = {}};
}

std::optional<Position> Moves::sure_exchanges() const {
  Position start = unchanged();
  std::size_t k = 0;
  for (; k < std::min(drops_.size(), candidates_.size()) && candidates_[k].gain > drops_[k].loss; ++k)
    replace(drops_[k].direction, candidates_[k].column, start);
  if (k < 2) return {};
  return start;
}

std::optional<Position> Moves::exchange(Index rank) const {
  if (rank >= std::ssize(exchanges_)) return {};
  const Exchange& chosen = exchanges_[static_cast<std::size_t>(rank)];
  Position start = unchanged();
  replace(drops_[chosen.drop].direction, candidates_[chosen.candidate].column, start);
  return start;
}

Position Moves::random(Random& random) const {
  // A power favours the first.
  const auto draw = [&](Index count, double power) {
    return static_cast<Index>(std::pow(random.uniform(), power) * static_cast<double>(count));
  };
  Position start = unchanged();
  const Index n_factors = start.point.cols();
  const double weakest = optimum_.frame.weakest();
  std::vector<Candidate> left = candidates_;
  for (Index count = 1 + draw(n_factors, 4); count > 0; --count) {
    const VectorXd& direction = drops_.data()[draw(std::ssize(drops_), 2)].direction;
    if (!left.empty() && random.uniform() < 0.5) {
      const auto chosen = left.begin() + draw(std::ssize(left), 2);
      replace(direction, chosen->column, start);
      left.erase(chosen);
    } else {
      // The column t z_i divides psi_i by 1 + t^2 psi_i, and has about that eigenvalue.
      const Index variable = draw(uniquenesses_.size(), 1);
      replace(direction,
              std::sqrt(2 * weakest / uniquenesses_[variable]) * likelihood_.root().column(variable), start);
    }
  }
  return start;
}

}  // namespace efakit::large
