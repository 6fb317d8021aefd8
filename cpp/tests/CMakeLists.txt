find_package(doctest CONFIG REQUIRED)

add_library(efakit_test_main OBJECT main.cpp)
target_link_libraries(efakit_test_main PUBLIC doctest::doctest Threads::Threads)
target_compile_features(efakit_test_main PUBLIC cxx_std_20)

# Inline functions of the internals must be compiled as they are in the core, so these test one level: the
# lowest that was built. EFAKIT_LEVELS chooses another.
file(GLOB tests CONFIGURE_DEPENDS *_test.cpp)
add_executable(efakit_tests ${tests})
target_link_libraries(efakit_tests PRIVATE efakit_${lowest_level} efakit_common efakit_test_main)
efakit_use_internals(efakit_tests ${lowest_level})
set_property(SOURCE storage_test.cpp PROPERTY COMPILE_DEFINITIONS EFAKIT_FIXTURES="${efakit_SOURCE_DIR}/tests/fixtures")
add_test(NAME efakit_tests COMMAND efakit_tests)

# These go through the library as a program does, and so reach every level.
add_executable(efakit_public_tests public_api_test.cpp instruction_sets.cpp)
target_link_libraries(efakit_public_tests PRIVATE efakit::efakit efakit_test_main)
foreach(level IN LISTS levels)
  add_test(NAME efakit_public_tests_${level} COMMAND efakit_public_tests)
  set_tests_properties(efakit_public_tests_${level} PROPERTIES ENVIRONMENT EFAKIT_ISA=${level})
endforeach()

set_target_properties(efakit_tests efakit_public_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${efakit_BINARY_DIR})
