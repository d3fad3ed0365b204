# Installation: libraries, headers, pkg-config files and the CMake package. The prefix can be moved.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(nbor_package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/nbor)

# Builds everything that gets installed, and nothing else.
add_custom_target(nbor_libraries)

# nbor_install_library(<target> [COMPONENT <name>]): exports it as nbor::<its EXPORT_NAME>.
# A target with public dependencies of its own names a component. find_package loads that only on
# request, after <name>-dependencies.cmake from the calling directory.
function(nbor_install_library target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" COMPONENT "")
  add_dependencies(nbor_libraries ${target})
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH $ORIGIN)
  set_target_properties(${target} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  set(export nbor-targets)
  if(arg_COMPONENT)
    set(export ${arg_COMPONENT}-targets)
    install(EXPORT ${export} NAMESPACE nbor:: DESTINATION ${nbor_package_directory})
    set(dependencies ${arg_COMPONENT}-dependencies.cmake)
    configure_file(${dependencies} ${dependencies} @ONLY)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${dependencies} DESTINATION ${nbor_package_directory})
  endif()
  install(TARGETS ${target} EXPORT ${export} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endfunction()

# nbor_install_pkg_config(<name> DESCRIPTION <text> LIBS <flag>... [LIBS_PRIVATE <flag>...]
#                         [CFLAGS <flag>...] [REQUIRES <package>...])
# The flags for the prefix's own include and library directories are added here.
function(nbor_install_pkg_config name)
  set(lists LIBS LIBS_PRIVATE CFLAGS REQUIRES)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" DESCRIPTION "${lists}")
  foreach(field IN LISTS lists)
    list(JOIN arg_${field} " " arg_${field})
  endforeach()
  file(RELATIVE_PATH to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
  string(REGEX REPLACE "/$" "" to_prefix ${to_prefix})
  file(RELATIVE_PATH libdir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
  file(RELATIVE_PATH includedir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(${nbor_SOURCE_DIR}/cmake/package.pc.in ${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

# Library files and names as -L and -l flags.
function(nbor_linker_flags result)
  set(flags "")
  foreach(library IN LISTS ARGN)
    if(library MATCHES "^(.*)/lib([^/.]+)\\.[^/]+$")
      if(NOT CMAKE_MATCH_1 IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
        list(APPEND flags -L${CMAKE_MATCH_1})
      endif()
      list(APPEND flags -l${CMAKE_MATCH_2})
    elseif(library MATCHES "^-")
      list(APPEND flags ${library})
    else()
      list(APPEND flags -l${library})
    endif()
  endforeach()
  set(${result} ${flags} PARENT_SCOPE)
endfunction()

function(nbor_install_core)
  # A C or Fortran compiler does not add the C++ runtime to a link.
  set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(REMOVE_ITEM cxx_runtime ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})
  nbor_link_dependencies(nbor_static ${cxx_runtime})

  nbor_install_library(nbor)
  nbor_install_library(nbor_static)
  install(FILES include/nbor.h TYPE INCLUDE)
  install(DIRECTORY include/nbor TYPE INCLUDE)
  install(FILES LICENSE TYPE DOC)

  get_target_property(dependencies nbor_static NBOR_DEPENDENCIES)
  nbor_linker_flags(dependencies ${dependencies})
  nbor_install_pkg_config(nbor DESCRIPTION ${PROJECT_DESCRIPTION}
    LIBS -lnbor LIBS_PRIVATE ${dependencies})
  # Even with --static, -lnbor picks the shared library when both are there.
  nbor_install_pkg_config(nbor-static DESCRIPTION "${PROJECT_DESCRIPTION}, linked statically"
    LIBS -l:libnbor.a ${dependencies})

  write_basic_package_version_file(nbor-config-version.cmake COMPATIBILITY SameMajorVersion)
  install(EXPORT nbor-targets NAMESPACE nbor:: DESTINATION ${nbor_package_directory})
  install(FILES cmake/nbor-config.cmake ${PROJECT_BINARY_DIR}/nbor-config-version.cmake
          DESTINATION ${nbor_package_directory})
endfunction()
