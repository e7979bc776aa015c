# FindJNI knows only a fixed list of JDK folders, so point it at the JDK of the javac in use.
if(NOT JAVA_HOME AND NOT DEFINED ENV{JAVA_HOME})
  find_program(NDOPS_JAVAC javac REQUIRED)
  file(REAL_PATH ${NDOPS_JAVAC} javac)
  get_filename_component(JAVA_HOME ${javac}/../.. ABSOLUTE)
endif()
# Naming the component leaves out AWT, so a headless JDK will do. Only the headers are used.
find_package(JNI REQUIRED COMPONENTS JVM)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
ndops_join_sources(sources)
add_library(ndops_jni SHARED ${sources})
target_include_directories(ndops_jni SYSTEM PRIVATE ${JAVA_INCLUDE_PATH} ${JAVA_INCLUDE_PATH2})
target_link_libraries(ndops_jni PRIVATE ndops ${CMAKE_DL_LIBS})
ndops_make_self_contained(ndops_jni)
ndops_limit_exports(ndops_jni ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
# The natives jar holds both.
add_dependencies(ndops_jni ndops_portable)
target_compile_options(ndops_jni PRIVATE $<$<CONFIG:Release>:-O2>)
# libndops.so lies beside it, wherever the two are unpacked. A buffer's release callback may be
# called for as long as libndops.so is loaded, which is for ever.
set_target_properties(ndops_jni PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN")
target_link_options(ndops_jni PRIVATE LINKER:-z,nodelete LINKER:--no-undefined)
# If the process has an older libndops.so, loading fails instead of some later call.
target_link_options(ndops_jni PRIVATE LINKER:-z,now)

if(NDOPS_BUILD_TESTS)
  add_subdirectory(../samples/native samples)
endif()
