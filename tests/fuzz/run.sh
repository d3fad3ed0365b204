#!/usr/bin/env bash
# Builds the fuzzer with Clang and runs it. Usage: run.sh BUILD_DIRECTORY JOBS [LIBFUZZER_OPTION]...
set -euo pipefail
build=$1 jobs=$2
shift 2

# Geometry is drawn from seeds, so tracing comparisons would cost time and find nothing.
cmake -S "$(dirname "$0")/../.." -B "$build" --log-level=NOTICE -DCMAKE_BUILD_TYPE=Debug \
    -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_C_FLAGS_DEBUG='-O1 -g1' \
    -DCMAKE_CXX_FLAGS_DEBUG='-O1 -g1 -fno-sanitize-coverage=trace-cmp' \
    -DNBOR_SANITIZE=address,undefined,fuzzer-no-link \
    -DNBOR_{CUDA,FORTRAN,MPI,EXAMPLES,BENCH,EMULATED}=OFF
cmake --build "$build" --parallel "$jobs" --target nbor_fuzz

mkdir -p "$build/corpus" "$build/found"
OMP_WAIT_POLICY=passive exec "$build/tests/fuzz/nbor_fuzz" -max_len=160 -len_control=0 -timeout=60 \
    -entropic_scale_per_exec_time=1 -artifact_prefix="$build/found/" "$@" "$build/corpus"
