#include "efakit/sample.hpp"

#include "efakit/memory.hpp"
#include "efakit/moments.hpp"
#include "findings.hpp"

namespace efakit::bindings {
namespace {

using namespace py::literals;
using Weights = std::optional<Vector>;

// Below this many variables, releasing the GIL costs more than copying a matrix does.
constexpr Index most_instant_variables = 64;

void register_moments(py::module_& module) {
  py::class_<Moments>(module, "Moments", py::module_local())
      .def(py::init<>())
      .def(py::init([](double weight, Index n_complete, Index n_incomplete, Vector n_missing, Vector origin,
                       Vector offset, Vector spread, Matrix corr, double mean_weight,
                       bool fractional_weights) {
             return Moments{weight,
                            n_complete,
                            n_incomplete,
                            std::move(n_missing),
                            std::move(origin),
                            std::move(offset),
                            std::move(spread),
                            std::move(corr),
                            {mean_weight, fractional_weights}};
           }),
           "weight"_a, "n_complete"_a, "n_incomplete"_a, "n_missing"_a, "origin"_a, "offset"_a, "spread"_a,
           "corr"_a, "mean_weight"_a, "fractional_weights"_a)
      .def_readonly("weight", &Moments::weight)
      .def_readonly("n_complete", &Moments::n_complete)
      .def_readonly("n_incomplete", &Moments::n_incomplete)
      .def_readonly("n_missing", &Moments::n_missing)
      .def_readonly("origin", &Moments::origin)
      .def_readonly("offset", &Moments::offset)
      .def_readonly("spread", &Moments::spread)
      .def_readonly("corr", &Moments::corr)
      .def_property_readonly("mean_weight",
                             [](const Moments& moments) { return moments.weights.weighted_mean; })
      .def_property_readonly("fractional_weights",
                             [](const Moments& moments) { return moments.weights.is_fractional; });
  module.def(
      "moments_of",
      [](DataView block, Weights weights, Threads n_threads) {
        const Vector given = std::move(weights).value_or(Vector());
        return compute([&] { return moments_of(block, given); }, n_threads);
      },
      "block"_a, "weights"_a, "n_threads"_a);
  module.def(
      "merge_moments",
      [](const Moments& first, const Moments& second) {
        return compute([&] { return merge(first, second); });
      },
      "first"_a, "second"_a);
}

void register_constructors(py::module_& module) {
  py::class_<SampleOptions>(module, "SampleOptions", py::module_local())
      .def(py::init<>())
      .def_readwrite("method", &SampleOptions::method)
      .def_readwrite("missing", &SampleOptions::missing)
      .def_readwrite("weights", &SampleOptions::weights)
      .def_readwrite("smooth", &SampleOptions::smooth);

  // The result views `data`, which the Python Sample holds: see DataView's caster.
  module.def(
      "sample_from_data",
      [](DataView data, const SampleOptions& options, Threads n_threads) {
        return compute(
            [&] {
              Sample sample(data, options);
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
  module.def(
      "sample_from_summary",
      [](Vector mean, Vector std_dev, std::optional<double> n_obs, std::optional<double> n_rows,
         Correlation method, Missing missing, bool incomplete, bool smoothed, double mean_weight,
         bool fractional_weights, Matrix corr) {
        return Sample::from_summary({std::move(mean),
                                     std::move(std_dev),
                                     n_obs,
                                     n_rows,
                                     method,
                                     missing,
                                     incomplete,
                                     smoothed,
                                     {mean_weight, fractional_weights}},
                                    std::move(corr));
      },
      "mean"_a, "std_dev"_a, "n_obs"_a, "n_rows"_a, "method"_a, "missing"_a, "incomplete"_a, "smoothed"_a,
      "mean_weight"_a, "fractional_weights"_a, "corr"_a);
}

}  // namespace

void register_sample(py::module_& module) {
  py::class_<Sample>(module, "Sample", py::module_local())
      .def_property_readonly("n_variables", &Sample::n_variables)
      .def_property_readonly("n_obs", &Sample::n_obs)
      .def_property_readonly("n_rows", [](const Sample& sample) { return sample.summary().n_rows; })
      .def_property_readonly("mean_weight",
                             [](const Sample& sample) { return sample.summary().weights.weighted_mean; })
      .def_property_readonly("fractional_weights",
                             [](const Sample& sample) { return sample.summary().weights.is_fractional; })
      .def_property_readonly("mean", &Sample::mean)
      .def_property_readonly("std_dev", &Sample::std_dev)
      .def_property_readonly("method", [](const Sample& sample) { return sample.summary().method; })
      .def_property_readonly("missing", [](const Sample& sample) { return sample.summary().missing; })
      .def_property_readonly("incomplete", [](const Sample& sample) { return sample.summary().incomplete; })
      .def_property_readonly("smoothed", [](const Sample& sample) { return sample.summary().smoothed; })
      .def_property_readonly("smooth", [](const Sample& sample) { return sample.options().smooth; })
      .def_property_readonly("weights",
                             [](const Sample& sample) -> const Vector& { return sample.options().weights; })
      .def_property_readonly("is_matrix_free", &Sample::is_matrix_free)
      .def(
          "corr",
          [](const Sample& sample, Threads n_threads) -> const Matrix& {
            return compute([&]() -> const Matrix& { return sample.corr(); }, n_threads);
          },
          "n_threads"_a = py::none(), py::return_value_policy::reference_internal)
      .def("cov", [](const Sample& sample) { return compute([&] { return sample.cov(); }); })
      .def("row_weights", &Sample::row_weights)
      .def("findings", &Sample::findings)
      .def("with_findings", &Sample::with_findings, "findings"_a)
      .def("smallest_eigenvalue",
           [](const Sample& sample) { return compute([&] { return sample.smallest_eigenvalue(); }); });
  register_moments(module);
  register_constructors(module);
  module.def("require_memory", &require_memory, "n_values"_a, "purpose"_a);
}

}  // namespace efakit::bindings
