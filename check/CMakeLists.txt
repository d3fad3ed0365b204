# nbor-check. It sees only the public header.

# Tests link these objects to other libraries than the installed one.
add_library(nbor_check_objects OBJECT
  comparison.cpp context.cpp examiner.cpp main.cpp request.cpp samples.cpp)
target_include_directories(nbor_check_objects PRIVATE ${nbor_SOURCE_DIR}/include)
target_link_libraries(nbor_check_objects PRIVATE nbor_warnings)

add_executable(nbor-check)
target_link_libraries(nbor-check PRIVATE nbor_check_objects nbor)

file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(TARGET nbor-check APPEND PROPERTY INSTALL_RPATH $ORIGIN/${to_libraries})
set_target_properties(nbor-check PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
# Unlike the older RPATH, a RUNPATH lets LD_LIBRARY_PATH choose the library to check.
target_link_options(nbor-check PRIVATE LINKER:--enable-new-dtags)

install(TARGETS nbor-check)
add_dependencies(nbor_libraries nbor-check)
