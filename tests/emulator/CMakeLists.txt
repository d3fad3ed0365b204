# The SIMT emulator, a libnbor whose GPU backends run on it, and their tests. Nothing is installed.

find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS context)
find_package(GTest CONFIG REQUIRED)

nbor_add_objects(nbor_lanes lanes.cpp)
target_compile_options(nbor_lanes PRIVATE -O2 -fno-sanitize=all)
target_link_libraries(nbor_lanes PRIVATE Boost::context)

# The rest of the machine and its own tests, plain or under a sanitizer.
function(nbor_add_machine variant)
  add_library(nbor_${variant}_flags INTERFACE)
  target_compile_options(nbor_${variant}_flags INTERFACE ${ARGN})
  target_link_options(nbor_${variant}_flags INTERFACE ${ARGN})

  nbor_add_objects(nbor_${variant}_machine api.cpp hooks.cpp machine.cpp memory.cpp)
  target_link_libraries(nbor_${variant}_machine PUBLIC nbor_${variant}_flags Boost::context)

  add_executable(${variant}_checks checks/executor.cpp checks/planted_bugs.cpp)
  nbor_compile_as_library(${variant}_checks)
  target_compile_options(${variant}_checks PRIVATE -O1)
  target_link_libraries(${variant}_checks PRIVATE nbor_${variant}_machine nbor_lanes GTest::gtest_main)
  add_test(NAME ${variant}.checks COMMAND ${variant}_checks)
endfunction()

nbor_add_machine(emulated)
nbor_add_machine(emulated_asan -fsanitize=address -g1)
nbor_add_machine(emulated_tsan -fsanitize=thread -g1)
