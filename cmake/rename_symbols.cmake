# Gives a level a namespace of its own in the linker: each symbol that FOLDER/LEVEL.o defines gets the suffix
# .LEVEL. A C++ namespace would not do, as it leaves out the standard library's inline functions and templates.
# The linker keeps one copy of each name, and a processor could then meet instructions that it lacks.
cmake_minimum_required(VERSION 3.21)
set(stem ${FOLDER}/${LEVEL})

execute_process(COMMAND ${READELF} --syms --wide ${stem}.o OUTPUT_VARIABLE table COMMAND_ERROR_IS_FATAL ANY)
# Each item is "type binding visibility section name". A symbol that is only used has no section's number.
string(REGEX MATCHALL "[A-Z]+ +[A-Z]+ +[A-Z]+ +[0-9]+ [^ \n]+" table "${table}")
list(FILTER table EXCLUDE REGEX "^SECTION")

# write_entries.cmake reads the global functions that are not inline, and which of them are exported.
function(write_names file pattern)
  list(FILTER table INCLUDE REGEX "${pattern}")
  list(TRANSFORM table REPLACE ".* " "")
  file(WRITE ${file} "${table}")
endfunction()
write_names(${stem}.functions "^FUNC +GLOBAL")
write_names(${stem}.exports "^FUNC +GLOBAL +DEFAULT")

# Type information holds no code, and stays shared so that a program can catch the library's exceptions.
list(FILTER table EXCLUDE REGEX " _ZT[IS]")
write_names(${stem}.inline_exports "WEAK +DEFAULT +[0-9]+ _Z(N|NK|TVN)6efakit")
list(TRANSFORM table REPLACE ".* (.+)" "\\1 \\1.${LEVEL}")
list(REMOVE_DUPLICATES table)
list(JOIN table "\n" renames)
file(WRITE ${stem}.renames "${renames}\n")

# The loader would run .init_array on any processor. cpp/dispatch runs that of the chosen level. The flags
# make it plain data, as gold knows it by its type and not by its name.
set(section efakit_init_${LEVEL})
execute_process(
  COMMAND ${OBJCOPY} --redefine-syms=${stem}.renames
          --rename-section .init_array=${section},alloc,load,data,contents ${stem}.o
  COMMAND_ERROR_IS_FATAL ANY)
# LLD's --gc-sections drops a section unless a symbol in it is used. This fails if there is no such section.
execute_process(COMMAND ${OBJCOPY} --add-symbol ${section}.kept=${section}:0,global ${stem}.o ERROR_QUIET)
