# Generators, a brute-force oracle and list comparison. It needs nbor.h, but no libnbor.
add_library(nbor_test_support STATIC
  entries.c generate_geometry.c generate_groups.c generate_rules.c oracle.c
  random.c scene.c scratch.c)
target_include_directories(nbor_test_support PUBLIC . ${nbor_SOURCE_DIR}/include)
target_link_libraries(nbor_test_support PUBLIC m PRIVATE nbor_warnings nbor_exact_math)
