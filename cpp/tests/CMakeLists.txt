find_package(doctest CONFIG REQUIRED)

file(GLOB tests CONFIGURE_DEPENDS *_test.cpp)
add_executable(efakit_tests main.cpp ${tests})
target_link_libraries(efakit_tests PRIVATE efakit::efakit doctest::doctest Threads::Threads)
efakit_use_internals(efakit_tests)
# Inline functions of the internals must be compiled as they are in the core.
target_compile_options(efakit_tests PRIVATE $<TARGET_PROPERTY:efakit::efakit,COMPILE_OPTIONS>)
set_target_properties(efakit_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${efakit_BINARY_DIR})
add_test(NAME efakit_tests COMMAND efakit_tests)
