# The modules nbor and nbor_c. Static, since the code belongs to one compiler and its .mod files.

# Each file comes after those it uses.
set(sources c_constants.f90 c_structs.f90 c_functions.f90 errors.f90 array_views.f90 systems.f90
            system_arrays.f90 option_sets.f90 results.f90 handles.f90 matrix_export.f90
            contexts.f90 queries.f90 nbor.f90)
set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)

add_library(nbor_fortran STATIC ${sources})
add_library(nbor::fortran ALIAS nbor_fortran)
target_include_directories(nbor_fortran INTERFACE $<BUILD_INTERFACE:${modules}>)
target_compile_options(nbor_fortran PRIVATE $<$<Fortran_COMPILER_ID:GNU>:-std=f2018>)
target_link_libraries(nbor_fortran PUBLIC nbor PRIVATE $<BUILD_INTERFACE:nbor_warnings>)
set_target_properties(nbor_fortran PROPERTIES
  EXPORT_NAME fortran Fortran_MODULE_DIRECTORY ${modules} POSITION_INDEPENDENT_CODE ON)
