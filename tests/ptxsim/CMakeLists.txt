# ptxsim, a libnbor whose CUDA backend runs on it, and their tests. Nothing is installed.

# All that the tests named ptx.* run.
add_custom_target(nbor_ptx_tests)
set_directory_properties(PROPERTIES LABELS long)
if(NOT NBOR_LONG_TESTS)
  return()
endif()

if(NBOR_CUDA)
  find_package(CUDAToolkit REQUIRED)
endif()
if(NOT NBOR_CUDA OR NOT CUDAToolkit_VERSION_MAJOR EQUAL 13 OR NBOR_SANITIZE)
  add_test(NAME ptx.not-built
    COMMAND sh -c "echo 'ptxsim needs nvcc 13, and a build without sanitizers'; exit 77")
  set_tests_properties(ptx.not-built PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()

include(runtime.cmake)

# nbor_compile_for_ptxsim(<target>): its CUDA sources become what ptxsim can read and profile.
function(nbor_compile_for_ptxsim target)
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CUDA>:$<TARGET_PROPERTY:ptxsim,NBOR_MISSING_CUDA_FLAGS>>")
  set_target_properties(${target} PROPERTIES CUDA_ARCHITECTURES 90 CUDA_RUNTIME_LIBRARY None)
endfunction()

# nbor_add_ptx_test(<name> <program> [<argument>...]): the test ptx.<name>, with all checks on.
function(nbor_add_ptx_test name program)
  add_test(NAME ptx.${name} COMMAND ${program} ${ARGN})
  set_tests_properties(ptx.${name} PROPERTIES ENVIRONMENT "PTXSIM_STRICT=1;PTXSIM_RACES=1")
  nbor_mark_long(ptx.${name})
  if(TARGET ${program})
    add_dependencies(nbor_ptx_tests ${program})
  endif()
endfunction()

separate_arguments(given_flags UNIX_COMMAND "${CMAKE_CUDA_FLAGS}")
set(missing_flags -lineinfo --compress-mode=none)
list(REMOVE_ITEM missing_flags "" ${given_flags})
set_target_properties(ptxsim PROPERTIES NBOR_MISSING_CUDA_FLAGS "${missing_flags}")

# The backend is slow to compile, so the installed library's objects serve where they can.
if(NOT missing_flags AND "90" IN_LIST CMAKE_CUDA_ARCHITECTURES)
  set(backend nbor_cuda)
else()
  set(backend nbor_ptx_cuda)
  nbor_add_cuda_objects(${backend})
  nbor_compile_for_ptxsim(${backend})
endif()

nbor_add_library(nbor_ptx SHARED DIRECTORY ${nbor_BINARY_DIR}/ptx)
nbor_add_backend(CUDA OBJECTS $<TARGET_OBJECTS:${backend}> TARGETS nbor_ptx)
target_link_libraries(nbor_ptx PUBLIC ptxsim)
set_target_properties(nbor_ptx PROPERTIES CUDA_RUNTIME_LIBRARY None EXPORT_COMPILE_COMMANDS OFF)

add_subdirectory(checks)

add_executable(ptx_api_tests)
target_link_libraries(ptx_api_tests PRIVATE nbor_api_test_objects nbor_ptx)
nbor_add_ptx_test(api ptx_api_tests --variant cuda --scale 0.3)
nbor_add_ptx_test(api.tree ptx_api_tests --variant cuda --method tree --scale 0.1
                  ${skip_own_methods})
nbor_add_ptx_test(api.auto ptx_api_tests --variant cuda --method auto --scale 0.05
                  ${skip_own_methods} --exclude=geometry/* --exclude=nist/*)

if(NBOR_EXAMPLES)
  add_executable(ptx_melt ${nbor_SOURCE_DIR}/examples/cuda/melt.cu)
  nbor_compile_for_ptxsim(ptx_melt)
  target_link_libraries(ptx_melt PRIVATE nbor_ptx nbor_warnings)
  nbor_add_ptx_test(melt ptx_melt 5 100)
  add_executable(ptx_melt_loop ${nbor_SOURCE_DIR}/examples/cuda/melt_loop.cu)
  nbor_compile_for_ptxsim(ptx_melt_loop)
  target_link_libraries(ptx_melt_loop PRIVATE nbor_ptx nbor_warnings)
  add_dependencies(nbor_ptx_tests ptx_melt_loop)
  nbor_add_ptx_test(melt_loop ${nbor_SOURCE_DIR}/examples/cpp/test_melt.sh
                    $<TARGET_FILE:ptx_melt_loop> 4 100)
endif()

if(NBOR_BENCH)
  add_subdirectory(workloads)
else()
  add_test(NAME ptx.budgets COMMAND sh -c "echo 'The workloads need NBOR_BENCH'; exit 77")
  set_tests_properties(ptx.budgets PROPERTIES SKIP_RETURN_CODE 77)
endif()
