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
if(EFAKIT_IS_X86_64 AND CMAKE_EXECUTABLE_FORMAT STREQUAL ELF AND CMAKE_LINKER AND CMAKE_NM AND CMAKE_OBJCOPY)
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
elseif(EFAKIT_PYTHON AND NOT MSVC)
  # pip compiles for the machine that it runs on.
  efakit_fastest_level(levels)
else()
  set(levels baseline)
endif()

list(LENGTH levels n_levels)
if(n_levels GREATER 1 AND NOT can_join_levels)
  message(FATAL_ERROR "Several EFAKIT_LEVELS need ELF objects, as on Linux, with ld, nm and objcopy. Choose one.")
endif()
message(STATUS "efakit's instruction sets: ${levels}")

# Gives a target the library's private headers, and the settings that they need at `level`.
function(efakit_use_internals target level)
  target_include_directories(${target} PRIVATE ${efakit_SOURCE_DIR}/cpp/src)
  target_link_libraries(${target} PRIVATE Eigen3::Eigen Threads::Threads)
  # Eigen gets a namespace of its own, so that the linker cannot mix its functions with those of a
  # program that uses Eigen under other instruction-set or alignment flags.
  target_compile_definitions(${target} PRIVATE Eigen=efakit_eigen EIGEN_DONT_PARALLELIZE)
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers -fno-math-errno)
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
