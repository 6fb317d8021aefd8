cmake_minimum_required(VERSION 3.21)
# The static library needs the C++ runtime, which CMake links once it knows that language.
project(efakit_c_example LANGUAGES C CXX)

find_package(efakit 0.1 REQUIRED)

add_executable(attitude attitude.c)
target_link_libraries(attitude PRIVATE efakit::efakit)
set_target_properties(attitude PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)

enable_testing()
add_test(NAME attitude COMMAND attitude)
# R's factanal finds the same uniqueness, and gives the first department the same scores.
set_tests_properties(attitude PROPERTIES PASS_REGULAR_EXPRESSION "complaints[ 0-9.-]+ 0\\.132\n.*scores -1\\.529 and 0\\.27")
