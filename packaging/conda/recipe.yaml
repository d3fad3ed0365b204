# Two conda packages for the CPU, from this checkout:
#   rattler-build build --recipe packaging/conda --channel conda-forge --output-dir build/conda
context:
  # The tests below fail unless this is the version in include/nbor.h.
  version: 0.2.0

recipe:
  name: nbor
  version: ${{ version }}

source:
  path: ../..

outputs:
  - package:
      name: libnbor
    build:
      script:
        - >-
          cmake -S . -B build-library -G Ninja ${CMAKE_ARGS} -DCMAKE_INSTALL_PREFIX=$PREFIX
          -DNBOR_CUDA=OFF -DNBOR_MPI=OFF -DNBOR_PYTHON=OFF -DNBOR_FORTRAN=ON
          -DNBOR_TESTS=OFF -DNBOR_BENCH=OFF -DNBOR_EXAMPLES=OFF
        - cmake --build build-library --parallel $CPU_COUNT
        - cmake --install build-library
    requirements:
      build:
        - ${{ stdlib('c') }}
        - ${{ compiler('c') }}
        - ${{ compiler('cxx') }}
        - ${{ compiler('fortran') }}
        - cmake >=3.25
        - ninja
      host:
        - libgomp
        - libhwy >=1.0.3
      run_exports:
        - ${{ pin_subpackage('libnbor', upper_bound='x') }}
    tests:
      - requirements:
          run:
            - ${{ compiler('c') }}
            - pkg-config
        files:
          source:
            - tests/install/consumer/main.c
        script:
          - nbor-check cpu
          - $CC tests/install/consumer/main.c $(pkg-config --cflags --libs nbor) $LDFLAGS -o shared
          - ./shared ${{ version }}
          - $CC tests/install/consumer/main.c $(pkg-config --cflags --libs nbor-static) $LDFLAGS -o static
          - ./static ${{ version }}

  - package:
      name: nbor
    build:
      script: >-
        $PYTHON -m pip install . --no-deps --no-build-isolation
        --config-settings cmake.define.NBOR_CUDA=OFF
    requirements:
      build:
        - ${{ stdlib('c') }}
        - ${{ compiler('c') }}
        - ${{ compiler('cxx') }}
        - cmake >=3.26
        - ninja
      host:
        - libgomp
        - libhwy >=1.0.3
        - python
        - pip
        - scikit-build-core >=1.0
        - nanobind >=2.12,<4
        - numpy
        - jaxlib >=0.6
      run:
        - python
        - numpy >=1.24
      ignore_run_exports:
        from_package:
          - numpy
    tests:
      - script:
          interpreter: python
          content: |
            import nbor
            assert nbor.__version__ == "${{ version }}"
            assert nbor.neighbor_list("j", [[0, 0], [0, 1]], 2.0).tolist() == [1, 0]

about:
  summary: Exact neighbor lists for molecular dynamics and other particle codes
  license: BSD-3-Clause
  license_file: LICENSE
