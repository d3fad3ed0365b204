find_package(Python3 REQUIRED COMPONENTS Interpreter)

set(pages README.md docs/c-api.md docs/engines.md docs/tree.md)
list(TRANSFORM pages PREPEND ${nbor_SOURCE_DIR}/)

add_test(NAME docs.samples
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/samples.py
          ${pages} --
          ${CMAKE_C_COMPILER} -std=c99 -Wall -Wextra -Werror -I${nbor_SOURCE_DIR}/include
          ${nbor_sanitize_flags}
          $<TARGET_FILE:nbor> -Wl,-rpath,$<TARGET_FILE_DIR:nbor>)
