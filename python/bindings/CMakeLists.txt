find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 3 CONFIG REQUIRED)

file(GLOB topics CONFIGURE_DEPENDS *.cpp)
list(FILTER topics EXCLUDE REGEX "/module\\.cpp$")
add_library(efakit_bindings OBJECT ${topics})
target_compile_features(efakit_bindings PUBLIC cxx_std_20)
target_include_directories(efakit_bindings PUBLIC ${efakit_SOURCE_DIR}/cpp/include)
target_link_libraries(efakit_bindings PUBLIC pybind11::module)
# -O3 only lengthens their build, and at -O1 GCC keeps an empty loop over the values of each Matrix it frees.
target_compile_options(efakit_bindings PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O2>)
set_target_properties(efakit_bindings PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)

if(SKBUILD)
  # Most of a topic's compile time goes on pybind11's own functions, which this compiles once.
  set_target_properties(efakit_bindings PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()

pybind11_add_module(_core NO_EXTRAS module.cpp)
target_link_libraries(_core PRIVATE efakit_bindings efakit::efakit)

# The C++ benchmark and tests are built on request.
add_executable(efakit_bench EXCLUDE_FROM_ALL ${efakit_SOURCE_DIR}/bench/fits.cpp)
target_link_libraries(efakit_bench PRIVATE efakit::efakit)
set_target_properties(efakit_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${efakit_BINARY_DIR})
find_package(doctest CONFIG QUIET)
if(doctest_FOUND)
  add_subdirectory(${efakit_SOURCE_DIR}/cpp/tests tests EXCLUDE_FROM_ALL)
endif()

if(SKBUILD)
  install(TARGETS _core DESTINATION efakit)
else()
  set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${efakit_SOURCE_DIR}/python/efakit)
endif()
