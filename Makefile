# The short front door to the CMake build. `make help` lists the targets.

BUILD ?= build
PREFIX ?= /usr/local
HIP ?= 0
ARM ?= 0
TORCH ?= 0
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)

# These parts need more packages or much time. Each is configured when a target first needs it, and
# stays so.
DEVELOPMENT = TESTS LAMMPS LONG_TESTS BENCH EMULATED
test: PARTS = TESTS LAMMPS
all install: PARTS = ALL_GPUS
gpu-kit: PARTS = $(DEVELOPMENT) ALL_GPUS
test-long test-compat test-ptx test-large test-lammps-examples abi bindings bench bench-lammps bench-mpi bench-python chart emulated lint: PARTS = $(DEVELOPMENT)

GENERATOR = $(if $(shell command -v ninja),Ninja,Unix Makefiles)
CONFIGURE = CMAKE_GENERATOR='$(GENERATOR)' cmake -S . -B $(BUILD) --log-level=NOTICE \
    $(if $(wildcard $(BUILD)/CMakeCache.txt),,$(foreach part,$(DEVELOPMENT) ALL_GPUS,-DNBOR_$(part)=OFF)) \
    $(foreach part,$(PARTS),-DNBOR_$(part)=ON) $(if $(filter 1,$(HIP)),-DNBOR_HIP=ON) $(CMAKE_ARGS)
COMPILE = $(CONFIGURE) && cmake --build $(BUILD) --parallel $(JOBS) --target

.PHONY: all setup demo lammps-plugin test test-long test-compat test-ptx test-large test-lammps-examples test-arm fuzz abi bindings bench bench-lammps bench-mpi bench-python chart emulated gpu-kit docs wheel lint install clean help
# `make -j setup demo` must finish setup first.
.NOTPARALLEL:

all: ## build the libraries and examples
	@$(COMPILE) all

setup: ## install the missing packages; no other target installs any
	@scripts/setup.sh $(if $(filter 1,$(HIP)),hip) $(if $(filter 1,$(ARM)),arm) $(if $(filter 1,$(TORCH)),torch)

demo: ## run a Lennard-Jones melt of 32,000 atoms
	@$(COMPILE) melt
	$(BUILD)/examples/c/melt

lammps-plugin: CONFIGURE += -DNBOR_LAMMPS=ON -DNBOR_LAMMPS_VERSION='$(LAMMPS_VERSION)' \
    -DNBOR_LAMMPS_HEADERS='$(abspath $(LAMMPS_HEADERS))' -DNBOR_LAMMPS_SIZES='$(LAMMPS_SIZES)'
lammps-plugin: ## build build/lammps/libnbor_lammps.so, for Debian's LAMMPS or LAMMPS_HEADERS
	@$(COMPILE) lammps_plugin

test: ## build and run the quick tests, and list those that were skipped
	@$(COMPILE) all
	@scripts/test.sh $(BUILD) --parallel $(JOBS) --label-exclude long $(CTEST_ARGS)

test-long: ## run the other tests: simulated GPUs, packages, frameworks, and the next two targets
	@$(COMPILE) all
	@scripts/test.sh $(BUILD) --parallel $(JOBS) --label-regex long $(CTEST_ARGS)

test-compat: ## run the tests and examples of release 0.1 on this library
	@$(COMPILE) nbor_compat_tests
	@scripts/test.sh $(BUILD) --parallel $(JOBS) -R '^compat[.]' $(CTEST_ARGS)

test-ptx: ## run nvcc's code for the CUDA backend on a simulator
	@$(COMPILE) nbor_ptx_tests
	@scripts/test.sh $(BUILD) --parallel $(JOBS) -R '^ptx[.]' $(CTEST_ARGS)

test-large: ## check how memory and work scale, and lists that need 12 GB
	@$(COMPILE) nbor_large_tests
	$(BUILD)/tests/large/nbor_large_tests --variant cpu-portable --test 'scaling/*' --test 'large/*'

test-lammps-examples: ## run LAMMPS's examples with the plugin in verify mode
	@$(COMPILE) nbor_lammps_examples

test-arm: ## run the C API's suite on AArch64 under qemu-user, after make setup ARM=1
	@CMAKE_GENERATOR='$(GENERATOR)' cmake -S . -B $(BUILD)/arm --log-level=NOTICE \
	    --toolchain $(CURDIR)/cmake/aarch64.cmake \
	    $(foreach part,CUDA FORTRAN MPI EXAMPLES BENCH EMULATED,-DNBOR_$(part)=OFF) $(CMAKE_ARGS)
	@cmake --build $(BUILD)/arm --parallel $(JOBS) --target nbor_api_tests
	@scripts/test.sh $(BUILD)/arm --parallel $(JOBS) --timeout 3600 $(CTEST_ARGS)

fuzz: ## compare the CPU backend with the reference under libFuzzer, until it is stopped
	@tests/fuzz/run.sh $(BUILD)/fuzz $(JOBS) $(FUZZ_ARGS)

abi: ## record the binary interface in tests/abi, after an addition to include/
	@$(COMPILE) record_abi

bindings: ## generate the raw Fortran modules, after a change to include/
	@$(COMPILE) fortran_bindings

bench: ## time the CPU backend against its peers; without BENCH_ARGS, the next three as well
	@$(COMPILE) nbor_bench
	$(BUILD)/bench/nbor_bench $(BENCH_ARGS)
	@$(if $(BENCH_ARGS),,$(MAKE) --no-print-directory bench-lammps bench-python bench-mpi)

bench-lammps: ## time whole runs of LAMMPS with and without the plugin
	@$(COMPILE) nbor_bench_lammps

bench-python: ## time the Python package against its peers, and inside models
	@$(COMPILE) nbor_bench_python

bench-mpi: ## time 2 ranks against one, and count the traffic of 8 and 27
	@$(COMPILE) nbor_bench_mpi
	bench/mpi/run.sh $(BUILD)

chart: ## draw docs/speed.svg from a run of the benchmarks
	@$(COMPILE) nbor_bench
	$(BUILD)/bench/nbor_bench engines grains sph nearest >$(BUILD)/chart.txt
	.venv/bin/python bench/peers/draw_chart.py $(BUILD)/chart.txt docs/speed.svg

emulated: ## build build/emulated/libnbor.so, which runs the GPU kernels on the CPU
	@$(COMPILE) nbor_emulated

gpu-kit: ## pack tests and benchmarks for a GPU node into build/gpu-kit
	@$(COMPILE) gpu_kit

docs: ## build the manual as a site, in build/docs
	@scripts/docs.sh $(BUILD)

wheel: ## build an sdist and a manylinux wheel, in build/dist
	@CMAKE_ARGS='$(CMAKE_ARGS)' scripts/wheel.sh .venv/bin/python $(BUILD)/dist

lint: ## check the format and run the linters
	@$(CONFIGURE)
	@scripts/lint.sh $(BUILD) $(JOBS) $(FILES)

install: ## install the libraries under DESTDIR and PREFIX
	@$(COMPILE) nbor_libraries
	@DESTDIR='$(DESTDIR)' cmake --install $(BUILD) --prefix "$$(realpath -ms $(PREFIX))"

clean: ## remove the build directory
	rm -rf $(BUILD)

help: ## show this list
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-20s %s\n", $$1, $$2 }' Makefile
	@echo 'Settings: PREFIX DESTDIR HIP=1 ARM=1 TORCH=1 BUILD JOBS CMAKE_ARGS CTEST_ARGS BENCH_ARGS FUZZ_ARGS FILES'
	@echo '          LAMMPS_HEADERS LAMMPS_VERSION LAMMPS_SIZES'
	@echo 'See docs/building.md.'
