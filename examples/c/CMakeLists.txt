add_executable(melt melt.c)
target_link_libraries(melt PRIVATE nbor::nbor m nbor_warnings)

if(NBOR_TESTS)
  add_test(NAME melt COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_melt.sh $<TARGET_FILE:melt>)
endif()
