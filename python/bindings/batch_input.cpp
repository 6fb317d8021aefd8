#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "batch.hpp"
#include "efakit/rolling.hpp"
#include "efakit/study.hpp"

namespace efakit::bindings {
namespace {

/// A data set with its options, a sample, or why the Python layer could not read the item.
using Rows = std::pair<DataView, const SampleOptions*>;
using Item = std::variant<const Sample*, Rows, Finding>;
/// Set if bare rows are to get the kind of correlation that suits their items under these options.
using Suited = std::optional<FitOptions>;

Sample measured(DataView rows, const SampleOptions& options, const Suited& suited) {
  const Sample sample(rows, options);
  return suited ? with_suitable_correlation(sample, *suited) : sample;
}

Samples samples_of_items(std::vector<Item> items, Index n_variables, const Suited& suited) {
  const Index count = std::ssize(items);
  return {count, n_variables, [all = std::move(items), suited](Index position) {
            const Item& item = all[static_cast<std::size_t>(position)];
            if (const auto* reason = std::get_if<Finding>(&item)) throw InputError(*reason);
            if (const auto* rows = std::get_if<Rows>(&item))
              return measured(rows->first, *rows->second, suited);
            return *std::get<const Sample*>(item);
          }};
}

/// `first` is the array's item 0, which shows that its type and inner strides suit a view.
DataStack stack_of(const py::array& array, DataView first) {
  if (array.ndim() != 3 || !array.attr("flags").attr("aligned").cast<bool>()) {
    throw InputError("A batch must be an aligned array of three dimensions.");
  }
  return {first, array.shape(0), array.strides(0) / array.itemsize()};
}

Samples samples_of_stack(const py::array& datasets, DataView first, const SampleOptions& options,
                         const Suited& suited) {
  const DataStack stack = stack_of(datasets, first);
  return {stack.count, first.cols(), [=](Index item) { return measured(stack[item], options, suited); }};
}

}  // namespace

// These view their arguments, which the Python layer keeps alive.
void register_batch_input(py::module_& module) {
  using py::literals::operator""_a;

  py::class_<Samples>(module, "Samples", py::module_local())
      .def("__len__", &Samples::size)
      .def_static("of_items", &samples_of_items, "items"_a, "n_variables"_a, "suited"_a)
      .def_static("of_stack", &samples_of_stack, "datasets"_a, "first"_a, "options"_a, "suited"_a)
      .def_static(
          "of_matrices",
          [](const py::array& matrices, DataView first, const Vector& n_obs) {
            return Samples::from_matrices(stack_of(matrices, first), n_obs);
          },
          "matrices"_a, "first"_a, "n_obs"_a)
      .def(
          "select",
          [](const Samples& samples, const Positions& items) { return samples.select(span_of(items)); },
          "items"_a)
      .def_static("of_saved", &Samples::from_saved, "items"_a, "n_variables"_a);
  py::class_<Windows>(module, "Windows", py::module_local())
      .def(py::init([](DataView data, const SampleOptions& options, Index window, Index step,
                       std::optional<double> halflife, std::optional<Index> min_obs) {
             return compute([&] { return Windows(data, {window, step, halflife, min_obs}, options); });
           }),
           "data"_a, "options"_a, "window"_a, "step"_a, "halflife"_a, "min_obs"_a)
      .def("samples", [](const Windows& windows) { return windows.samples(); })
      .def("variables", &Windows::variables, "item"_a);
}

}  // namespace efakit::bindings
