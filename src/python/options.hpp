#pragma once

#include <pybind11/pybind11.h>

namespace ensc::python {

/// The library's option structs and enumerations, under their own names.
void bind_options(pybind11::module_& module);

}  // namespace ensc::python
