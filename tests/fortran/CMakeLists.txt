find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_test(NAME fortran.drift
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/drift.py ${nbor_SOURCE_DIR}
          ${CMAKE_C_COMPILER} ${CMAKE_Fortran_COMPILER})
set_tests_properties(fortran.drift PROPERTIES ENVIRONMENT PYTHONPATH=${nbor_SOURCE_DIR}/scripts)

# Other compilers spell their checks differently, or lack them.
if(CMAKE_Fortran_COMPILER_ID STREQUAL GNU)
  set(test_flags -std=f2018 -fcheck=all,no-array-temps -Og)
  set(overflow_flags -std=f2018 -O0 -ftrapv)
  set(sample_flags -std=f2018 -Wall -Wextra -Werror -fcheck=all)
endif()

add_library(nbor_fortran_support STATIC support.f90)
target_include_directories(nbor_fortran_support INTERFACE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(nbor_fortran_support PUBLIC ${test_flags})
target_link_libraries(nbor_fortran_support PUBLIC nbor::fortran nbor_warnings)

add_library(nbor_fortran_spy OBJECT spy.f90)
target_link_libraries(nbor_fortran_spy PUBLIC nbor_fortran_support)
# CMake 3.25 has no translation of LINKER: for Flang.
target_link_options(nbor_fortran_spy INTERFACE
  -Wl,--wrap=nbor_init,--wrap=nbor_free,--wrap=nbor_build)

# nbor_add_fortran_test(<name> <source> [<library>...])
function(nbor_add_fortran_test name source)
  add_executable(fortran_${name} ${source})
  target_link_libraries(fortran_${name} PRIVATE nbor_fortran_support ${ARGN})
  add_test(NAME fortran.${name} COMMAND fortran_${name})
endfunction()

foreach(kind real32 real64)
  nbor_add_fortran_test(positions_${kind} positions.F90 nbor_fortran_spy)
  target_compile_definitions(fortran_positions_${kind} PRIVATE REAL_KIND=${kind})
endforeach()
nbor_add_fortran_test(contexts contexts.f90 nbor_fortran_spy)
foreach(name lists particle_arrays exports reuse mistakes optimized trees tiles)
  nbor_add_fortran_test(${name} ${name}.f90)
endforeach()

set(joined ${nbor_BINARY_DIR}/capi/fortran/joined/nbor.f90)
set_source_files_properties(${joined} PROPERTIES GENERATED ON)
add_executable(fortran_absent_arrays ${joined} absent_arrays.f90)
add_dependencies(fortran_absent_arrays nbor_fortran_source)
target_compile_options(fortran_absent_arrays PRIVATE ${overflow_flags})
target_link_libraries(fortran_absent_arrays PRIVATE nbor nbor_warnings)
# Its own copies of the modules must not shadow the library's.
set_target_properties(fortran_absent_arrays PROPERTIES Fortran_MODULE_DIRECTORY joined_modules)
add_test(NAME fortran.absent_arrays COMMAND fortran_absent_arrays)

# Options of the source come after those of the target.
set_source_files_properties(optimized.f90 PROPERTIES COMPILE_OPTIONS -O2)

add_test(NAME fortran.stops_without_stat COMMAND fortran_mistakes stop)
set_tests_properties(fortran.stops_without_stat PROPERTIES
  PASS_REGULAR_EXPRESSION "ERROR STOP:? nbor: .*cutoff")

set(samples Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/samples.py
            ${nbor_SOURCE_DIR}/docs/fortran.md)
set(compile ${CMAKE_Fortran_COMPILER} ${sample_flags} ${nbor_sanitize_flags}
  -I$<TARGET_PROPERTY:nbor_fortran,Fortran_MODULE_DIRECTORY> $<TARGET_FILE:nbor_fortran>)

add_test(NAME fortran.manual COMMAND_EXPAND_LISTS
  COMMAND ${samples} host "${compile}" $<TARGET_FILE:nbor> -Wl,-rpath,$<TARGET_FILE_DIR:nbor>)

if(NBOR_EMULATED)
  # The same soname, so the loader takes it in place of the library that was linked.
  nbor_add_fortran_test(emulated_device device.f90)
  add_test(NAME fortran.emulated_manual COMMAND_EXPAND_LISTS
    COMMAND ${samples} device "${compile}" $<TARGET_FILE:nbor>)
  set_tests_properties(fortran.emulated_device fortran.emulated_manual PROPERTIES
    ENVIRONMENT_MODIFICATION LD_LIBRARY_PATH=path_list_prepend:$<TARGET_FILE_DIR:nbor_emulated>)
endif()

if(NBOR_EXAMPLES)
  add_test(NAME fortran.npt
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/npt.py $<TARGET_FILE:nbor_md_fortran>)
endif()

if(NBOR_EXAMPLES AND NBOR_MPI)
  include(../mpi/launch.cmake)
  nbor_add_lammps_comparison(fortran.lammps_serial 1 $<TARGET_FILE:nbor_md_fortran> nve)
  foreach(ranks 1 4)
    nbor_add_lammps_comparison(fortran.lammps_${ranks}_ranks ${ranks}
                               $<TARGET_FILE:nbor_md_mpi_fortran>)
  endforeach()
endif()

# A sanitized library links only into sanitized programs.
if(NBOR_EXAMPLES AND NOT NBOR_SANITIZE)
  set(environment FC=${CMAKE_Fortran_COMPILER} CMAKE=${CMAKE_COMMAND}
    CMAKE_GENERATOR=${CMAKE_GENERATOR} LIBDIR=${CMAKE_INSTALL_LIBDIR}
    SOURCE=${nbor_SOURCE_DIR} BINARY=${nbor_BINARY_DIR})
  add_test(NAME fortran.installed
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/installed.sh $<TARGET_FILE:nbor_md_fortran>)
  set_tests_properties(fortran.installed PROPERTIES ENVIRONMENT "${environment}")
endif()
