include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/ensc)

# Libraries from a cluster's modules or a conda environment are then found without that environment.
set_target_properties(ensc_program PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ensc_program)
install(TARGETS ensc ensc_files EXPORT ensc-targets)
install(DIRECTORY include/ensc TYPE INCLUDE)
install(DIRECTORY jobs DESTINATION share/ensc USE_SOURCE_PERMISSIONS)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

add_custom_command(
  OUTPUT share/ensc.1 share/completion/ensc
  COMMAND ${CMAKE_COMMAND} -E make_directory share/completion
  COMMAND ensc_program --man-page > share/ensc.1
  COMMAND ensc_program --bash-completion > share/completion/ensc
  DEPENDS ensc_program)
add_custom_target(ensc_manual ALL DEPENDS share/ensc.1 share/completion/ensc)
install(FILES ${PROJECT_BINARY_DIR}/share/ensc.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/share/completion/ensc DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

install(EXPORT ensc-targets NAMESPACE ensc:: DESTINATION ${package_folder})
write_basic_package_version_file(ensc-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/ensc-config.cmake cmake/library_dependencies.cmake cmake/file_dependencies.cmake
              ${PROJECT_BINARY_DIR}/ensc-config-version.cmake
        DESTINATION ${package_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The ensc developers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "openmpi-bin, python3, python3-h5py, python3-matplotlib, python3-numpy, python3-pandas, python3-scipy, python3-sklearn")
# For linking the library.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libdnnl-dev, libeigen3-dev, libfmt-dev, libhwy-dev, libopenmpi-dev")
include(CPack)
