# What the C API cannot reach on an ordinary machine.

find_package(GTest CONFIG REQUIRED)

add_executable(host_tests available_memory.cpp ${nbor_SOURCE_DIR}/src/cpu/runtime/available_memory.cpp)
target_include_directories(host_tests PRIVATE ${nbor_SOURCE_DIR})
target_link_libraries(host_tests PRIVATE GTest::gtest_main nbor_warnings)
add_test(NAME host.available_memory COMMAND host_tests)
