// The queries of sycl_ext_oneapi_device_architecture that the host makes.
#pragma once

#include <sycl/device.hpp>

// Each family goes from old to new.
// clang-format off
#define SICKLE_INTEL_GPUS(X)                                                                                          \
  X(bdw) X(skl) X(kbl) X(cfl) X(apl) X(glk) X(whl) X(aml) X(cml) X(icllp) X(ehl) X(tgllp) X(rkl) X(adl_s) X(adl_p)    \
  X(adl_n) X(dg1) X(acm_g10) X(acm_g11) X(acm_g12) X(pvc) X(pvc_vg) X(mtl_u) X(mtl_h) X(arl_h) X(bmg_g21) X(bmg_g31)  \
  X(lnl_m) X(ptl_h) X(ptl_u) X(wcl)
#define SICKLE_NVIDIA_GPUS(X)                                                                                         \
  X(sm_50) X(sm_52) X(sm_53) X(sm_60) X(sm_61) X(sm_62) X(sm_70) X(sm_72) X(sm_75) X(sm_80) X(sm_86) X(sm_87)         \
  X(sm_89) X(sm_90) X(sm_90a)
#define SICKLE_AMD_GPUS(X)                                                                                            \
  X(gfx900) X(gfx902) X(gfx904) X(gfx906) X(gfx908) X(gfx909) X(gfx90a) X(gfx90c) X(gfx940) X(gfx941) X(gfx942)       \
  X(gfx1010) X(gfx1011) X(gfx1012) X(gfx1013) X(gfx1030) X(gfx1031) X(gfx1032) X(gfx1033) X(gfx1034) X(gfx1035)       \
  X(gfx1036) X(gfx1100) X(gfx1101) X(gfx1102) X(gfx1103) X(gfx1150) X(gfx1151) X(gfx1200) X(gfx1201)
// clang-format on

namespace sycl::ext::oneapi::experimental {

enum class architecture : int {
  unknown,
  x86_64,
#define SICKLE_INTEL(name) intel_gpu_##name,
#define SICKLE_NVIDIA(name) nvidia_gpu_##name,
#define SICKLE_AMD(name) amd_gpu_##name,
  SICKLE_INTEL_GPUS(SICKLE_INTEL) SICKLE_NVIDIA_GPUS(SICKLE_NVIDIA) SICKLE_AMD_GPUS(SICKLE_AMD)
#undef SICKLE_AMD
#undef SICKLE_NVIDIA
#undef SICKLE_INTEL
};

/// Their values are PCI's numbers for the vendors.
enum class arch_category : int { intel_gpu = 0x8086, nvidia_gpu = 0x10de, amd_gpu = 0x1002 };

namespace info::device {
SICKLE_DESCRIPTOR(architecture, experimental::architecture)
}

}  // namespace sycl::ext::oneapi::experimental
