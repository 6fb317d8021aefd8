// What the processor and its operating system can run. The bits are those of Intel's Software Developer's
// Manual (CPUID and XGETBV), and the levels those of the x86-64 psABI, section 3.1.1.
#pragma once

#if defined(_M_X64) && !defined(_M_ARM64EC)
#include <intrin.h>
#define EFAKIT_X86_64
#elif defined(__x86_64__)
#include <cpuid.h>
#define EFAKIT_X86_64
#endif

namespace efakit::dispatch {

/// cmake/levels.cmake numbers them in the same order.
enum Level : unsigned char { baseline, avx2, avx512 };

#ifdef EFAKIT_X86_64

struct Registers {
  unsigned eax;
  unsigned ebx;
  unsigned ecx;
  unsigned edx;
};

inline Registers read_cpuid(unsigned leaf) {
  Registers found{};
#ifdef _MSC_VER
  __cpuidex(reinterpret_cast<int*>(&found), static_cast<int>(leaf), 0);
#else
  __cpuid_count(leaf, 0, found.eax, found.ebx, found.ecx, found.edx);
#endif
  return found;
}

/// XCR0: the registers that the operating system saves between threads.
inline unsigned saved_registers() {
#ifdef _MSC_VER
  return static_cast<unsigned>(_xgetbv(0));
#else
  unsigned low = 0;
  asm volatile("xgetbv" : "=a"(low) : "c"(0) : "edx");
  return low;
#endif
}

template <int... Bits>
bool has(unsigned word) {
  return (((word >> Bits) & 1U) && ...);
}

inline Level highest_level() {
  constexpr unsigned extended = 0x80000000;
  if (read_cpuid(0).eax < 7 || read_cpuid(extended).eax < extended + 1) return baseline;
  const unsigned newer = read_cpuid(7).ebx;
  // SSE3, SSSE3, FMA, CMPXCHG16B, SSE4.1, SSE4.2, MOVBE, POPCNT, XSAVE, OSXSAVE, AVX and F16C; LAHF and
  // LZCNT; BMI1, AVX2 and BMI2; the XMM and YMM registers. XGETBV exists only with OSXSAVE, so it comes last.
  const bool is_v3 = has<0, 9, 12, 13, 19, 20, 22, 23, 26, 27, 28, 29>(read_cpuid(1).ecx) &&
                     has<0, 5>(read_cpuid(extended + 1).ecx) && has<3, 5, 8>(newer) &&
                     has<1, 2>(saved_registers());
  if (!is_v3) return baseline;
  // AVX-512 F, DQ, CD, BW and VL; the mask registers and both parts of the ZMM registers.
  return has<16, 17, 28, 30, 31>(newer) && has<5, 6, 7>(saved_registers()) ? avx512 : avx2;
}

#else

inline Level highest_level() { return baseline; }

#endif

}  // namespace efakit::dispatch
