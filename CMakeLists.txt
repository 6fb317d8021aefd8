cmake_minimum_required(VERSION 3.21)
project(efakit VERSION 0.1.0 LANGUAGES CXX)

option(EFAKIT_PYTHON "Build the Python module" OFF)
option(EFAKIT_TESTS "Build the C++ tests (needs doctest)" OFF)
option(EFAKIT_INSTALL "Install the C++ library and its CMake package" ${PROJECT_IS_TOP_LEVEL})
option(EFAKIT_SHARED "Build a shared library, not a static one" ${BUILD_SHARED_LIBS})
set(EFAKIT_LEVELS "" CACHE STRING
    "Instruction sets: a list of baseline, avx2 and avx512, or fastest for this processor. Empty: all")

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  # A folder keeps its first answer, since a change of launcher compiles everything again.
  find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache)
  if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
    set_property(CACHE CMAKE_CXX_COMPILER_LAUNCHER PROPERTY VALUE "")
  endif()
endif()

find_package(Eigen3 CONFIG REQUIRED PATH_SUFFIXES cmeel.prefix/share/eigen3/cmake)
find_package(Threads REQUIRED)
# PyPI's package has the headers alone.
find_path(EFAKIT_JSON_INCLUDE_DIR nlohmann/json.hpp PATH_SUFFIXES nlohmann_json/include REQUIRED)
message(STATUS "Eigen3_DIR: ${Eigen3_DIR}")
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

include(cmake/levels.cmake)
if(EFAKIT_PYTHON)
  # Ninja starts with the first target, and this is the longest job.
  add_library(efakit_bindings OBJECT)
endif()
include(cmake/library.cmake)

if(EFAKIT_PYTHON)
  add_subdirectory(python/bindings)
else()
  if(EFAKIT_INSTALL)
    include(cmake/install.cmake)
  endif()
  if(EFAKIT_TESTS)
    enable_testing()
    add_subdirectory(cpp/tests)
  endif()
endif()
