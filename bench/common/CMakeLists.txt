add_library(nbor_bench_common STATIC clouds.cpp problems.cpp real_inputs.cpp systems.cpp table.cpp
  timing.cpp)
target_include_directories(nbor_bench_common PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(nbor_bench_common PRIVATE nbor_warnings)
