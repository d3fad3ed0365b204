# The binary interface: libnbor and libnbor_mpi against their records, and an older caller.

# nbor.h as if it had ended its structs early.
set(header ${nbor_SOURCE_DIR}/include/nbor.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
file(READ ${header} text)
foreach(last "double skin" "double cell.3..3." "int32_t .neighbors" "void .masses" "double .masses")
  string(REGEX REPLACE "(${last};)[^}]*}" "\\1\n}" text "${text}")
endforeach()
file(CONFIGURE OUTPUT older_nbor.h CONTENT "${text}" @ONLY)

add_executable(older_caller older_caller.c)
target_include_directories(older_caller PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(older_caller PRIVATE nbor nbor_warnings)
add_test(NAME abi.older_caller COMMAND older_caller)

# The records name types as GCC does.
if(NBOR_SANITIZE OR NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  return()
endif()

add_custom_target(record_abi)

# The public types need debug information only in the file that has the entry points.
function(nbor_check_abi library owner entry_points)
  set_property(SOURCE ${nbor_SOURCE_DIR}/${entry_points} TARGET_DIRECTORY ${owner}
    APPEND PROPERTY COMPILE_OPTIONS -g)
  set(script ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/abi.py)
  set(arguments $<TARGET_FILE:${library}> ${nbor_SOURCE_DIR}/include/${library}.h)
  add_test(NAME abi.${library} COMMAND ${script} check ${arguments})
  set_tests_properties(abi.${library} PROPERTIES SKIP_RETURN_CODE 77)
  add_custom_command(TARGET record_abi POST_BUILD COMMAND ${script} record ${arguments})
  add_dependencies(record_abi ${library})
endfunction()

nbor_check_abi(nbor nbor_core capi/nbor.cpp)
if(NBOR_MPI)
  nbor_check_abi(nbor_mpi nbor_mpi src/mpi/api.cpp)
endif()
add_test(NAME abi.planted_changes
  COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/planted_changes.py ${CMAKE_C_COMPILER})
