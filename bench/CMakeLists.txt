# Speed and memory, measured against other codes.

add_subdirectory(common)
add_subdirectory(lammps)
if(TARGET nbor_lammps AND EXISTS ${PROJECT_SOURCE_DIR}/capi/backends.cpp)
  add_subdirectory(cpu)
endif()
