#include "extraction/traits.hpp"

#include <array>
#include <cstddef>

#include "extraction/methods.hpp"

namespace efakit {
namespace {

constexpr MethodTraits likelihood(Method method) {
  return {.method = method,
          .extract = extract_maximum_likelihood,
          .is_scale_free = true,
          .is_model = true,
          .has_chi_square = true,
          .is_likelihood = true,
          .iterates = true,
          .weighting = ResidualWeighting::by_uniquenesses};
}

constexpr std::array table{
    likelihood(Method::ml),
    MethodTraits{.method = Method::paf,
                 .extract = extract_principal_axis,
                 .is_model = true,
                 .iterates = true,
                 .has_textbook_form = true,
                 .weighting = ResidualWeighting::by_units},
    MethodTraits{.method = Method::pc, .extract = extract_components, .is_components = true},
    MethodTraits{.method = Method::uls,
                 .extract = extract_least_squares,
                 .is_model = true,
                 .iterates = true,
                 .weighting = ResidualWeighting::by_units},
    MethodTraits{.method = Method::gls,
                 .extract = extract_generalized_least_squares,
                 .is_scale_free = true,
                 .is_model = true,
                 .has_chi_square = true,
                 .iterates = true,
                 .weighting = ResidualWeighting::by_inverse},
    MethodTraits{.method = Method::alpha,
                 .extract = extract_alpha,
                 .is_scale_free = true,
                 .is_model = true,
                 .iterates = true,
                 .has_textbook_form = true},
    MethodTraits{.method = Method::image, .extract = extract_image, .is_scale_free = true},
    MethodTraits{.method = Method::dwls,
                 .extract = extract_diagonally_weighted,
                 .is_scale_free = true,
                 .is_model = true,
                 .iterates = true,
                 .weighting = ResidualWeighting::by_precision},
    likelihood(Method::automatic),
};
static_assert(has_every_row(table, &MethodTraits::method), "Each Method needs a name and a row, in order.");

}  // namespace

const MethodTraits& traits_of(Method method) { return table.at(static_cast<std::size_t>(method)); }

bool is_scale_free(Method method) { return traits_of(method).is_scale_free; }

}  // namespace efakit
