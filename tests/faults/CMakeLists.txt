# Failing allocations, limits, threads and fork: further topics for the API suite's runner.

add_library(nbor_thread_test_objects OBJECT jobs.c test_threads.c)
target_include_directories(nbor_thread_test_objects PUBLIC ../api)
find_package(OpenMP REQUIRED COMPONENTS C)
target_link_libraries(nbor_thread_test_objects
  PUBLIC nbor_test_support nbor_warnings PRIVATE OpenMP::OpenMP_C)

add_executable(nbor_fault_tests allocator.cpp test_allocations.c test_limits.c)
target_link_libraries(nbor_fault_tests
  PRIVATE nbor_thread_test_objects nbor_api_test_objects nbor_static)
target_link_options(nbor_fault_tests PRIVATE LINKER:--wrap=posix_memalign,--wrap=free)

set(topics allocations threads)
# A sanitizer reserves more address space than the cap on memory allows.
if(NOT NBOR_SANITIZE)
  list(APPEND topics limits)
endif()
# They let the library choose its instruction set, so one CPU variant stands for all.
foreach(topic IN LISTS topics)
  add_test(NAME faults.${topic}
    COMMAND nbor_fault_tests --variant cpu-portable --variant reference --test ${topic}/*)
endforeach()

# The host library once more, under ThreadSanitizer, with two instruction sets in place of four.
if(NBOR_SANITIZE OR NOT NBOR_LONG_TESTS OR NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  return()
endif()
get_target_property(sources nbor_core SOURCES)
nbor_add_objects(nbor_tsan_core ${sources} ${nbor_SOURCE_DIR}/capi/backends.cpp)
target_link_libraries(nbor_tsan_core PUBLIC OpenMP::OpenMP_CXX hwy::hwy)
target_compile_definitions(nbor_tsan_core PRIVATE "HWY_BROKEN_TARGETS=(HWY_SSE4|HWY_AVX3)")
target_compile_options(nbor_tsan_core PRIVATE -O0 -g1 -fsanitize=thread)
set_target_properties(nbor_tsan_core PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_executable(nbor_tsan_tests openmp_order.c)
target_link_libraries(nbor_tsan_tests
  PRIVATE nbor_thread_test_objects nbor_api_test_objects nbor_tsan_core)
target_link_options(nbor_tsan_tests PRIVATE -fsanitize=thread LINKER:--wrap=GOMP_parallel)
add_test(NAME faults.tsan
  COMMAND nbor_tsan_tests --variant cpu-avx2 --variant cpu-neon --test threads/*context*)
set_tests_properties(faults.tsan PROPERTIES SKIP_RETURN_CODE 77)
nbor_mark_long(faults.tsan)
