# Speed and memory, measured against other codes.

add_subdirectory(common)
