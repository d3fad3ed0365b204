# nbor-check as it is built, as it is installed, on emulated GPUs, and on a library with faults.

if(NOT NBOR_CHECK)
  add_test(NAME not-built.NBOR_CHECK COMMAND sh -c "exit 77")
  set_tests_properties(not-built.NBOR_CHECK PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()

function(nbor_test_check name)
  add_test(NAME check.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test.sh ${name} ${ARGN})
endfunction()

set(program $<TARGET_FILE:nbor-check>)
nbor_test_check(arguments ${program} ${nbor_VERSION})
nbor_test_check(no_gpu ${program} $<BOOL:${NBOR_CUDA}> $<BOOL:${NBOR_HIP}>)
nbor_test_check(installed ${CMAKE_COMMAND} ${nbor_BINARY_DIR} ${CMAKE_INSTALL_BINDIR})

add_executable(check_with_faults faults.cpp)
target_link_libraries(check_with_faults PRIVATE nbor_check_objects nbor nbor_warnings)
target_link_options(check_with_faults PRIVATE
  LINKER:--wrap=nbor_init,--wrap=nbor_get,--enable-new-dtags)
nbor_test_check(wrong_lists $<TARGET_FILE:check_with_faults>)

if(NBOR_EMULATED)
  set(emulated $<TARGET_FILE_DIR:nbor_emulated>)
  nbor_test_check(emulated ${program} ${emulated})
  nbor_test_check(faulty_gpu $<TARGET_FILE:check_with_faults> ${emulated})
endif()
