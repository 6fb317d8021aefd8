cmake_minimum_required(VERSION 3.21)
project(efakit_example LANGUAGES CXX)

find_package(efakit 0.1 REQUIRED)

add_executable(ability ability.cpp)
target_link_libraries(ability PRIVATE efakit::efakit)

enable_testing()
add_test(NAME ability COMMAND ability)
# R's factanal finds the same uniqueness.
set_tests_properties(ability PROPERTIES PASS_REGULAR_EXPRESSION "reading[ 0-9.-]+ 0\\.052\n")
