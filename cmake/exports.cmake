# The shared library exports what the public headers mark with EFAKIT_API, and nothing else.
target_compile_definitions(efakit PRIVATE EFAKIT_EXPORTS)
# Before 1.0, a minor version may change the binary interface.
set_target_properties(efakit PROPERTIES VERSION ${efakit_VERSION}
                                        SOVERSION ${efakit_VERSION_MAJOR}.${efakit_VERSION_MINOR})

if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
  # The standard library's templates stay visible whatever the compiler is told.
  set(script ${efakit_BINARY_DIR}/exports.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "{ global: efakit_*; _ZN6efakit*; _ZNK6efakit*; _ZT[ISV]N6efakit*; local: *; };")
  target_link_options(efakit PRIVATE LINKER:--version-script=${script})
elseif(APPLE)
  foreach(pattern IN ITEMS _efakit_* __ZN6efakit* __ZNK6efakit* __ZT?N6efakit*)
    target_link_options(efakit PRIVATE LINKER:-exported_symbol,${pattern})
  endforeach()
endif()
