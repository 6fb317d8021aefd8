# A program with an Eigen of its own, which takes efakit in the way that ROUTE names.
cmake_minimum_required(VERSION 3.21)
project(efakit_consumer LANGUAGES CXX)

set(ROUTE find_package CACHE STRING "find_package, add_subdirectory or FetchContent")
cmake_path(SET checkout NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../../..)

if(ROUTE STREQUAL add_subdirectory)
  add_subdirectory(${checkout} efakit)
elseif(ROUTE STREQUAL FetchContent)
  include(FetchContent)
  FetchContent_Declare(efakit SOURCE_DIR ${checkout})
  FetchContent_MakeAvailable(efakit)
else()
  find_package(efakit 0.1 REQUIRED)
endif()
find_package(Eigen3 CONFIG REQUIRED)

add_executable(with_eigen with_eigen.cpp)
target_link_libraries(with_eigen PRIVATE efakit::efakit Eigen3::Eigen)

enable_testing()
add_test(NAME with_eigen COMMAND with_eigen)
