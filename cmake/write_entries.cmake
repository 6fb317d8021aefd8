# Writes FOLDER/entries.cpp. It gives each function of the library its own name back, as an entry that jumps
# to the chosen level's copy. A jump leaves the arguments and the stack alone, so it suits any signature, and
# public types are laid out alike at every level.
cmake_minimum_required(VERSION 3.21)

list(GET LEVELS 0 lowest)
file(READ ${FOLDER}/${lowest}.functions functions)
set(jumps "")
set(initializers "")
set(kept "")
foreach(level IN LISTS ALL_LEVELS)
  if(NOT level IN_LIST LEVELS)
    string(APPEND initializers "  .quad 0, 0\n")
    continue()
  endif()
  # The linker marks the ends of a section so. They are weak because it may not exist.
  set(ends "__start_efakit_init_${level}, __stop_efakit_init_${level}")
  string(APPEND initializers "  .weak ${ends}\n  .hidden ${ends}\n  .quad ${ends}\n")
  set(mark efakit_init_${level}.kept)
  string(APPEND kept "  .weak ${mark}\n  .hidden ${mark}\n  .quad ${mark}\n")
  if(NOT level STREQUAL lowest)
    list(FIND ALL_LEVELS ${level} place)
    set(copy "\\name\\().${level}")
    string(APPEND jumps "  cmpb $${place}, efakit_level(%rip)\n  .hidden ${copy}\n  je ${copy}\n")
    # An internal function whose signature names a vector type is not at every level, and needs no entry.
    file(READ ${FOLDER}/${level}.functions own)
    set(lacking ${functions})
    list(REMOVE_ITEM lacking ${own})
    list(REMOVE_ITEM functions "" ${lacking})
  endif()
endforeach()
file(READ ${FOLDER}/${lowest}.exports exports)
set(hidden ${functions})
list(REMOVE_ITEM hidden "" ${exports})
# A shared library must not export a level's copies of an exported class's inline functions either.
if(exports)
  foreach(level IN LISTS LEVELS)
    file(READ ${FOLDER}/${level}.inline_exports copies)
    list(TRANSFORM copies APPEND .${level})
    list(APPEND hidden ${copies})
  endforeach()
endif()
list(TRANSFORM functions PREPEND "entry ")
list(TRANSFORM hidden PREPEND ".hidden ")
list(JOIN functions "\n" entries)
list(JOIN hidden "\n" hidden)

file(WRITE ${FOLDER}/entries.cpp "asm(R\"(
.macro entry name
  .globl \\name
  .type \\name, @function
  .p2align 4
\\name:
  endbr64
${jumps}  .hidden \\name\\().${lowest}
  jmp \\name\\().${lowest}
  .size \\name, . - \\name
.endm

.hidden efakit_level
.pushsection .text
${entries}
${hidden}
.popsection

.pushsection .data.rel.ro, \"aw\"
  .globl efakit_initializers
  .hidden efakit_initializers
  .p2align 3
efakit_initializers:
${initializers}${kept}.popsection
)\");
")
