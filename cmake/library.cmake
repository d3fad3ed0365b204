# How a libnbor is put together: nbor_core, capi/backends.cpp, and any GPU backends.

include(${CMAKE_CURRENT_LIST_DIR}/highway.cmake)
find_package(OpenMP REQUIRED COMPONENTS CXX)

# The settings of all code inside a libnbor.
function(nbor_compile_as_library target)
  target_include_directories(${target} PRIVATE ${nbor_SOURCE_DIR} ${nbor_SOURCE_DIR}/include)
  target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O3>)
  target_link_libraries(${target} PRIVATE
    $<BUILD_INTERFACE:nbor_warnings> $<BUILD_INTERFACE:nbor_exact_math>)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden
    CUDA_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# nbor_add_objects(<target> <source>...): an object library for use inside a libnbor.
function(nbor_add_objects target)
  add_library(${target} OBJECT ${ARGN})
  nbor_compile_as_library(${target})
endfunction()

# The files behind libraries and imported targets, in link order. What is installed names these
# files, so a consumer needs no language but its own and never has to find Highway or CUDA.
function(nbor_resolve_libraries result)
  set(files "")
  foreach(library IN LISTS ARGN)
    if(NOT TARGET ${library})
      list(APPEND files ${library})
      continue()
    endif()
    get_target_property(type ${library} TYPE)
    if(NOT type STREQUAL INTERFACE_LIBRARY)
      get_target_property(location ${library} LOCATION)
      # The unversioned name outlives an upgrade.
      string(REGEX REPLACE "\\.so[.0-9]+$" .so location ${location})
      list(APPEND files ${location})
    endif()
    get_property(dependencies TARGET ${library} PROPERTY INTERFACE_LINK_LIBRARIES)
    nbor_resolve_libraries(dependencies ${dependencies})
    list(APPEND files ${dependencies})
  endforeach()
  set(${result} ${files} PARENT_SCOPE)
endfunction()

function(nbor_link_dependencies target)
  nbor_resolve_libraries(libraries ${ARGN})
  set_property(TARGET ${target} APPEND PROPERTY NBOR_DEPENDENCIES ${libraries})
  target_link_libraries(${target} PRIVATE ${libraries})
endfunction()

# nbor_add_library(<target> SHARED|STATIC [DIRECTORY <output directory>]): a libnbor with the host
# backends.
function(nbor_add_library target type)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" DIRECTORY "")
  add_library(${target} ${type} ${nbor_SOURCE_DIR}/capi/backends.cpp $<TARGET_OBJECTS:nbor_core>)
  nbor_compile_as_library(${target})
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${nbor_SOURCE_DIR}/include>)
  nbor_link_dependencies(${target} hwy::hwy ${OpenMP_CXX_LIBRARIES})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME nbor LINKER_LANGUAGE CXX)
  if(arg_DIRECTORY)
    set_target_properties(${target} PROPERTIES
      LIBRARY_OUTPUT_DIRECTORY ${arg_DIRECTORY} ARCHIVE_OUTPUT_DIRECTORY ${arg_DIRECTORY})
  endif()

  if(type STREQUAL SHARED)
    set(exports ${nbor_SOURCE_DIR}/cmake/exports.map)
    target_link_options(${target} PRIVATE LINKER:--version-script=${exports})
    set_target_properties(${target} PROPERTIES
      VERSION ${nbor_VERSION} SOVERSION ${nbor_VERSION_MAJOR} LINK_DEPENDS ${exports})
  endif()
endfunction()

# nbor_add_backend(CUDA|HIP OBJECTS <object>... [LIBRARIES <library>...] [TARGETS <libnbor>...])
# OBJECTS are files, or $<TARGET_OBJECTS:...>. TARGETS defaults to the two installed libraries.
function(nbor_add_backend backend)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "OBJECTS;LIBRARIES;TARGETS")
  if(NOT arg_TARGETS)
    set(arg_TARGETS nbor nbor_static)
  endif()
  foreach(target IN LISTS arg_TARGETS)
    target_compile_definitions(${target} PRIVATE NBOR_WITH_${backend})
    target_sources(${target} PRIVATE ${arg_OBJECTS})
    nbor_link_dependencies(${target} ${arg_LIBRARIES})
  endforeach()
endfunction()
