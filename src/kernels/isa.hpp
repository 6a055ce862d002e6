#pragma once

#include <string>

namespace ensc::kernels {

/// Holds Highway to the instruction set that oneDNN uses, so that DNNL_MAX_CPU_ISA caps both. Returns its name.
const std::string& choose_instruction_set();

}  // namespace ensc::kernels
