# nbor as its users get it: installed and then moved, or fetched into their build.

add_test(NAME install.exports
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/exports.sh $<TARGET_FILE:nbor>
          ${nbor_SOURCE_DIR}/include/nbor.h libnbor.so.${nbor_VERSION_MAJOR})

add_test(NAME install.architectures
  COMMAND ${CMAKE_COMMAND} -DNVCC=${CMAKE_CUDA_COMPILER} -DHIPCC=${NBOR_HIPCC}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/architectures.cmake)

# A sanitized library links only into sanitized programs.
if(NBOR_SANITIZE)
  return()
endif()

set(environment
  CC=${CMAKE_C_COMPILER} CXX=${CMAKE_CXX_COMPILER} CMAKE=${CMAKE_COMMAND}
  CMAKE_GENERATOR=${CMAKE_GENERATOR} LIBDIR=${CMAKE_INSTALL_LIBDIR} VERSION=${nbor_VERSION}
  SOURCE=${nbor_SOURCE_DIR} BINARY=${nbor_BINARY_DIR})
foreach(route pkg_config find_package fetch_content add_subdirectory)
  add_test(NAME install.${route} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/consume.sh ${route})
  set_tests_properties(install.${route} PROPERTIES ENVIRONMENT "${environment}")
endforeach()
nbor_mark_long(install.fetch_content install.add_subdirectory)
