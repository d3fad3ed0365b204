# The Python package. A wheel holds the library inside the extension. In the build directory,
# python/nbor loads libnbor.so, so that the emulated one can take its place.

find_package(Python 3.10 REQUIRED
  COMPONENTS Interpreter Development.Module OPTIONAL_COMPONENTS Development.SABIModule)
if(NOT nanobind_ROOT)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir COMMAND_ERROR_IS_FATAL ANY
    OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
find_package(nanobind CONFIG REQUIRED)

# Built with Python 3.12 and CMake 3.26 or later, it loads in all later versions too.
nanobind_add_module(nbor_python STABLE_ABI NOMINSIZE NB_DOMAIN nbor NB_SUPPRESS_WARNINGS
  src/module.cpp)
target_include_directories(nbor_python PRIVATE ${nbor_SOURCE_DIR})
target_link_libraries(nbor_python PRIVATE nbor_warnings)
set_target_properties(nbor_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/nbor)

# nbor.jax needs XLA's headers, which jaxlib ships.
if(NOT NBOR_XLA_HEADERS)
  execute_process(OUTPUT_VARIABLE NBOR_XLA_HEADERS OUTPUT_STRIP_TRAILING_WHITESPACE
    COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/xla_headers.py)
endif()
if(EXISTS ${NBOR_XLA_HEADERS}/xla/ffi/api/ffi.h)
  target_sources(nbor_python PRIVATE src/xla.cpp)
  target_include_directories(nbor_python SYSTEM PRIVATE ${NBOR_XLA_HEADERS})
  target_compile_definitions(nbor_python PRIVATE NBOR_WITH_XLA)
endif()

if(SKBUILD)
  target_link_libraries(nbor_python PRIVATE nbor_static)
  target_link_options(nbor_python PRIVATE LINKER:--exclude-libs,ALL)
  set_target_properties(nbor_python PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS nbor_python DESTINATION nbor COMPONENT python)
  return()
endif()

target_link_libraries(nbor_python PRIVATE nbor)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/nbor)
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} nbor/*.py* nbor/py.typed)
foreach(file IN LISTS files)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${CMAKE_CURRENT_BINARY_DIR}/${file} SYMBOLIC)
endforeach()
