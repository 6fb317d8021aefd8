#include "rotation/objective.hpp"

#include <algorithm>
#include <type_traits>
#include <utility>

#include "linalg/products.hpp"

namespace efakit::rotation {
namespace {

// In vectors. A strip stays in the cache, but is long beside the work of adding up its products.
constexpr Index longest_strip = 50;
// So many columns of a product in lanes are held before they are added up.
constexpr Index panel_cols = 6;

/// Whether the loadings are a plain matrix of doubles, which has products of its own.
template <class Real, class T>
constexpr bool is_plain = is_single_problem<Real> && std::is_same_v<T, double>;

}  // namespace

template <class Real, class T>
ObjectiveOf<Real, T>::ObjectiveOf(const Sources& unrotated, std::unique_ptr<Criterion> criterion,
                                  Oblique oblique)
    : Surface<Real>(unrotated[0], precision_of<T>),
      criterion_(std::move(criterion)),
      geometry_(unrotated.cols(), oblique) {
  const Index m = unrotated.cols();
  const Index whole = length_of<Real, T>(unrotated.rows());
  n_strips_ = (whole + longest_strip - 1) / longest_strip;
  Index length = (whole + n_strips_ - 1) / n_strips_;
  // Columns that lie a power of two apart would share a few lines of the cache.
  if (length % 16 == 0) ++length;
  const Index n_rows = length * rows_in_vector<Real, T>;
  const Needs& needs = criterion_->needs();
  padding_value_ = needs.value_of_zeros * static_cast<double>((n_strips_ * n_rows) - unrotated.rows());
  arena_.lay_out([&] {
    unrotated_ = arena_.take(length, m * n_strips_);
    if (needs.target.size() > 0) target_ = arena_.take(length, m * n_strips_);
    if (needs.column_squares) strip_.column_squares = arena_.take(1, m);
    for (Rows* each : {&strip_.loadings, &strip_.gradient, &strip_.curvature}) *each = arena_.take(length, m);
    if constexpr (!is_plain<Real, T>) products_ = arena_.take(m, panel_cols);
    if constexpr (is_single_problem<Real> && !is_plain<Real, T>) rounded_ = arena_.take(m, m);
    constexpr auto in_vector = static_cast<Index>(sizeof(Lanes<T>) / sizeof(Real));
    for (Block<Real>* each : {&gram_, &moments_, &spread_})
      *each = {reinterpret_cast<Real*>(arena_.take(((m * m) + in_vector - 1) / in_vector).data), m, m};
  });
  for (Index strip = 0; strip < n_strips_; ++strip) {
    const Rows rows = part(unrotated_, strip);
    lay_out<Real>(unrotated, strip * n_rows, rows);
    if (needs.column_squares) sum_products(rows, rows, strip, gram_);
    if (needs.target.size() > 0)
      lay_out<Real>(needs.target, strip * n_rows, part(target_, strip), static_cast<T>(not_a_number));
  }
}

template <class Real, class T>
auto ObjectiveOf<Real, T>::part(Rows all, Index strip) const -> Rows {
  return {&all(0, strip * this->n_factors()), all.rows, this->n_factors()};
}

template <class Real, class T>
void ObjectiveOf<Real, T>::sum_products(Rows a, Rows b, Index strip, const Block<Real> sums) {
  if constexpr (is_plain<Real, T>) {
    cross(map(scalars_of(a)), map(scalars_of(b)), map(sums), strip == 0 ? Into::assign : Into::add);
  } else {
    if (strip == 0) sums.fill(0);
    for (Index k = 0; k < b.cols; k += panel_cols) {
      const Rows products = products_.left(std::min(panel_cols, b.cols - k));
      cross(a, Rows{&b(0, k), b.rows, products.cols}, products);
      Real* const panel = &sums(0, k);
      for (Index i = 0; i < products.size(); ++i) panel[i] += total_of<Real>(products.data[i]);
    }
  }
}

template <class Real, class T>
void ObjectiveOf<Real, T>::find_column_squares(const Block<Real> transformation) {
  multiply(gram_, transformation, moments_);
  for (Index j = 0; j < moments_.cols; ++j)
    strip_.column_squares(j) = dot(transformation.col(j), moments_.col(j));
}

template <class Real, class T>
Real ObjectiveOf<Real, T>::move_to(const Block<Real> transformation, bool wants_curvature) {
  using namespace lanewise;
  const MaskOf<Real> is_admissible = geometry_.restore(transformation);
  if (!any(is_admissible)) return infinity;
  if (criterion_->needs().column_squares) find_column_squares(transformation);
  for (Index i = 0; i < rounded_.size(); ++i) rounded_.data[i] = transformation.data[i];
  const Rows loadings = strip_.loadings;
  Real value = -padding_value_;
  for (Index strip = 0; strip < n_strips_; ++strip) {
    const Rows unrotated = part(unrotated_, strip);
    if constexpr (is_plain<Real, T>) {
      multiply(scalars_of(unrotated), transformation, scalars_of(loadings));
    } else if constexpr (is_single_problem<Real>) {
      multiply(unrotated, rounded_, loadings);
    } else {
      multiply(unrotated, transformation, loadings);
    }
    if (target_.data != nullptr) strip_.target = part(target_, strip);
    value += total_of<Real>(criterion_->evaluate(strip_));
    sum_products(loadings, strip_.gradient, strip, moments_);
    if (!wants_curvature) continue;
    for (Index i = 0; i < loadings.size(); ++i) loadings.data[i] *= loadings.data[i];
    sum_products(loadings, strip_.curvature, strip, spread_);
  }
  return select(is_admissible, value, infinity);
}

template <class Real, class T>
void ObjectiveOf<Real, T>::gradient(const Block<Real> out) {
  geometry_.project(moments_, out);
}

template <class Real, class T>
void ObjectiveOf<Real, T>::curvature(const PairBlocks<Real> out) {
  geometry_.curvature(moments_, spread_, out);
}

template class ObjectiveOf<double, double>;
template class ObjectiveOf<double, float>;
template class ObjectiveOf<Scout, float>;
template class ObjectiveOf<Item, double>;

}  // namespace efakit::rotation
