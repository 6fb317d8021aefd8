#include <cmath>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "batch.hpp"

namespace efakit::bindings {
namespace {

using NamedArrays = py::typing::Dict<py::str, py::object>;

/// Each member of the items' statistics as an array, with NaN where it is empty. "note" indexes "notes",
/// which has each distinct list of them once.
NamedArrays columns_of(const std::vector<Statistics>& all) {
  NamedArrays columns;
  const auto add = [&](const char* name, const auto& number_of) {
    Vector column;
    column.reserve(all.size());
    for (const Statistics& each : all) {
      const std::optional<double> number = number_of(each);
      column.push_back(number.value_or(std::nan("")));
    }
    columns[name] = std::move(column);
  };
  using Member = std::optional<double> Statistics::*;
  for (const auto& named : std::initializer_list<std::pair<const char*, Member>>{
           {"chi2", &Statistics::chi2},
           {"p_value", &Statistics::p_value},
           {"rmsea", &Statistics::rmsea},
           {"tli", &Statistics::tli},
           {"cfi", &Statistics::cfi},
           {"srmr", &Statistics::srmr},
           {"aic", &Statistics::aic},
           {"bic", &Statistics::bic},
           {"scaling", &Statistics::scaling},
           {"classical_chi2", &Statistics::classical_chi2},
           {"classical_p_value", &Statistics::classical_p_value}}) {
    add(named.first, [&](const Statistics& each) { return each.*named.second; });
  }
  const std::pair none(std::nan(""), std::nan(""));
  add("df", [](const Statistics& each) { return each.df ? static_cast<double>(*each.df) : std::nan(""); });
  add("lower", [&](const Statistics& each) { return each.rmsea_interval.value_or(none).first; });
  add("upper", [&](const Statistics& each) { return each.rmsea_interval.value_or(none).second; });
  add("is_robust", [](const Statistics& each) { return each.inference == Inference::robust ? 1.0 : 0.0; });
  std::map<std::string, std::size_t> position_of;
  std::vector<Findings> notes;
  add("note", [&](const Statistics& each) {
    const auto [entry, is_new] = position_of.try_emplace(each.note, notes.size());
    if (is_new) notes.push_back(each.notes);
    return static_cast<double>(entry->second);
  });
  columns["notes"] = notes;
  return columns;
}

}  // namespace

void register_batch_inference(py::module_& module) {
  using py::literals::operator""_a;

  py::class_<StackedErrors>(module, "StackedErrors", py::module_local())
      .def_readonly("loadings", &StackedErrors::loadings)
      .def_readonly("factor_correlations", &StackedErrors::factor_correlations)
      .def_readonly("uniquenesses", &StackedErrors::uniquenesses)
      .def_readonly("findings", &StackedErrors::findings);
  module.def(
      "infer",
      [](const Fits& fits, const Samples& samples, bool wants_errors, Threads n_threads,
         const ProgressBar& bar) {
        Inferences found =
            compute([&] { return wants_errors ? standard_errors(fits, samples) : statistics(fits, samples); },
                    n_threads, bar);
        return std::pair(found.statistics ? columns_of(*found.statistics) : NamedArrays(),
                         std::move(found.standard_errors));
      },
      "fits"_a, "samples"_a, "wants_errors"_a, "n_threads"_a, "bar"_a);
  module.def(
      "save_items",
      [](const Fits& fits, const Samples& samples, Threads n_threads) {
        const std::vector<std::string> saved = compute([&] { return save_items(fits, samples); }, n_threads);
        return std::vector<py::bytes>(saved.begin(), saved.end());
      },
      "fits"_a, "samples"_a, "n_threads"_a);
  module.def(
      "factor_correlation_intervals",
      [](const Fits& fits, const Samples& samples, double level, Threads n_threads, const ProgressBar& bar) {
        return compute([&] { return factor_correlation_interval(fits, samples, level); }, n_threads, bar);
      },
      "fits"_a, "samples"_a, "level"_a, "n_threads"_a, "bar"_a);
}

}  // namespace efakit::bindings
