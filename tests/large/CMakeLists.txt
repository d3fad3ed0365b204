# What takes too long or too much memory for `make test`. `make test-large` runs it.
# The library chooses its instruction set, whichever CPU variant the runner is given.

add_executable(nbor_large_tests EXCLUDE_FROM_ALL test_large.c test_scaling.c)
target_include_directories(nbor_large_tests PRIVATE ../api)
target_link_libraries(nbor_large_tests PRIVATE nbor_api_test_objects nbor nbor_warnings)
