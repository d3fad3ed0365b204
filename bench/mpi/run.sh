#!/usr/bin/env bash
# Runs the MPI benchmarks on this machine. Usage: run.sh BUILD_DIRECTORY
set -euo pipefail
program=$1/bench/mpi/nbor_bench_mpi

set -a
# shellcheck source=/dev/null
. "$(dirname "$0")/../../tests/mpi/one-node.env"
set +a
export OMP_NUM_THREADS=1

OMPI_MCA_hwloc_base_binding_policy=core:overload-allowed mpiexec -n 2 "$program" speed
# These only count, so they need no core for each rank.
for ranks in 8 27; do
    mpiexec -n $ranks "$program" traffic
done
