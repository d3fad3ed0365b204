# Compiler settings. They hold in this directory and below, never in a parent project.

# CMake knows nvcc's flag for C++20 only from 3.25.2 on, and Debian 12 has 3.25.1.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)

set(CMAKE_C_STANDARD 11)
foreach(language CXX CUDA)
  set(CMAKE_${language}_STANDARD 20)
  set(CMAKE_${language}_STANDARD_REQUIRED ON)
  set(CMAKE_${language}_EXTENSIONS OFF)
endforeach()

# Every target of this project links nbor_warnings privately.
add_library(nbor_warnings INTERFACE)
target_compile_options(nbor_warnings INTERFACE
  "$<$<OR:$<COMPILE_LANGUAGE:C,CXX>,$<COMPILE_LANG_AND_ID:Fortran,GNU>>:-Wall;-Wextra>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>")
if(NBOR_WERROR)
  target_compile_options(nbor_warnings INTERFACE
    "$<$<OR:$<COMPILE_LANGUAGE:C,CXX>,$<COMPILE_LANG_AND_ID:Fortran,GNU>>:-Werror>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
endif()

# For code that evaluates the pair rule: no fused or reordered arithmetic. These come after
# CMAKE_<LANG>_FLAGS and a parent's add_compile_options, so they undo -ffast-math and -Ofast.
add_library(nbor_exact_math INTERFACE)
target_compile_options(nbor_exact_math INTERFACE
  "$<$<COMPILE_LANGUAGE:C,CXX>:-fno-fast-math;-ffp-contract=off;-fno-math-errno;-fno-trapping-math>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-fmad=false;-Xcompiler=-fno-fast-math,-ffp-contract=off>")

# Linked with a parent's -ffast-math or -Ofast, a library flushes subnormals to zero in every
# process that loads it.
add_link_options("$<$<LINK_LANGUAGE:C,CXX>:-fno-fast-math;-fno-unsafe-math-optimizations;-O3>")

set(nbor_sanitize_flags "")
if(NBOR_SANITIZE)
  # One flag each, since a comma would split the arguments of a generator expression.
  string(REPLACE "," ";-fsanitize=" nbor_sanitize_flags -fsanitize=${NBOR_SANITIZE})
  list(APPEND nbor_sanitize_flags -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX,Fortran>:${nbor_sanitize_flags}>")
  add_link_options(${nbor_sanitize_flags})
  # A build with sanitizers checks preconditions, whatever its type.
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-UNDEBUG>")
endif()
