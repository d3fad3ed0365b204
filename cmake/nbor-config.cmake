# find_package(nbor) gives nbor::nbor, nbor::static and, if it was built, nbor::fortran.
# find_package(nbor COMPONENTS mpi) also finds MPI and gives nbor::mpi.

include(CMakeFindDependencyMacro)
include("${CMAKE_CURRENT_LIST_DIR}/nbor-targets.cmake")

foreach(nbor_component IN LISTS nbor_FIND_COMPONENTS)
  if(EXISTS "${CMAKE_CURRENT_LIST_DIR}/${nbor_component}-targets.cmake")
    include("${CMAKE_CURRENT_LIST_DIR}/${nbor_component}-dependencies.cmake")
    include("${CMAKE_CURRENT_LIST_DIR}/${nbor_component}-targets.cmake")
  endif()
  if(TARGET nbor::${nbor_component})
    set(nbor_${nbor_component}_FOUND TRUE)
  elseif(nbor_FIND_REQUIRED_${nbor_component})
    set(nbor_FOUND FALSE)
    set(nbor_NOT_FOUND_MESSAGE "This nbor was built without the component ${nbor_component}.")
  endif()
endforeach()
