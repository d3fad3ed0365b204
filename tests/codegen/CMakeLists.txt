# What can be checked of the real backends without a GPU: the code they compile to, and loading.

set_directory_properties(PROPERTIES LABELS long)

find_package(Python3 REQUIRED COMPONENTS Interpreter)

function(nbor_check_code name check backend)
  add_test(NAME codegen.${check}.${name}
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check.py ${check} ${backend}
            ${CMAKE_BINARY_DIR} ${ARGN})
endfunction()

function(nbor_check_loading vendor)
  add_test(NAME codegen.no_driver.${vendor} COMMAND no_driver ${vendor})
  set_tests_properties(codegen.no_driver.${vendor} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

# The check reads x86 assembly, and counts products as an optimised build has them.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND CMAKE_BUILD_TYPE STREQUAL Release
   AND NOT NBOR_SANITIZE)
  nbor_check_code(cpu fusion cpu)
endif()

if(NBOR_CUDA OR NBOR_HIP)
  add_executable(no_driver no_driver.c)
  target_link_libraries(no_driver PRIVATE nbor nbor_warnings)
endif()

if(NBOR_CUDA)
  nbor_check_code(cuda fusion cuda)
  nbor_check_code(cuda spills cuda)
  nbor_check_loading(CUDA)
endif()

if(NBOR_HIP)
  get_target_property(compile nbor_hip NBOR_COMMAND)
  foreach(gpu IN LISTS NBOR_HIP_ARCHITECTURES)
    nbor_check_code(${gpu} fusion hip ${compile} --offload-arch=${gpu})
    nbor_check_code(${gpu} spills hip ${compile} --offload-arch=${gpu})
  endforeach()
  nbor_check_loading(HIP)
endif()
