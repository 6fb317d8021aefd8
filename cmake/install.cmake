# Installs the library, its public headers and the package that find_package(efakit) reads.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/efakit)
write_basic_package_version_file(efakitConfigVersion.cmake COMPATIBILITY SameMinorVersion)

install(TARGETS efakit EXPORT efakitTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY cpp/include/ TYPE INCLUDE)
install(EXPORT efakitTargets NAMESPACE efakit:: DESTINATION ${package_dir})
install(FILES cmake/efakitConfig.cmake ${efakit_BINARY_DIR}/efakitConfigVersion.cmake DESTINATION ${package_dir})

# pkg-config's file finds the prefix from its own place, so the installation can be moved.
set(pkgconfig_dir ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
foreach(kind IN ITEMS LIBDIR INCLUDEDIR)
  file(RELATIVE_PATH relative_${kind} ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_${kind}})
endforeach()
# What a C compiler does not link by itself. A shared library brings it along.
set(cxx_runtime "")
if(NOT EFAKIT_SHARED)
  set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(FILTER cxx_runtime INCLUDE REGEX "^(stdc[+][+]|c[+][+]|m)$")
  list(REMOVE_DUPLICATES cxx_runtime)
  list(TRANSFORM cxx_runtime PREPEND -l)
  list(JOIN cxx_runtime " " cxx_runtime)
  string(APPEND cxx_runtime " -pthread")
endif()
configure_file(cmake/efakit.pc.in efakit.pc @ONLY)
install(FILES ${efakit_BINARY_DIR}/efakit.pc DESTINATION ${pkgconfig_dir})
