# The library efakit. It is made of the objects efakit_<level> for each of `levels`, of efakit_common, which is
# compiled only for the lowest, and of efakit_dispatch, which runs on any processor.
include(${CMAKE_CURRENT_LIST_DIR}/unity.cmake)

# Moves the sources whose paths match `pattern` from the list named `from` to a new one named `to`.
function(efakit_take_sources from to pattern)
  set(${to} ${${from}})
  list(FILTER ${to} INCLUDE REGEX "/cpp/(${pattern})[^.]*[.]?cpp$")
  list(REMOVE_ITEM ${from} ${${to}})
  set(${from} ${${from}} PARENT_SCOPE)
  set(${to} ${${to}} PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE common CONFIGURE_DEPENDS ${efakit_SOURCE_DIR}/cpp/src/*.cpp ${efakit_SOURCE_DIR}/cpp/c/*.cpp)
# These use vector types, or have loops that show in a profile. The others leave their heavy work to these.
string(JOIN "|" vectorised
  "kernels/|rotation/"
  "correlation/incomplete/(factored|fiml|iterated|pairwise[.]|patterns)"
  "correlation/ordinal/(coding|corners|influence|normal|polychoric|polyserial[.]|product_moment[.]|small_table|table)"
  "correlation/(pearson/(influence|sums|thin_products)|seal)"
  "data/(blocks|extremes|rows|sparse_products)"
  "extraction/(correlations|criterion|first_optima|minimizer|restarts|scouts|spectrum|start|subspace_scouts)"
  "extraction/(incomplete/(descent|likelihood)|large/(candidates|descent|frame|likelihood|optimum|root)|methods/alpha)"
  "inference/(resampling|robust/unit_products|rotation_response|sampling_noise)"
  "linalg/(cholesky|eigenvalue_batch|inverse|symmetric/(divide_and_conquer|reduction|secular))"
  "retention/(average_partial|normal_null|permutation_null)"
  "scoring/scores")
efakit_take_sources(common sources "src/(${vectorised})")
# GCC would copy a view's pointer and sizes as one vector just after they were stored one by one,
# which stalls the processor on each of a small fit's hundreds of products.
efakit_take_sources(sources unpacked "src/(extraction/|kernels/products)")

# Compiling files together halves a clean build, and lengthens one that follows a small change.
if(NOT DEFINED EFAKIT_UNITY AND (SKBUILD OR higher_levels))
  set(EFAKIT_UNITY ON)
endif()
if(EFAKIT_UNITY)
  efakit_unite(sources)
  efakit_unite(common)
  efakit_unite(unpacked)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  set_source_files_properties(${unpacked} PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
endif()

# Python's module holds the library, whatever the option says.
if(EFAKIT_SHARED AND NOT EFAKIT_PYTHON)
  add_library(efakit SHARED)
  include(${CMAKE_CURRENT_LIST_DIR}/exports.cmake)
else()
  add_library(efakit STATIC)
endif()
add_library(efakit::efakit ALIAS efakit)
target_compile_features(efakit PUBLIC cxx_std_20)
target_include_directories(efakit PUBLIC $<BUILD_INTERFACE:${efakit_SOURCE_DIR}/cpp/include>)
target_link_libraries(efakit PRIVATE Threads::Threads)
set_target_properties(efakit PROPERTIES POSITION_INDEPENDENT_CODE ON LINKER_LANGUAGE CXX)

# efakit_add_objects(NAME SOURCE...)
function(efakit_add_objects name)
  add_library(${name} OBJECT ${ARGN})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
  target_compile_features(${name} PUBLIC cxx_std_20)
  target_include_directories(${name} PUBLIC ${efakit_SOURCE_DIR}/cpp/include)
  # What a program sets on the target efakit is meant for the whole library.
  target_compile_options(${name} PRIVATE $<TARGET_PROPERTY:efakit,COMPILE_OPTIONS>)
  target_compile_definitions(${name} PRIVATE $<TARGET_PROPERTY:efakit,COMPILE_DEFINITIONS>)
endfunction()

set(built_levels 0)
foreach(level IN LISTS levels)
  efakit_add_objects(efakit_${level} ${sources} ${unpacked})
  efakit_use_internals(efakit_${level} ${level})
  list(FIND all_levels ${level} place)
  math(EXPR built_levels "${built_levels} | (1 << ${place})")
endforeach()

efakit_add_objects(efakit_common ${common})
efakit_use_internals(efakit_common ${lowest_level})
target_include_directories(efakit_common SYSTEM PRIVATE ${EFAKIT_JSON_INCLUDE_DIR})
if(higher_levels)
  # The headers that define vector types then refuse to compile.
  target_compile_definitions(efakit_common PRIVATE EFAKIT_SERVES_EVERY_LEVEL)
endif()
if(CMAKE_CXX_FLAGS_RELEASE MATCHES "-O3")
  # It only lengthens their build.
  target_compile_options(efakit_common PRIVATE $<$<CONFIG:Release>:-O2>)
endif()

efakit_add_objects(efakit_dispatch cpp/dispatch/instruction_set.cpp)
efakit_suit_compiler(efakit_dispatch)
target_compile_definitions(efakit_dispatch PRIVATE EFAKIT_BUILT_LEVELS=${built_levels})
target_sources(efakit PRIVATE $<TARGET_OBJECTS:efakit_common> $<TARGET_OBJECTS:efakit_dispatch>)

if(NOT joins_levels)
  target_sources(efakit PRIVATE $<TARGET_OBJECTS:efakit_${lowest_level}>)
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
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${folder} -DLEVEL=${level} -DREADELF=${CMAKE_READELF}
            -DOBJCOPY=${CMAKE_OBJCOPY} -P ${CMAKE_CURRENT_LIST_DIR}/rename_symbols.cmake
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
target_compile_definitions(efakit_dispatch PRIVATE EFAKIT_JOINED)
