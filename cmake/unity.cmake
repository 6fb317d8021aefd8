# Compiles files in groups, so that Eigen's templates are instantiated once for them all.
# CMake's own unity builds would fail where two files have a private name in common. Here those files go to
# different groups, so a contributor need not know the private names of other files.

# Sets `result` to the names that `text` declares at namespace scope. In formatted code such a declaration
# starts in the first column, and its name is the last word before any of ( = { [ ; or a lone colon.
function(efakit_declared_names result text)
  string(REGEX REPLACE "\\[\\[[^]]*\\]\\] ?| final" "" text "${text}")
  string(REGEX REPLACE "[[;]| : " "(" text "${text}")
  string(REGEX MATCHALL "\n[A-Za-z][^]\n(={]*[(={]" names "${text}")
  list(FILTER names EXCLUDE REGEX "^\n(namespace|template|static_assert)|::[A-Za-z0-9_~]+.$")
  list(TRANSFORM names REPLACE "^.*[^A-Za-z0-9_]([A-Za-z0-9_]+) ?.$" "\\1")
  set(${result} ${names} PARENT_SCOPE)
endfunction()

# Sets `result` to whether two lists have an item in common.
function(efakit_overlap result first second)
  set(rest ${first})
  list(REMOVE_ITEM rest "" ${second})
  string(COMPARE NOTEQUAL "${rest}" "${first}" overlap)
  set(${result} ${overlap} PARENT_SCOPE)
endfunction()

# Replaces the sources in the list named `variable` with files that include groups of them.
function(efakit_unite variable)
  file(GLOB_RECURSE headers ${efakit_SOURCE_DIR}/cpp/src/*.hpp ${efakit_SOURCE_DIR}/cpp/include/*.hpp)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${${variable}} ${headers})
  set(shared "")
  foreach(header IN LISTS headers)
    file(READ ${header} text)
    efakit_declared_names(names "${text}")
    list(APPEND shared ${names})
  endforeach()

  set(units "")
  set(groups "")
  foreach(source IN LISTS ${variable})
    file(READ ${source} text)
    string(REGEX MATCH "\nnamespace {\n.*\n}  // namespace\n" private "${text}")
    efakit_declared_names(names "${private}")
    efakit_overlap(hides_a_shared_name "${names}" "${shared}")
    # What these lines declare would reach the files that follow.
    if(hides_a_shared_name OR text MATCHES "\n(#define|static [^(]*[(=])")
      list(APPEND units ${source})
      continue()
    endif()
    string(REGEX MATCHALL "\nusing namespace [a-z]+" directives "${text}")
    string(REGEX REPLACE ";?\nusing namespace " "_" directives "${directives}")
    foreach(number RANGE 1 1000)
      set(group ${variable}${directives}_${number})
      efakit_overlap(clashes "${names}" "${names_in_${group}}")
      list(LENGTH files_in_${group} size)
      # Such a group takes the compiler about 1.5 GB.
      if(NOT clashes AND size LESS 45)
        break()
      endif()
    endforeach()
    list(APPEND groups ${group})
    list(APPEND names_in_${group} ${names})
    list(APPEND files_in_${group} "#include \"${source}\"\n")
  endforeach()

  list(REMOVE_DUPLICATES groups)
  foreach(group IN LISTS groups)
    list(JOIN files_in_${group} "" text)
    file(CONFIGURE OUTPUT ${CMAKE_BINARY_DIR}/efakit_unity/${group}.cpp CONTENT "${text}" @ONLY)
    list(PREPEND units ${CMAKE_BINARY_DIR}/efakit_unity/${group}.cpp)
  endforeach()
  set(${variable} ${units} PARENT_SCOPE)
endfunction()
