#include "kernels/isa.hpp"

#include <hwy/highway.h>
#include <oneapi/dnnl/dnnl.h>

namespace ensc::kernels {

const std::string& choose_instruction_set() {
  static const std::string name = [] {
#if HWY_ARCH_X86
    // Each oneDNN level contains the bits of those below it. Highway gives better targets lower bits.
    const auto has = [isa = dnnl_get_effective_cpu_isa()](dnnl_cpu_isa_t level) { return (isa & level) == level; };
    if (!has(dnnl_cpu_isa_avx2)) {
      hwy::DisableTargets(2 * HWY_AVX2 - 1);
    } else if (!has(dnnl_cpu_isa_avx512_core)) {
      hwy::DisableTargets(HWY_AVX2 - 1);
    } else if (!has(dnnl_cpu_isa_avx512_core_vnni)) {
      hwy::DisableTargets(HWY_AVX3 - 1);
    }
#endif
    const auto usable = hwy::SupportedTargets() & HWY_TARGETS;
    hwy::GetChosenTarget().Update(usable);
    return hwy::TargetName(usable & -usable);
  }();
  return name;
}

}  // namespace ensc::kernels
