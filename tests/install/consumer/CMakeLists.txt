# A project that knows only C.
cmake_minimum_required(VERSION 3.25)
project(consumer C)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(nbor GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(nbor)
else()
  find_package(nbor ${WANTED_VERSION} REQUIRED)
endif()

add_executable(with_shared main.c)
target_link_libraries(with_shared PRIVATE nbor::nbor)

add_executable(with_static main.c)
target_link_libraries(with_static PRIVATE nbor::static)
