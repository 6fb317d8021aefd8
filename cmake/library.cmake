# The library efakit: all of cpp/src for each of `levels`, as the objects efakit_<level>, and cpp/dispatch.
include(${CMAKE_CURRENT_LIST_DIR}/unity.cmake)

add_library(efakit STATIC cpp/dispatch/instruction_set.cpp)
add_library(efakit::efakit ALIAS efakit)
target_compile_features(efakit PUBLIC cxx_std_20)
target_include_directories(efakit PUBLIC $<BUILD_INTERFACE:${efakit_SOURCE_DIR}/cpp/include>)
target_link_libraries(efakit PRIVATE Threads::Threads)
set_target_properties(efakit PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${efakit_SOURCE_DIR}/cpp/src/*.cpp)
# GCC would copy a view's pointer and sizes as one vector just after they were stored one by one,
# which stalls the processor on each of a small fit's hundreds of products.
set(unpacked_pattern "/cpp/src/(extraction/.*|(kernels|linalg)/products\\.cpp)$")
set(unpacked ${sources})
list(FILTER unpacked INCLUDE REGEX ${unpacked_pattern})
list(FILTER sources EXCLUDE REGEX ${unpacked_pattern})

# Compiling files together halves a clean build, and lengthens one that follows a small change.
if(NOT DEFINED EFAKIT_UNITY AND (SKBUILD OR n_levels GREATER 1))
  set(EFAKIT_UNITY ON)
endif()
if(EFAKIT_UNITY)
  efakit_unite(sources)
  efakit_unite(unpacked)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  set_source_files_properties(${unpacked} PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
endif()

file(GLOB stored ${efakit_SOURCE_DIR}/cpp/src/storage/*.cpp)
set_source_files_properties(${stored} PROPERTIES INCLUDE_DIRECTORIES ${EFAKIT_JSON_INCLUDE_DIR})

set(built_levels 0)
foreach(level IN LISTS levels)
  add_library(efakit_${level} OBJECT ${sources} ${unpacked})
  set_target_properties(efakit_${level} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
  target_compile_features(efakit_${level} PUBLIC cxx_std_20)
  target_include_directories(efakit_${level} PUBLIC ${efakit_SOURCE_DIR}/cpp/include)
  # What a program sets on the target efakit is meant for the whole library.
  target_compile_options(efakit_${level} PRIVATE $<TARGET_PROPERTY:efakit,COMPILE_OPTIONS>)
  target_compile_definitions(efakit_${level} PRIVATE $<TARGET_PROPERTY:efakit,COMPILE_DEFINITIONS>)
  efakit_use_internals(efakit_${level} ${level})
  if(EFAKIT_UNITY)
    target_compile_options(efakit_${level} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  endif()
  if(SKBUILD)
    # Parsing Eigen once shortens pip's build. Other builds rely on ccache, which this would defeat.
    target_precompile_headers(efakit_${level} PRIVATE <Eigen/Core> <map> <memory> <optional> <span> <variant>)
  endif()
  list(FIND all_levels ${level} place)
  math(EXPR built_levels "${built_levels} | (1 << ${place})")
endforeach()
set_property(SOURCE cpp/dispatch/instruction_set.cpp PROPERTY COMPILE_DEFINITIONS EFAKIT_BUILT_LEVELS=${built_levels})

if(n_levels EQUAL 1)
  target_sources(efakit PRIVATE $<TARGET_OBJECTS:efakit_${levels}>)
  return()
endif()

set(folder ${efakit_BINARY_DIR}/levels/$<CONFIG>)
set(joined "")
foreach(level IN LISTS levels)
  # Link-time optimisation would leave no machine code to rename.
  set_target_properties(efakit_${level} PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
  # CMake counts a precompiled header among the objects.
  set(objects "$<FILTER:$<TARGET_OBJECTS:efakit_${level}>,EXCLUDE,[.][gp]ch$>")
  add_custom_command(
    OUTPUT ${folder}/${level}.o
    COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
    COMMAND ${CMAKE_LINKER} -r -o ${folder}/${level}.o ${objects}
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${folder} -DLEVEL=${level} -DNM=${CMAKE_NM} -DOBJCOPY=${CMAKE_OBJCOPY}
            -P ${CMAKE_CURRENT_LIST_DIR}/rename_symbols.cmake
    DEPENDS efakit_${level} $<TARGET_OBJECTS:efakit_${level}> ${CMAKE_CURRENT_LIST_DIR}/rename_symbols.cmake
    COMMAND_EXPAND_LISTS VERBATIM)
  list(APPEND joined ${folder}/${level}.o)
endforeach()
add_custom_command(
  OUTPUT ${folder}/entries.cpp
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${folder} "-DLEVELS=${levels}" "-DALL_LEVELS=${all_levels}"
          -P ${CMAKE_CURRENT_LIST_DIR}/write_entries.cmake
  DEPENDS ${joined} ${CMAKE_CURRENT_LIST_DIR}/write_entries.cmake
  VERBATIM)
target_sources(efakit PRIVATE ${joined} ${folder}/entries.cpp)
set_target_properties(efakit PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF)
target_compile_options(efakit PRIVATE -fno-lto)
set_property(SOURCE cpp/dispatch/instruction_set.cpp APPEND PROPERTY COMPILE_DEFINITIONS EFAKIT_JOINED)
