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
# These use vector types, or gain from the widest vectors.
string(JOIN "|" pattern
  "kernels/|correlation/(pearson/influence|ordinal/(corners|influence|polychoric[.]|small_table|table))"
  "extraction/(criterion|first_optima|minimizer|restarts|scouts|start|subspace_scouts)"
  "extraction/(incomplete/descent|large/(candidates|descent|likelihood|optimum|root)|methods/alpha)"
  "inference/(robust/unit_products|rotation_response)|linalg/decompositions"
  "rotation/(criteria/|descent|effort|geometry|objective|oblimin_sweeps|optimum|orthomax|problem|promax|rotate)"
  "rotation/(scouts|sweeps|together|traits)")
efakit_take_sources(common sources "src/(${pattern})")
# These have loops that show in a profile, and gain no more from AVX-512 than from AVX2. The rest leave their
# heavy work to others.
string(JOIN "|" pattern
  "correlation/incomplete/(factored|fiml|iterated|pairwise[.]|patterns)"
  "correlation/ordinal/(coding|latent|normal|polychoric_influence|polyserial[.]|product_moment[.])"
  "correlation/(pearson/(measure|sums|thin_products)|seal)"
  "data/(blocks|extremes|rows|segments|sparse_products)"
  "extraction/(correlations|incomplete/likelihood|large/frame|spectrum)"
  "inference/(resampling|robust/sandwich|sampling_noise|wishart)"
  "linalg/(cholesky|eigenvalue_batch|symmetric/(divide_and_conquer|reduction|root_free_qr|secular))"
  "retention/(average_partial|normal_null|permutation_null)"
  "rotation/arrange|runtime/draws|scoring/scores")
efakit_take_sources(common loops "src/(${pattern})")
# GCC would copy a view's pointer and sizes as one vector just after they were stored one by one,
# which stalls the processor on each of a small fit's hundreds of products.
efakit_take_sources(sources unpacked "src/(extraction/|kernels/products)")

# Compiling files together halves a clean build, and lengthens one that follows a small change.
if(NOT DEFINED EFAKIT_UNITY AND (SKBUILD OR higher_levels))
  set(EFAKIT_UNITY ON)
endif()
if(EFAKIT_UNITY)
  efakit_unite(sources)
  efakit_unite(loops)
  efakit_unite(common)
  efakit_unite(unpacked)
endif()
if(joins_levels)
  # The headers that define vector types then refuse to compile.
  set_source_files_properties(${loops} ${common} PROPERTIES COMPILE_DEFINITIONS EFAKIT_SERVES_SEVERAL_LEVELS)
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
  set(own_loops ${loops})
  if(level STREQUAL avx512 AND avx2 IN_LIST levels AND joins_levels)
    list(FILTER own_loops EXCLUDE REGEX efakit_unity/loops_)
    set(borrowed_by_avx512 "$<FILTER:$<TARGET_OBJECTS:efakit_avx2>,INCLUDE,efakit_unity/loops_>")
    set(lender_to_avx512 efakit_avx2)
  endif()
  efakit_add_objects(efakit_${level} ${sources} ${own_loops} ${unpacked})
  efakit_use_internals(efakit_${level} ${level})
  list(FIND all_levels ${level} place)
  math(EXPR built_levels "${built_levels} | (1 << ${place})")
endforeach()

efakit_add_objects(efakit_common ${common})
efakit_use_internals(efakit_common ${lowest_level})
target_include_directories(efakit_common SYSTEM PRIVATE ${EFAKIT_JSON_INCLUDE_DIR})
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
  set(objects $<TARGET_OBJECTS:efakit_${level}> ${borrowed_by_${level}})
  add_custom_command(
    OUTPUT ${folder}/${level}.o
    COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
    COMMAND ${CMAKE_LINKER} -r -o ${folder}/${level}.o ${objects}
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${folder} -DLEVEL=${level} -DREADELF=${CMAKE_READELF}
            -DOBJCOPY=${CMAKE_OBJCOPY} -P ${CMAKE_CURRENT_LIST_DIR}/rename_symbols.cmake
    DEPENDS efakit_${level} ${lender_to_${level}} ${objects} ${CMAKE_CURRENT_LIST_DIR}/rename_symbols.cmake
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
