find_package(Python3 REQUIRED COMPONENTS Interpreter)

set(pages README.md docs/analysis.md docs/c-api.md docs/engines.md docs/tiles.md docs/tree.md
          docs/tutorial.md)
list(TRANSFORM pages PREPEND ${nbor_SOURCE_DIR}/)

add_test(NAME docs.samples
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/samples.py
          c ${pages} --
          ${CMAKE_C_COMPILER} -std=c99 -O1 -Wall -Wextra -Werror -I${nbor_SOURCE_DIR}/include
          ${nbor_sanitize_flags}
          $<TARGET_FILE:nbor> -Wl,-rpath,$<TARGET_FILE_DIR:nbor> -lm)

add_test(NAME docs.cpp_samples COMMAND_EXPAND_LISTS
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/samples.py
          cpp ${nbor_SOURCE_DIR}/docs/pair-loop.md ${nbor_SOURCE_DIR}/docs/tutorial.md --
          ${CMAKE_CXX_COMPILER} -std=c++17 -O1 -march=native -Wall -Wextra -Werror
          -I${nbor_SOURCE_DIR}/include ${nbor_sanitize_flags}
          "-I$<JOIN:$<TARGET_PROPERTY:hwy::hwy,INTERFACE_INCLUDE_DIRECTORIES>,;-I>"
          $<TARGET_FILE:nbor> -Wl,-rpath,$<TARGET_FILE_DIR:nbor>)
