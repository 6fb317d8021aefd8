#include "documents.hpp"

#include <cstdint>
#include <string>
#include <utility>
#include <variant>

namespace efakit::bindings {
namespace {

struct ToPython {
  py::object operator()(std::monostate /*null*/) const { return py::none(); }
  py::object operator()(const auto& plain) const { return py::cast(plain); }
  py::object operator()(const Document& inner) const { return to_python(inner); }
  py::object operator()(const Vector& numbers) const { return list_of(numbers); }
  py::object operator()(const Document::List& items) const { return list_of(items); }
  py::object operator()(const Document::Dictionary& members) const {
    py::dict made;
    for (std::size_t i = 0; i < members.keys.size(); ++i)
      made[py::str(members.keys[i])] = to_python(members.values[i]);
    return std::move(made);
  }

  template <class Items>
  [[nodiscard]] py::object list_of(const Items& items) const {
    py::list made(items.size());
    for (Py_ssize_t i = 0; const auto& item : items)
      PyList_SetItem(made.ptr(), i++, (*this)(item).release().ptr());
    return std::move(made);
  }
};

/// It takes a copy, since `plain` runs code that could change a list.
Document from_items(const py::tuple& items, py::handle plain, std::size_t depth) {
  Vector numbers;
  numbers.reserve(items.size());
  for (const py::handle item : items) {
    if (!py::isinstance<py::float_>(item)) break;
    numbers.push_back(PyFloat_AsDouble(item.ptr()));
  }
  if (numbers.size() == items.size()) return {std::move(numbers)};
  Document::List list;
  for (const py::handle item : items) list.push_back(from_python(item, plain, depth + 1));
  return {std::move(list)};
}

Document from_members(const py::dict& members, py::handle plain, std::size_t depth) {
  Document::Dictionary made;
  for (const auto& [key, value] : members) {
    made.keys.push_back(std::get<std::string>(from_python(py::str(key), plain, depth).value));
    made.values.push_back(from_python(value, plain, depth + 1));
  }
  return {std::move(made)};
}

}  // namespace

py::object to_python(const Document& document) { return std::visit(ToPython(), document.value); }

Document from_python(py::handle value, py::handle plain, std::size_t depth) {
  if (depth > Document::deepest)
    throw InputError(Kind::damaged, "The stored data are damaged: they are nested too deeply.");
  if (value.is_none()) return {};
  if (py::isinstance<py::bool_>(value)) return {value.cast<bool>()};
  if (py::isinstance<py::float_>(value)) return {value.cast<double>()};
  if (py::isinstance<py::list>(value) || py::isinstance<py::tuple>(value))
    return from_items(py::reinterpret_borrow<py::object>(value), plain, depth);
  if (py::isinstance<py::dict>(value)) return from_members(value.attr("copy")(), plain, depth);
  if (py::detail::make_caster<std::uint64_t> whole;
      py::isinstance<py::int_>(value) && whole.load(value, false))
    return {py::detail::cast_op<std::uint64_t>(whole)};
  if (py::detail::make_caster<std::string> text; py::isinstance<py::str>(value) && text.load(value, false))
    return {py::detail::cast_op<std::string>(std::move(text))};
  return from_python(call_python(plain, py::make_tuple(value)), plain, depth + 1);
}

}  // namespace efakit::bindings
