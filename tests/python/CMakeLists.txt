if(NOT NBOR_PYTHON)
  add_test(NAME not-built.NBOR_PYTHON COMMAND sh -c "exit 77")
  set_tests_properties(not-built.NBOR_PYTHON PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()

set(pytest ${Python_EXECUTABLE} -m pytest --quiet)
set(package PYTHONPATH=${nbor_BINARY_DIR}/python)

add_test(NAME python.host COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}
  --ignore ${CMAKE_CURRENT_SOURCE_DIR}/emulated --ignore-glob */test_torch*.py
  --ignore-glob */test_jax*.py)
set_tests_properties(python.host PROPERTIES ENVIRONMENT ${package})

# Without its framework, pytest collects no test and returns 5.
foreach(framework torch jax)
  file(GLOB files CONFIGURE_DEPENDS test_${framework}*.py)
  add_test(NAME python.${framework} COMMAND ${pytest} ${files})
  set_tests_properties(python.${framework} PROPERTIES ENVIRONMENT ${package} SKIP_RETURN_CODE 5)
  nbor_mark_long(python.${framework})
endforeach()

if(NBOR_EMULATED)
  add_test(NAME python.emulated COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/emulated)
  set_tests_properties(python.emulated PROPERTIES
    ENVIRONMENT "${package};LD_LIBRARY_PATH=${nbor_BINARY_DIR}/emulated")
endif()

add_test(NAME python.installed COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/installed.sh ${Python_EXECUTABLE})
# Started first, its serial parts overlap other tests.
set_tests_properties(python.installed PROPERTIES COST 100)
nbor_mark_long(python.installed)
