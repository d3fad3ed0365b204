# What nbor builds with, for machines without root:
#   conda env create -f environment.yml && conda activate nbor && make demo
name: nbor
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - fortran-compiler
  - cmake >=3.25
  - make
  - ninja
  - libhwy >=1.0.3
  - openmpi
  # For `make test`, which also needs cJSON on CMAKE_PREFIX_PATH.
  - pkg-config
  - git
  - cmocka
  - gtest
  - libboost-devel
  - pycparser
