# nbor's lists against those of PySPH and SciPy.

find_package(cmocka CONFIG REQUIRED)
add_executable(nbor_peer_tests test_peers.cpp)
target_compile_options(nbor_peer_tests PRIVATE -O1)
target_link_libraries(nbor_peer_tests PRIVATE nbor nbor_peers ${CMOCKA_LIBRARIES} nbor_warnings)

foreach(peer pysph scipy)
  add_test(NAME peers.${peer} COMMAND nbor_peer_tests ${peer})
  set_tests_properties(peers.${peer} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
