# hwy::hwy is the system's Highway or, where it has none, a download. Then nbor_highway_sources are
# the few files of it that are not headers, which go into libnbor itself.

find_package(hwy 1.0.3 CONFIG QUIET)
set(nbor_highway_sources "")
if(hwy_FOUND)
  return()
endif()

message(NOTICE "nbor: Highway 1.0.3 or later is not installed, so it is fetched. With no network, "
               "unpack it and set FETCHCONTENT_SOURCE_DIR_NBOR_HIGHWAY to that folder.")
include(FetchContent)
FetchContent_Declare(nbor_highway
  URL https://github.com/google/highway/archive/refs/tags/1.0.3.tar.gz
  URL_HASH SHA256=566fc77315878473d9a6bd815f7de78c73734acdcb745c3dde8579560ac5440e
  # This folder has no CMakeLists.txt, which keeps Highway's targets and install rules out.
  SOURCE_SUBDIR hwy)
FetchContent_MakeAvailable(nbor_highway)

add_library(hwy::hwy INTERFACE IMPORTED)
target_include_directories(hwy::hwy INTERFACE ${nbor_highway_SOURCE_DIR})
set(nbor_highway_sources
  ${nbor_highway_SOURCE_DIR}/hwy/per_target.cc ${nbor_highway_SOURCE_DIR}/hwy/targets.cc)
set_source_files_properties(${nbor_highway_sources} PROPERTIES COMPILE_OPTIONS -w)
