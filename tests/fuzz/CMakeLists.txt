# Random call sequences on the CPU backend and the reference. `make fuzz` draws them with libFuzzer;
# the test draws them from a seed.

set(sources both.c builds.c cost.c edits.c export_calls.c indexes.c packing.c sum_calls.c target.c)
set(helpers exports gravity harness run stage sums verify verify_tiles)

if(NBOR_SANITIZE MATCHES fuzzer)
  list(TRANSFORM helpers REPLACE .+ ../api/\\0.c)
  add_executable(nbor_fuzz ${sources} ${helpers})
  target_link_options(nbor_fuzz PRIVATE -fsanitize=fuzzer)
  # Only the library's coverage should steer the search.
  foreach(target nbor_fuzz nbor_test_support)
    target_compile_options(${target} PRIVATE -O2 -fno-sanitize=fuzzer-no-link)
  endforeach()
else()
  list(JOIN helpers | names)
  add_executable(nbor_fuzz ${sources} seeded.c
    "$<FILTER:$<TARGET_OBJECTS:nbor_api_test_objects>,INCLUDE,/(${names})[.]c[.]o$>")
  add_test(NAME fuzz.seeded COMMAND nbor_fuzz 0 300)
endif()
target_include_directories(nbor_fuzz PRIVATE ../api)
target_link_libraries(nbor_fuzz PRIVATE nbor_test_support nbor_static nbor_warnings nbor_exact_math)
