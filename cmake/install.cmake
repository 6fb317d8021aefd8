# Installs the library, its public headers and the package that find_package(efakit) reads.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/efakit)
write_basic_package_version_file(efakitConfigVersion.cmake COMPATIBILITY SameMinorVersion)

install(TARGETS efakit EXPORT efakitTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY cpp/include/ TYPE INCLUDE)
install(EXPORT efakitTargets NAMESPACE efakit:: DESTINATION ${package_dir})
install(FILES cmake/efakitConfig.cmake ${efakit_BINARY_DIR}/efakitConfigVersion.cmake DESTINATION ${package_dir})
