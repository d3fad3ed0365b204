find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_test(NAME docs.samples
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/samples.py
          ${nbor_SOURCE_DIR}/README.md ${nbor_SOURCE_DIR}/docs/c-api.md --
          ${CMAKE_C_COMPILER} -std=c99 -Wall -Wextra -Werror -I${nbor_SOURCE_DIR}/include
          ${nbor_sanitize_flags}
          $<TARGET_FILE:nbor> -Wl,-rpath,$<TARGET_FILE_DIR:nbor>)
