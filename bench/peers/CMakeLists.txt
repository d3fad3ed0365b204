# nbor_peers drives the peers that have a Python interface, for the benchmarks and the tests.

set(NBOR_PEER_PYTHON /usr/bin/python3 CACHE FILEPATH "The Python that has PySPH and SciPy")

add_library(nbor_peers STATIC python_peer.cpp)
target_include_directories(nbor_peers PUBLIC .)
target_compile_options(nbor_peers PRIVATE -O1)
target_compile_definitions(nbor_peers PRIVATE
  NBOR_PEER_PYTHON="${NBOR_PEER_PYTHON}"
  NBOR_PEER_SCRIPT="${CMAKE_CURRENT_SOURCE_DIR}/serve.py")
target_link_libraries(nbor_peers PUBLIC nbor_bench_common PRIVATE nbor_warnings)
