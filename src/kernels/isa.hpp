#pragma once

#include <string>

namespace ensc::kernels {

/// Holds Highway to the instruction set that oneDNN uses, so that DNNL_MAX_CPU_ISA caps both. Returns its name.
const std::string& choose_instruction_set();

/// The same, cheap enough for every call of a kernel.
inline void require_choice() { [[maybe_unused]] static const bool chosen = !choose_instruction_set().empty(); }

}  // namespace ensc::kernels
