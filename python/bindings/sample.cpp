#include "efakit/sample.hpp"

#include "efakit/description.hpp"
#include "efakit/memory.hpp"
#include "efakit/moments.hpp"
#include "findings.hpp"

namespace efakit::bindings {
namespace {

using namespace py::literals;

// Below this many variables, releasing the GIL costs more than copying a matrix does.
constexpr Index most_instant_variables = 64;

void register_sample_options(py::module_& module) {
  py::class_<SampleOptions>(module, "SampleOptions", py::module_local())
      .def(py::init<>())
      .def_readwrite("method", &SampleOptions::method)
      .def_readwrite("missing", &SampleOptions::missing)
      .def_readwrite("weights", &SampleOptions::weights)
      .def_readwrite("smooth", &SampleOptions::smooth)
      .def_readwrite("frequencies", &SampleOptions::frequencies)
      .def_readwrite("clusters", &SampleOptions::clusters)
      .def_readwrite("strata", &SampleOptions::strata)
      .def_readwrite("keeps_weight_total", &SampleOptions::keeps_weight_total)
      .def_readwrite("missing_codes", &SampleOptions::missing_codes)
      .def_readwrite("labels", &SampleOptions::labels)
      .def_readwrite("allow_constant", &SampleOptions::allow_constant);

  py::class_<Categories>(module, "Categories", py::module_local())
      .def_readonly("values", &Categories::values)
      .def_readonly("thresholds", &Categories::thresholds);

  py::class_<Ranks>(module, "Ranks", py::module_local())
      .def_readonly("values", &Ranks::values)
      .def_readonly("scores", &Ranks::scores);

  py::class_<WeightSummary>(module, "WeightSummary", py::module_local())
      .def(py::init<>())
      .def_readwrite("is_sampling", &WeightSummary::is_sampling)
      .def_readwrite("count", &WeightSummary::count)
      .def_readwrite("weighted_mean", &WeightSummary::weighted_mean)
      .def_readwrite("smallest", &WeightSummary::smallest)
      .def_readwrite("largest", &WeightSummary::largest)
      .def_readwrite("is_whole", &WeightSummary::is_whole);
}

void register_moments(py::module_& module) {
  py::class_<Moments>(module, "Moments", py::module_local())
      .def(py::init<>())

      .def_readwrite("weight", &Moments::weight)
      .def_readwrite("n_complete", &Moments::n_complete)
      .def_readwrite("n_incomplete", &Moments::n_incomplete)
      .def_readwrite("n_missing", &Moments::n_missing)
      .def_readwrite("origin", &Moments::origin)
      .def_readwrite("offset", &Moments::offset)
      .def_readwrite("spread", &Moments::spread)
      .def_readwrite("corr", &Moments::corr)
      .def_readwrite("weights", &Moments::weights)
      .def_readwrite("findings", &Moments::findings);
  module.def(
      "moments_of",
      [](DataView block, const SampleOptions& options, Threads n_threads) {
        return compute([&] { return moments_with(block, options); }, n_threads);
      },
      "block"_a, "options"_a, "n_threads"_a);
  module.def(
      "merge_moments",
      [](const Moments& first, const Moments& second) {
        return compute([&] { return merge(first, second); });
      },
      "first"_a, "second"_a);
}

void register_constructors(py::module_& module) {
  // The result views `data`, which the Python Sample holds: see DataView's caster.
  module.def(
      "sample_from_data",
      [](DataView data, const SampleOptions& options, Threads n_threads) {
        return compute(
            [&] {
              Sample sample(data, options);
              const RowsInUse in_use(sample, true);
              static_cast<void>(sample.findings());
              return sample;
            },
            n_threads);
      },
      "data"_a, "options"_a, "n_threads"_a);
  module.def(
      "sample_from_matrix",
      [](DataView matrix, std::optional<double> n_obs, bool smooth) {
        const auto work = [&] { return Sample::from_matrix(matrix, n_obs, smooth); };
        return matrix.rows() <= most_instant_variables && !smooth ? work() : compute(work);
      },
      "matrix"_a, "n_obs"_a, "smooth"_a);
  module.def("sample_from_moments", &Sample::from_moments, "moments"_a, "missing"_a);
}

}  // namespace

void register_sample(py::module_& module) {
  register_sample_options(module);
  py::class_<Sample>(module, "Sample", py::module_local())
      .def_property_readonly("n_variables", &Sample::n_variables)
      .def_property_readonly("n_obs", &Sample::n_obs)
      .def_property_readonly("n_rows", [](const Sample& sample) { return sample.summary().n_rows; })
      .def_property_readonly("weight_summary", [](const Sample& sample) { return sample.summary().weights; })
      .def_property_readonly("mean", &Sample::mean)
      .def_property_readonly("std_dev",
                             [](const Sample& sample) -> const Vector& { return sample.summary().std_dev; })
      .def_property_readonly("method", [](const Sample& sample) { return sample.summary().method; })
      .def_property_readonly("missing", [](const Sample& sample) { return sample.summary().missing; })
      .def_property_readonly("incomplete", [](const Sample& sample) { return sample.summary().incomplete; })
      .def_property_readonly("smoothed", [](const Sample& sample) { return sample.summary().smoothed; })
      .def_property_readonly("categories", [](const Sample& sample) { return sample.summary().categories; })
      .def_property_readonly("ranks", [](const Sample& sample) { return sample.summary().ranks; })
      .def_property_readonly("options", &Sample::options)
      .def_property_readonly("is_matrix_free", &Sample::is_matrix_free)
      .def_property_readonly("has_correlations", &Sample::has_correlations)
      .def_property_readonly("has_spectrum", &has_spectrum)
      .def("with_moments", &Sample::with_moments, "mean"_a, "std_dev"_a)
      .def(
          "corr",
          [](const Sample& sample, Threads n_threads) -> const Matrix& {
            return compute([&]() -> const Matrix& { return sample.corr(); }, n_threads);
          },
          "n_threads"_a = py::none(), py::return_value_policy::reference_internal)
      .def("cov", [](const Sample& sample) { return compute([&] { return sample.cov(); }); })
      .def("check_rows", [](const Sample& sample) { compute([&] { static_cast<void>(sample.data()); }); })
      .def(
          "calling",
          [](const Sample& sample, bool are_known_unchanged, py::handle function,
             const py::typing::Tuple<py::object, py::ellipsis>& arguments) {
            const RowsInUse in_use(sample, are_known_unchanged);
            return call_python(function, arguments);
          },
          "are_known_unchanged"_a, "function"_a, "arguments"_a)
      .def("row_weights", &Sample::row_weights)
      .def("findings", &Sample::findings)
      .def("with_findings", &Sample::with_findings, "findings"_a)
      .def("smallest_eigenvalue",
           [](const Sample& sample) { return compute([&] { return sample.smallest_eigenvalue(); }); });
  register_moments(module);
  register_constructors(module);
  module.def(
      "without_codes",
      [](DataView data, const Vector& codes) { return compute([&] { return without_codes(data, codes); }); },
      "data"_a, "codes"_a);
  module.def(
      "eigenvalues_to_report",
      [](const Sample& sample, bool standardize, Index n_factors) {
        return compute([&] { return eigenvalues_to_report(sample, standardize, n_factors); });
      },
      "sample"_a, "standardize"_a, "n_factors"_a);
  module.def("require_memory", &require_memory, "n_values"_a, "purpose"_a);
}

}  // namespace efakit::bindings
