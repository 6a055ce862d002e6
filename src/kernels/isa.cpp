#include "kernels/isa.hpp"

#include <hwy/highway.h>
#include <oneapi/dnnl/dnnl.h>

namespace ensc::kernels {

InstructionSet choose_instruction_set() {
#if HWY_ARCH_X86
  // Each oneDNN level contains the bits of those below it. Highway gives better targets lower bits.
  const auto has = [isa = dnnl_get_effective_cpu_isa()](dnnl_cpu_isa_t level) { return (isa & level) == level; };
  if (!has(dnnl_cpu_isa_avx2)) {
    hwy::DisableTargets(2 * HWY_AVX2 - 1);
  } else if (!has(dnnl_cpu_isa_avx512_core)) {
    hwy::DisableTargets(HWY_AVX2 - 1);
  }
#endif
  const auto usable = hwy::SupportedTargets() & HWY_TARGETS;
  const auto best = usable & -usable;
  hwy::GetChosenTarget().Update(usable);
  bool vnni = false;
#if HWY_ARCH_X86
  vnni = best == HWY_AVX3 ? has(dnnl_cpu_isa_avx512_core_vnni) : best == HWY_AVX2 && has(dnnl_cpu_isa_avx2_vnni);
#endif
  return {std::string(hwy::TargetName(best)) + (vnni ? " VNNI" : ""), vnni};
}

}  // namespace ensc::kernels
