find_package(doctest CONFIG REQUIRED)

file(GLOB tests CONFIGURE_DEPENDS *_test.cpp)
add_executable(efakit_tests main.cpp ${tests})
target_link_libraries(efakit_tests PRIVATE efakit::efakit doctest::doctest Threads::Threads)
efakit_use_internals(efakit_tests)
add_test(NAME efakit_tests COMMAND efakit_tests)
