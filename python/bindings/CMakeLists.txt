if(CMAKE_CROSSCOMPILING AND NOT SKBUILD)
  find_package(Python 3.10 REQUIRED COMPONENTS Development.Module)
else()
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
endif()
find_package(pybind11 3 CONFIG REQUIRED)

file(GLOB topics CONFIGURE_DEPENDS *.cpp)
list(FILTER topics EXCLUDE REGEX "/module\\.cpp$")
target_sources(efakit_bindings PRIVATE ${topics})
target_compile_features(efakit_bindings PUBLIC cxx_std_20)
target_include_directories(efakit_bindings PUBLIC ${efakit_SOURCE_DIR}/cpp/include)
target_link_libraries(efakit_bindings PUBLIC pybind11::module)
efakit_suit_compiler(efakit_bindings)
# -O3 only lengthens their build, and at -O1 GCC keeps an empty loop over the values of each Matrix it frees.
target_compile_options(efakit_bindings PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O2>)
set_target_properties(efakit_bindings PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)

if(EFAKIT_UNITY)
  # Most of a topic's compile time goes on pybind11's own functions, which this compiles once.
  set_target_properties(efakit_bindings PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  # Otherwise Ninja leaves it until the library is done.
  add_dependencies(efakit efakit_bindings)
endif()

function(efakit_add_module name)
  pybind11_add_module(${name} NO_EXTRAS module.cpp)
  target_compile_definitions(${name} PRIVATE EFAKIT_MODULE=${name})
  target_link_libraries(${name} PRIVATE efakit_bindings ${ARGN})
  efakit_suit_compiler(${name})
  if(SKBUILD)
    install(TARGETS ${name} DESTINATION efakit)
  elseif(NOT CMAKE_LIBRARY_OUTPUT_DIRECTORY)
    set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${efakit_SOURCE_DIR}/python/efakit)
  endif()
endfunction()

efakit_add_module(_core efakit::efakit)
if(NOT joins_levels)
  foreach(level IN LISTS higher_levels)
    efakit_add_module(_core_${level} efakit_${level} efakit_common efakit_dispatch Threads::Threads)
    target_compile_definitions(_core PRIVATE EFAKIT_HAS_FASTER_MODULES)
  endforeach()
endif()

# The C++ benchmark and tests are built on request.
add_executable(efakit_bench EXCLUDE_FROM_ALL ${efakit_SOURCE_DIR}/bench/fits.cpp)
target_link_libraries(efakit_bench PRIVATE efakit::efakit Eigen3::Eigen)
# The product that the scorer is held to gets all that this processor has.
target_compile_options(efakit_bench PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-march=native>
                                            $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
set_target_properties(efakit_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${efakit_BINARY_DIR})
find_package(doctest CONFIG QUIET)
if(doctest_FOUND)
  add_subdirectory(${efakit_SOURCE_DIR}/cpp/tests tests EXCLUDE_FROM_ALL)
endif()
