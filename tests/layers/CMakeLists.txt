add_test(NAME layers.planted_violations
  COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/planted_violations.py
          ${nbor_SOURCE_DIR})
