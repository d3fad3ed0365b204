find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_test(NAME fortran.drift
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/drift.py ${nbor_SOURCE_DIR}
          --cc ${CMAKE_C_COMPILER} --fc ${CMAKE_Fortran_COMPILER})
