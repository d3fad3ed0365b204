# hipcc is driven directly, because CMake's HIP language does not find Debian's layout.
find_program(NBOR_HIPCC hipcc PATHS /opt/rocm/bin REQUIRED)
find_library(NBOR_HIP_RUNTIME amdhip64 PATHS /opt/rocm/lib REQUIRED)
if(NOT DEFINED NBOR_HIP_ARCHITECTURES)
  nbor_default_hip_architectures(NBOR_HIP_ARCHITECTURES ${NBOR_HIPCC})
endif()
set(NBOR_HIP_ARCHITECTURES ${NBOR_HIP_ARCHITECTURES} CACHE STRING "The AMD GPUs to compile for")

set(compile ${NBOR_HIPCC} -x hip -std=c++20 -O3 -DNDEBUG -fPIC -fvisibility=hidden
  -fno-fast-math -ffp-contract=off -Wall -Wextra -I${nbor_SOURCE_DIR} -I${nbor_SOURCE_DIR}/include)
# Hoisting constants out of the search's loops costs it 10 to 20 registers.
list(APPEND compile -mllvm -disable-machine-licm)
if(NBOR_WERROR)
  list(APPEND compile -Werror)
endif()
list(TRANSFORM NBOR_HIP_ARCHITECTURES PREPEND --offload-arch= OUTPUT_VARIABLE targets)

foreach(name backend device primitives)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/${name}.hip)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
  add_custom_command(OUTPUT ${object}
    COMMAND ${compile} ${targets} -MD -MF ${object}.d -c ${source} -o ${object}
    DEPENDS ${source} DEPFILE ${object}.d COMMENT "Building HIP object ${name}.o" VERBATIM)
  list(APPEND objects ${object})
endforeach()

add_custom_target(nbor_hip DEPENDS ${objects})
set_target_properties(nbor_hip PROPERTIES NBOR_COMMAND "${compile}")
set_source_files_properties(${objects} DIRECTORY ${nbor_SOURCE_DIR} PROPERTIES GENERATED ON)
nbor_add_backend(HIP OBJECTS ${objects} LIBRARIES ${NBOR_HIP_RUNTIME})
add_dependencies(nbor nbor_hip)
add_dependencies(nbor_static nbor_hip)
