#include "sparse.hpp"

#include <cstdint>
#include <span>
#include <variant>

#include "efakit/sparse.hpp"

namespace efakit::bindings {
namespace {

/// Views the array as the first of these types that is its own.
template <class... Types>
void view_vector(const py::array& array, std::variant<std::span<const Types>...>& view) {
  const auto views = [&]<class T>(const T* /*type*/) {
    if (!py::isinstance<py::array_t<T, py::array::c_style>>(array) || array.ndim() != 1) return false;
    view = std::span(static_cast<const T*>(array.data()), static_cast<std::size_t>(array.size()));
    return true;
  };
  if (!(views(static_cast<const Types*>(nullptr)) || ...))
    throw InputError("The sparse matrix is malformed: its arrays must be flat, and its indices integers.");
}

}  // namespace

void register_sparse(py::module_& module) {
  using py::literals::operator""_a;
  // It views the arrays, which the Python object that made it holds.
  py::class_<SparseView>(module, "SparseView", py::module_local())
      .def(py::init([](bool by_rows, Index rows, Index cols, const py::array& starts,
                       const py::array& indices, const py::array& values) {
             SparseView view;
             view.layout = by_rows ? Compressed::rows : Compressed::columns;
             view.rows = rows;
             view.cols = cols;
             view_vector(starts, view.starts);
             view_vector(indices, view.indices);
             view_vector(values, view.values);
             return view;
           }),
           "by_rows"_a, "rows"_a, "cols"_a, "starts"_a.noconvert(), "indices"_a.noconvert(),
           "values"_a.noconvert());
  module.def(
      "sample_from_sparse",
      [](const SparseView& data, const SampleOptions& options, Threads n_threads) {
        return compute([&] { return Sample(data, options); }, n_threads);
      },
      "data"_a, "options"_a, "n_threads"_a);
  module.def(
      "sparse_scores",
      [](const std::variant<const Fit*, const Pca*>& model, const Scorer& scorer, const SparseView& data) {
        return compute(
            [&] { return std::visit([&](const auto* each) { return scores(*each, scorer, data); }, model); });
      },
      "model"_a.none(false), "scorer"_a, "data"_a);
  module.def(
      "log_likelihoods",
      [](const Fit& fit, const SparseView& data, Threads n_threads) {
        return compute([&] { return log_likelihoods(fit, data); }, n_threads);
      },
      "fit"_a, "data"_a, "n_threads"_a);
}

}  // namespace efakit::bindings
