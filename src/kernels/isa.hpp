#pragma once

#include <string>

namespace ensc::kernels {

struct InstructionSet {
  std::string name;
  /// Whether one instruction multiplies and adds up short integers. Highway offers that only with later extensions,
  /// which Cascade Lake and Alder Lake lack, so the kernels choose it themselves.
  bool vnni = false;
};

/// Holds Highway to the instruction set that oneDNN uses, so that DNNL_MAX_CPU_ISA caps both.
InstructionSet choose_instruction_set();

/// That choice, made once.
inline const InstructionSet& instruction_set() {
  static const InstructionSet chosen = choose_instruction_set();
  return chosen;
}

}  // namespace ensc::kernels
