foreach(example melt gravity)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE nbor::nbor m nbor_warnings)
  if(NBOR_TESTS)
    add_test(NAME ${example}
      COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_${example}.sh $<TARGET_FILE:${example}>)
  endif()
endforeach()
