# What `cmake --install` installs, apart from the command. No file names the prefix, so an
# installed tree can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/hwtally)
set(generated ${PROJECT_BINARY_DIR}/package)

set_target_properties(hwtally_shared PROPERTIES EXPORT_NAME shared)
install(TARGETS hwtally hwtally_shared EXPORT hwtally
        ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT library
        LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT library
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} COMPONENT library
        FILES_MATCHING PATTERN *.h PATTERN *.hpp PATTERN *.modulemap)

# For find_package.
install(EXPORT hwtally NAMESPACE hwtally:: FILE hwtally-targets.cmake DESTINATION ${package_dir}
        COMPONENT library)
write_basic_package_version_file(${generated}/hwtally-config-version.cmake
                                 COMPATIBILITY SameMajorVersion)
install(FILES cmake/hwtally-config.cmake ${generated}/hwtally-config-version.cmake
        DESTINATION ${package_dir} COMPONENT library)

# For pkg-config. A folder that was given as an absolute path stays one.
if(IS_ABSOLUTE ${CMAKE_INSTALL_LIBDIR})
  set(pc_prefix ${CMAKE_INSTALL_PREFIX})
else()
  file(RELATIVE_PATH up /prefix/${CMAKE_INSTALL_LIBDIR}/pkgconfig /prefix)
  string(REGEX REPLACE "/$" "" pc_prefix "\${pcfiledir}/${up}")
endif()
foreach(kind LIBDIR INCLUDEDIR)
  set(pc_${kind} ${CMAKE_INSTALL_${kind}})
  if(NOT IS_ABSOLUTE ${pc_${kind}})
    string(PREPEND pc_${kind} "\${prefix}/")
  endif()
endforeach()
list(TRANSFORM CMAKE_DL_LIBS PREPEND -l OUTPUT_VARIABLE pc_dl)
configure_file(cmake/hwtally.pc.in ${generated}/hwtally.pc @ONLY)
install(FILES ${generated}/hwtally.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
        COMPONENT library)

# The manual keeps the layout of the source tree, and so the links between its pages.
set(doc_dir ${CMAKE_INSTALL_DATAROOTDIR}/doc/hwtally)
if(hwtally_is_top_level)
  set(doc_dir ${CMAKE_INSTALL_DOCDIR})
endif()
install(FILES LICENSE README.md DESTINATION ${doc_dir} COMPONENT manual)
install(FILES CHANGELOG.md DESTINATION ${doc_dir} COMPONENT manual OPTIONAL)
install(DIRECTORY docs examples DESTINATION ${doc_dir} COMPONENT manual
        PATTERN CMakeLists.txt EXCLUDE PATTERN __pycache__ EXCLUDE)
