// Findings and counts of factors, as they cross into Python.
#pragma once

#include <optional>

#include "bindings.hpp"
#include "efakit/count.hpp"
#include "efakit/retention.hpp"

namespace efakit::bindings {

template <class Result>
std::optional<Finding> reason_of(const Verdict<Result>& verdict) {
  return verdict.reason ? std::optional(verdict.reason->finding()) : std::nullopt;
}

py::dict dict_of(const Finding& finding);

/// Throws InputError unless `source` is what dict_of makes.
Finding finding_of(py::handle source);

}  // namespace efakit::bindings

namespace pybind11::detail {

/// A finding is a plain dictionary, which pickles and JSON can hold as it is.
template <>
struct type_caster<efakit::Finding> {
  PYBIND11_TYPE_CASTER(efakit::Finding, const_name("dict[str, typing.Any]"));

  bool load(handle source, bool /*convert*/) {
    value = efakit::bindings::finding_of(source);
    return true;
  }
  static handle cast(const efakit::Finding& finding, return_value_policy /*policy*/, handle /*parent*/) {
    return efakit::bindings::dict_of(finding).release();
  }
};

template <>
struct type_caster<efakit::FactorCount> {
  PYBIND11_TYPE_CASTER(efakit::FactorCount, const_name("int | float | str"));

  bool load(handle source, bool /*convert*/) {
    if (isinstance<str>(source)) {
      value = source.cast<efakit::RetentionRule>();
    } else if (isinstance<float_>(source)) {
      value = source.cast<double>();
    } else {
      value = source.cast<efakit::Index>();
    }
    return true;
  }
};

}  // namespace pybind11::detail
