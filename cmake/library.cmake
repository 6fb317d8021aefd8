# The library efakit. It is made of the objects efakit_<level> for each of `levels`, of efakit_common, which is
# compiled only for the lowest, and of efakit_dispatch, which runs on any processor.
include(${CMAKE_CURRENT_LIST_DIR}/unity.cmake)

# Moves the sources whose paths match `pattern` from the list named `from` to a new one named `to`.
function(efakit_take_sources from to pattern)
  set(${to} ${${from}})
  list(FILTER ${to} INCLUDE REGEX "/cpp/(${pattern})[^.]*[.]cpp$")
  list(REMOVE_ITEM ${from} ${${to}})
  set(${from} ${${from}} PARENT_SCOPE)
  set(${to} ${${to}} PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${efakit_SOURCE_DIR}/cpp/src/*.cpp ${efakit_SOURCE_DIR}/cpp/c/*.cpp)
# These decide, check and arrange, and leave their heavy loops to other files. So wider vectors gain them nothing.
string(JOIN "|" scalar
  "reliability/|runtime/|storage/|study/"
  "correlation/(design|diagnostics|dimensions|from_|influence|item_values|sample|smoothing|sparse/sample|subset)"
  "correlation/incomplete/(incomplete|information|pair_counts)"
  "correlation/ordinal/(coded_sample|correlations|empty_cells|selection)"
  "data/(design|labels|missing_codes|refusals|sparse_matrix|weights)"
  "extraction/(extract|graded|incomplete/(fit|identification|imputed|search)|schedule|textbook_path|traits)"
  "extraction/methods/(components|diagonally|generalized|image|least_squares|maximum|principal_axis)"
  "inference/(adequacy|distributions|intervals|robust/(estimator|indices|test)|statistics)"
  "model/(alignment|description|pca|q_mode|solution|validation)"
  "retention/(bic|candidates|cross_validation|design_effect|hidden_factors|hull|item_columns|next_eigenvalue)"
  "retention/(null_choice|retention|row_bic|rules|sparse_null)"
  "scoring/(composite|expected_rows|model|row_weights|scale_scores|weights)")
efakit_take_sources(sources common "c/|src/(${scalar})")
# GCC would copy a view's pointer and sizes as one vector just after they were stored one by one,
# which stalls the processor on each of a small fit's hundreds of products.
efakit_take_sources(sources unpacked "src/(extraction/|kernels/products|linalg/products)")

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
  if(SKBUILD)
    # Parsing Eigen once shortens pip's build. Other builds rely on ccache, which this would defeat.
    target_precompile_headers(efakit_${level} PRIVATE <Eigen/Core> <map> <memory> <optional> <span> <variant>)
  endif()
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
if(SKBUILD)
  target_precompile_headers(efakit_common REUSE_FROM efakit_${lowest_level})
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
