if(NBOR_PYTHON)
  add_custom_target(nbor_bench_python VERBATIM USES_TERMINAL DEPENDS nbor_python
    COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${nbor_BINARY_DIR}/python
            ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/against_peers.py
    COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${nbor_BINARY_DIR}/python
            ${Python_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/in_use.py)
else()
  add_custom_target(nbor_bench_python VERBATIM
    COMMAND ${CMAKE_COMMAND} -E echo "This benchmark needs make setup, and NBOR_PYTHON=ON"
    COMMAND ${CMAKE_COMMAND} -E false)
endif()
