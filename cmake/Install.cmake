# cmake --install, find_package(ndops) and the CPack archive.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/ndops)
file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})

set_target_properties(ndops_write_catalog PROPERTIES
  EXPORT_NAME write_catalog INSTALL_RPATH "$ORIGIN/${libraries}")
install(TARGETS ndops ndops_write_catalog EXPORT ndops
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
if(TARGET ndops_cli)
  set_target_properties(ndops_cli PROPERTIES INSTALL_RPATH "$ORIGIN/${libraries}")
  install(TARGETS ndops_cli)
endif()
if(TARGET ndops_cuda)
  install(TARGETS ndops_cuda)
endif()
install(DIRECTORY include/ndops TYPE INCLUDE)
install(FILES LICENSE NOTICE TYPE DOC)
install(DIRECTORY ${NDOPS_LICENSES} TYPE DOC)

install(EXPORT ndops NAMESPACE ndops:: FILE ndopsTargets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(find_package/ndopsConfigVersion.cmake COMPATIBILITY SameMinorVersion)
configure_file(cmake/ndopsConfig.cmake.in find_package/ndopsConfig.cmake @ONLY)
install(FILES cmake/Plugin.cmake ${PROJECT_BINARY_DIR}/find_package/ndopsConfig.cmake
  ${PROJECT_BINARY_DIR}/find_package/ndopsConfigVersion.cmake DESTINATION ${package_folder})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SYSTEM_NAME linux-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
