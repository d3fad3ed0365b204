# The SIMT emulator, a libnbor whose GPU backends run on it, and their tests. Nothing is installed.

set_directory_properties(PROPERTIES LABELS long)

find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS context)
find_package(GTest CONFIG REQUIRED)

nbor_add_objects(nbor_lanes lanes.cpp)
target_compile_options(nbor_lanes PRIVATE -O2 -fno-sanitize=all)
target_link_libraries(nbor_lanes PUBLIC Boost::context)

file(GLOB library_tests CONFIGURE_DEPENDS library/*.c)
add_library(nbor_runtime_test_objects OBJECT ${library_tests})
target_include_directories(nbor_runtime_test_objects PRIVATE ${nbor_SOURCE_DIR})
target_link_libraries(nbor_runtime_test_objects PRIVATE nbor_api_test_objects nbor_warnings)

# nbor_add_emulator(<name> BACKENDS CUDA|HIP... [FLAGS <flag>...] [SUITE <argument>...]):
# <name>/libnbor.so, the C API suite on it, and the emulator's own checks. The suite runs at width 64
# only, since ptxsim has width 32. FLAGS reach the kernels and their driver, but not nbor_core, whose
# OpenMP threads TSan cannot follow.
function(nbor_add_emulator name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "BACKENDS;FLAGS;SUITE")
  nbor_add_objects(nbor_${name}_machine api.cpp hooks.cpp machine.cpp memory.cpp)
  nbor_add_objects(nbor_${name}_backends backends.cpp)

  nbor_add_library(nbor_${name} SHARED DIRECTORY ${nbor_BINARY_DIR}/${name})
  list(TRANSFORM arg_BACKENDS PREPEND NBOR_WITH_)
  foreach(target nbor_${name} nbor_${name}_backends)
    target_compile_definitions(${target} PRIVATE ${arg_BACKENDS})
  endforeach()
  target_link_libraries(nbor_${name} PRIVATE nbor_${name}_backends nbor_${name}_machine nbor_lanes)

  add_executable(${name}_api_tests)
  target_link_libraries(${name}_api_tests
    PRIVATE nbor_api_test_objects nbor_runtime_test_objects nbor_${name})
  add_test(NAME ${name}.api.hip COMMAND ${name}_api_tests --variant hip ${arg_SUITE})

  add_executable(${name}_checks checks/executor.cpp checks/planted_bugs.cpp)
  nbor_compile_as_library(${name}_checks)
  target_compile_options(${name}_checks PRIVATE -O1)
  target_link_libraries(${name}_checks PRIVATE nbor_${name}_machine nbor_lanes GTest::gtest_main)
  add_test(NAME ${name}.checks COMMAND ${name}_checks)

  foreach(target nbor_${name}_machine nbor_${name}_backends ${name}_checks)
    target_compile_options(${target} PRIVATE ${arg_FLAGS})
  endforeach()
  foreach(target nbor_${name} ${name}_api_tests ${name}_checks)
    target_link_options(${target} PRIVATE ${arg_FLAGS})
  endforeach()
  # One entry for each source is enough for clang-tidy.
  if(arg_FLAGS)
    set_target_properties(nbor_${name}_machine nbor_${name}_backends nbor_${name} ${name}_checks
      PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
endfunction()

nbor_add_emulator(emulated BACKENDS CUDA HIP)
add_test(NAME emulated.api.hip.tree
  COMMAND emulated_api_tests --variant hip --method tree --scale 0.4 ${skip_own_methods})

if(NOT NBOR_SANITIZE)
  # Small systems, from each stage of the pipeline.
  set(part
    pairs/random_systems pairs/pairs_placed_* pairs/tuning_* filters/cutoffs_* filters/exclusions_*
    ghosts/ghost_rows motion/* images/images_* enqueue/reuse_* enqueue/bad_input_* cells/cell_loops_*
    export/any_* memory/reorder_* errors/bad_values_* capacity/a_list_that_cannot_*
    tree/radii_* tree/clusters_* tree/refits_follow_* sets/every_* nearest/at_any_* nearest/among_*
    nearest/within_* batches/unlike_* batches/updates_* gravity/nodes_* gravity/a_refit_keeps_*)
  list(TRANSFORM part PREPEND --test=)
  nbor_add_emulator(emulated_tsan BACKENDS HIP FLAGS -O1 -g1 -fsanitize=thread -UNDEBUG
    SUITE --scale=0.03 ${part})
endif()
