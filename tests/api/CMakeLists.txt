find_package(cmocka CONFIG REQUIRED)
find_package(cJSON CONFIG REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS C)

# The whole suite, main included, to be linked with any libnbor.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(nbor_api_test_objects OBJECT ${sources})
target_link_libraries(nbor_api_test_objects
  PUBLIC nbor_test_support ${CMOCKA_LIBRARIES} cjson OpenMP::OpenMP_C
  PRIVATE nbor_warnings nbor_exact_math)

add_executable(nbor_api_tests)
target_link_libraries(nbor_api_tests PRIVATE nbor_api_test_objects nbor)

foreach(variant reference cpu-portable cpu-sse4 cpu-avx2 cpu-avx512 cpu-neon cuda hip)
  add_test(NAME api.${variant} COMMAND nbor_api_tests --variant ${variant})
  set_tests_properties(api.${variant} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

# Topics that choose their own methods need no second run.
set(skip_own_methods tree/* census/* hopeless/* nearest/* batches/* gravity/* forces/* launches/*)
list(TRANSFORM skip_own_methods PREPEND --exclude=)
set(skip_own_methods ${skip_own_methods} PARENT_SCOPE)
# Under sanitizers one instruction set has to do; tree/* still runs on all.
set(tree_variants cpu-portable)
if(NOT NBOR_SANITIZE)
  set(tree_variants cpu-*)
  add_test(NAME api.cpu.auto
    COMMAND nbor_api_tests --variant cpu-portable --method auto ${skip_own_methods})
endif()
add_test(NAME api.cpu.tree
  COMMAND nbor_api_tests --variant ${tree_variants} --method tree --scale 0.5 ${skip_own_methods})
add_test(NAME api.fork-before-first-build COMMAND nbor_api_tests
  --variant cpu-portable --test process/fork_after_the_callers_own_threads)
