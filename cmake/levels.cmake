# Settles `levels`, the instruction sets to compile the core for, slowest first.
include(CheckCXXSourceCompiles)

# In the order of cpp/dispatch/processor.hpp.
set(all_levels baseline avx2 avx512)

# The compiler is asked because, when a Mac builds for another processor, CMake still names the host's.
check_cxx_source_compiles("
  #if !defined(__x86_64__) && !defined(_M_X64)
  #error
  #endif
  int main() {}" EFAKIT_IS_X86_64)

set(can_join_levels OFF)
if(EFAKIT_IS_X86_64 AND CMAKE_EXECUTABLE_FORMAT STREQUAL ELF AND CMAKE_LINKER AND CMAKE_READELF AND CMAKE_OBJCOPY)
  set(can_join_levels ON)
endif()

# Sets `result` to the fastest level that this machine runs.
function(efakit_fastest_level result)
  if(NOT DEFINED EFAKIT_HOST_LEVEL AND EFAKIT_IS_X86_64 AND NOT CMAKE_CROSSCOMPILING)
    try_run(EFAKIT_HOST_LEVEL compiled ${efakit_BINARY_DIR}/host_level ${efakit_SOURCE_DIR}/cmake/host_level.cpp
            CXX_STANDARD 20)
  endif()
  set(${result} baseline PARENT_SCOPE)
  if(EFAKIT_HOST_LEVEL MATCHES "^[12]$")
    list(GET all_levels ${EFAKIT_HOST_LEVEL} level)
    set(${result} ${level} PARENT_SCOPE)
  endif()
endfunction()

if(EFAKIT_LEVELS STREQUAL fastest)
  efakit_fastest_level(levels)
elseif(EFAKIT_LEVELS)
  set(levels "")
  foreach(level IN LISTS all_levels)
    if(level IN_LIST EFAKIT_LEVELS)
      list(APPEND levels ${level})
    endif()
  endforeach()
  foreach(level IN LISTS EFAKIT_LEVELS)
    if(NOT level IN_LIST all_levels OR NOT (EFAKIT_IS_X86_64 OR level STREQUAL baseline))
      message(FATAL_ERROR "EFAKIT_LEVELS has '${level}'. Choose baseline or, on x86-64, avx2 and avx512.")
    endif()
  endforeach()
elseif(can_join_levels)
  set(levels ${all_levels})
elseif(EFAKIT_PYTHON AND EFAKIT_IS_X86_64)
  # Each is then a module of its own.
  set(levels baseline avx2)
else()
  set(levels baseline)
endif()

set(higher_levels ${levels})
list(POP_FRONT higher_levels lowest_level)
set(joins_levels OFF)
if(higher_levels AND can_join_levels)
  set(joins_levels ON)
elseif(higher_levels AND NOT EFAKIT_PYTHON)
  message(FATAL_ERROR "Several EFAKIT_LEVELS need ELF objects, as on Linux, with ld, readelf and objcopy. Choose one.")
endif()
message(STATUS "efakit's instruction sets: ${levels}")

# What all of efakit's sources need of the compiler.
function(efakit_suit_compiler target)
  if(MSVC)
    # The messages are in UTF-8, and Eigen and pybind11 make more sections than the default object holds.
    target_compile_options(${target} PRIVATE /utf-8 /bigobj /permissive- /EHsc)
    # A constexpr std::mutex crashes with the older msvcp140.dll that another module may have loaded.
    target_compile_definitions(${target} PRIVATE _DISABLE_CONSTEXPR_MUTEX_CONSTRUCTOR _CRT_SECURE_NO_WARNINGS)
  elseif(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # GCC aligns the stack to only 16 bytes on Windows, and yet spills vectors as if to 32 (its bug 54412).
    target_compile_options(${target} PRIVATE -Wa,-mbig-obj,-muse-unaligned-vector-move)
  endif()
endfunction()

# Gives a target the library's private headers, and the settings that they need at `level`.
function(efakit_use_internals target level)
  target_include_directories(${target} PRIVATE ${efakit_SOURCE_DIR}/cpp/src)
  target_link_libraries(${target} PRIVATE Eigen3::Eigen Threads::Threads)
  # Eigen gets a namespace of its own, so that the linker cannot mix its functions with those of a
  # program that uses Eigen under other instruction-set or alignment flags.
  target_compile_definitions(${target} PRIVATE Eigen=efakit_eigen EIGEN_DONT_PARALLELIZE)
  efakit_suit_compiler(${target})
  if(higher_levels)
    # A matrix that one level allocates, another may read and free.
    target_compile_definitions(${target} PRIVATE EIGEN_MAX_ALIGN_BYTES=64 EIGEN_MAX_STATIC_ALIGN_BYTES=64)
  endif()
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers -fno-math-errno)
  endif()
  if(EFAKIT_UNITY)
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
    # GCC's collections of garbage take 6% of its time, and free little of so large a unit.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=700000>)
  endif()
  if(level STREQUAL avx2)
    target_compile_options(${target} PRIVATE $<IF:$<BOOL:${MSVC}>,/arch:AVX2,-march=x86-64-v3>)
  elseif(level STREQUAL avx512)
    target_compile_options(${target} PRIVATE $<IF:$<BOOL:${MSVC}>,/arch:AVX512,-march=x86-64-v4>)
    # Under EIGEN_FAST_MATH, this level's root of a double is an estimate, and NaN for infinity. Without it,
    # roots are not vectorised. Eigen's RowMajor is 0 to the preprocessor, which picks the exact root, and 1
    # to the compiler, which vectorises it.
    target_compile_definitions(${target} PRIVATE EIGEN_FAST_MATH=RowMajor)
    # GCC 12 warns of its own intrinsics (its bug 105593).
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-uninitialized -Wno-maybe-uninitialized>)
  endif()
endfunction()
