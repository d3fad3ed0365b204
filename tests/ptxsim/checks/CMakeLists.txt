# ptxsim's self-test.

foreach(topic arithmetic cub faults profile threads)
  add_executable(ptxsim_${topic} ${topic}.cu)
  nbor_compile_for_ptxsim(ptxsim_${topic})
  target_link_libraries(ptxsim_${topic} PRIVATE ptxsim nbor_warnings)
endforeach()
# The host works out the expected results, in each rounding mode.
target_compile_options(ptxsim_arithmetic PRIVATE -Xcompiler=-frounding-math,-ffp-contract=off)

foreach(topic arithmetic cub profile threads)
  nbor_add_ptx_test(self.${topic} ptxsim_${topic})
endforeach()
foreach(topic cub threads)
  nbor_add_ptx_test(self.${topic}.shuffled ptxsim_${topic})
  set_property(TEST ptx.self.${topic}.shuffled APPEND PROPERTY ENVIRONMENT PTXSIM_SEED=1)
endforeach()

nbor_add_ptx_test(self.faults ${CMAKE_CURRENT_SOURCE_DIR}/faults.sh $<TARGET_FILE:ptxsim_faults>)
add_dependencies(nbor_ptx_tests ptxsim_faults)
