#include <optional>
#include <utility>
#include <vector>

#include "efakit/comparison.hpp"
#include "efakit/screening.hpp"
#include "efakit/subscales.hpp"
#include "efakit/subset.hpp"
#include "findings.hpp"

namespace efakit::bindings {
namespace {

using py::literals::operator""_a;

void register_subsets(py::module_& module) {
  module.def("all_but", &all_but, "variables"_a, "n_variables"_a);
  module.def(
      "select",
      [](const Sample& sample, const std::vector<Index>& variables) {
        return compute([&] { return select(sample, variables); });
      },
      "sample"_a, "variables"_a);
  // A selection owns its rows, as doubles in column order. The array keeps it alive.
  module.def(
      "selected_rows",
      [](const py::object& selection) -> std::optional<py::array_t<double>> {
        const auto& sample = selection.cast<const Sample&>();
        const RowsInUse in_use(sample, true);
        const std::optional<DataView> data = sample.data();
        if (!data) return {};
        const auto* values = static_cast<const double*>(data->visit([](const void* first) { return first; }));
        constexpr Index size = sizeof(double);
        return py::array_t<double>({data->rows(), data->cols()}, {size, size * data->rows()}, values,
                                   selection);
      },
      "selection"_a);
}

void register_subscales(py::module_& module) {
  py::class_<ScaleKey>(module, "ScaleKey", py::module_local())
      .def_readonly("items", &ScaleKey::items)
      .def_readonly("reversed", &ScaleKey::reversed)
      .def_readonly("marker", &ScaleKey::marker);
  py::class_<Subscale>(module, "Subscale", py::module_local())
      .def_readonly("key", &Subscale::key)
      .def_readonly("alpha", &Subscale::alpha)
      .def_readonly("omega", &Subscale::omega)
      .def_readonly("alpha_interval", &Subscale::alpha_interval)
      .def_readonly("omega_interval", &Subscale::omega_interval)
      .def_readonly("omega_general", &Subscale::omega_general)
      .def_readonly("omega_group", &Subscale::omega_group)
      .def_readonly("item_total", &Subscale::item_total)
      .def_readonly("alpha_if_dropped", &Subscale::alpha_if_dropped)
      .def_readonly("findings", &Subscale::findings);
  py::class_<Subscales>(module, "Subscales", py::module_local())
      .def_readonly("factors", &Subscales::factors)
      .def_readonly("has_general_factor", &Subscales::has_general_factor)
      .def_readonly("unassigned", &Subscales::unassigned)
      .def_readonly("min_loading", &Subscales::min_loading)
      .def_readonly("level", &Subscales::level)
      .def_readonly("is_robust", &Subscales::is_robust);
  module.attr("default_level") = SubscaleOptions().level;
  module.attr("default_min_answered") = ScaleScoreOptions().min_answered;
  module.def("has_general_factor", py::overload_cast<const Fit&>(&has_general_factor), "fit"_a);
  module.def("scale_keys", &scale_keys, "fit"_a, "min_loading"_a);
  module.def(
      "subscales",
      [](const Fit& fit, std::optional<double> min_loading, double level,
         const std::optional<std::pair<Matrix, std::vector<Index>>>& schmid_leiman) {
        return compute([&] {
          return schmid_leiman
                     ? subscales(fit, schmid_leiman->first, schmid_leiman->second, {min_loading, level})
                     : subscales(fit, {min_loading, level});
        });
      },
      "fit"_a, "min_loading"_a, "level"_a, "schmid_leiman"_a);
  module.def(
      "scale_scores",
      [](const Sample& sample, const std::vector<std::pair<std::vector<Index>, std::vector<Index>>>& lists,
         DataView data, ScaleScore kind, double min_answered,
         std::optional<std::pair<double, double>> answer_range) {
        std::vector<ScaleKey> keys;
        keys.reserve(lists.size());
        for (const auto& [items, reversed] : lists) keys.push_back({items, reversed});
        return compute([&] { return scale_scores(sample, keys, data, {kind, min_answered, answer_range}); });
      },
      "sample"_a, "keys"_a, "data"_a, "kind"_a, "min_answered"_a, "answer_range"_a);
}

void register_screening(py::module_& module) {
  py::class_<Screening>(module, "Screening", py::module_local())
      .def_readonly("lowest", &Screening::lowest)
      .def_readonly("highest", &Screening::highest)
      .def_readonly("blanks", &Screening::blanks)
      .def_readonly("skewness", &Screening::skewness)
      .def_readonly("rarest", &Screening::rarest)
      .def_readonly("main_loading", &Screening::main_loading)
      .def_readonly("second_loading", &Screening::second_loading)
      .def_readonly("complexity", &Screening::complexity)
      .def_readonly("flags", &Screening::flags);
  module.def("check_item_flag", [](ItemFlag /*flag*/) {}, "flag"_a);
  module.def(
      "screen_items",
      [](const Sample& sample, const Fit* fit) {
        return compute([&] { return fit != nullptr ? screen_items(*fit) : screen_items(sample); });
      },
      "sample"_a, "fit"_a);
  module.def(
      "is_questionnaire",
      [](const Sample& sample) { return compute([&] { return is_questionnaire(sample); }); }, "sample"_a);
}

void register_comparison(py::module_& module) {
  py::class_<WeakestFactor>(module, "WeakestFactor", py::module_local())
      .def_readonly("factor", &WeakestFactor::factor)
      .def_readonly("n_items", &WeakestFactor::n_items)
      .def_readonly("largest_loading", &WeakestFactor::largest_loading)
      .def_readonly("proportion", &WeakestFactor::proportion);
  py::class_<Compared>(module, "Compared", py::module_local())
      .def_readonly("n_factors", &Compared::n_factors)
      .def_readonly("fit", &Compared::fit)
      .def_readonly("reason", &Compared::reason)
      .def_readonly("statistics", &Compared::statistics)
      .def_readonly("weakest", &Compared::weakest);
  module.def(
      "compare",
      [](const Sample& sample, const std::vector<Index>& counts, const FitOptions& options,
         Threads n_threads) { return compute([&] { return compare(sample, counts, options); }, n_threads); },
      "sample"_a, "counts"_a, "options"_a, "n_threads"_a);
}

}  // namespace

void register_scale(py::module_& module) {
  register_subsets(module);
  register_subscales(module);
  register_screening(module);
  register_comparison(module);
}

}  // namespace efakit::bindings
