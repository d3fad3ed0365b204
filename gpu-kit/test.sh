#!/usr/bin/env bash
# Usage: test.sh PROGRAM... [PYTHON_PACKAGE]
# Packs a kit, moves it, and runs it with the GPUs hidden; then with stand-ins for its programs.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
kit="$work/another place"
report=$work/out/report.md

fail() {
    echo "expected $*"
    cat "$report"
    exit 1
}

# expect_run STATUS [STEP]...
expect_run() {
    local status=0
    "$kit/run.sh" "$work/out" "${@:2}" >/dev/null || status=$?
    [[ $status == "$1" ]] || fail "exit status $1, not $status"
}

expect() {
    grep -Eq "$1" "$report" || fail "a line like: $1"
}

stand_in() {
    printf '#!/bin/sh\n%s\n' "$2" >"$kit/bin/$1"
    chmod +x "$kit/bin/$1"
}

"$(dirname "$0")/pack.sh" "$work/kit" "$@"
mv "$work/kit" "$kit"

foreign=$(LD_LIBRARY_PATH=$kit/lib ldd "$kit"/bin/* | grep ' => ' | grep -Fv "=> $kit/lib/" |
    grep -Ev '^\s*lib(c|m|mvec|dl|rt|pthread|stdc\+\+|gcc_s)\.so' || true)
[[ -z $foreign ]] || fail "the kit to hold $foreign"

CUDA_VISIBLE_DEVICES='' expect_run 77
expect '^The GPU steps did not run'
[[ $(grep -Ec '^\| [a-z]+ +\| NOT RUN ' "$report") == 12 ]] || fail "12 steps that did not run"
grep -Eq 'PASSED( +\||$)' "$report" && fail "nothing to pass"
expect '^cuda: not available: CUDA finds no usable GPU'

stand_in nbor_bench_gpu 'echo "Card: none"; printf "### Summary\n| a figure |\n"'
stand_in test_streams 'echo "[ RUN      ] a"; echo "[       OK ] a"'
stand_in test_graphs 'echo "[ RUN      ] b"; kill -SEGV $$'
stand_in test_devices 'echo "[ RUN      ] c"; echo "[  SKIPPED ] c"; echo "[  SKIPPED ] c"'
stand_in melt_cuda 'trap "" TERM; sleep 100'
stand_in nbor_api_tests 'echo one/test; echo two/test'
stand_in compute-sanitizer 'case "$*" in *memcheck*) exit 0 ;; *) exit 1 ;; esac'
expect_run 1 hardware benchmarks suite memcheck racecheck
expect '^Card: none'
expect '^\| hardware +\| FAILED .*1 passed, 1 skipped, 1 failed'
expect '^\| suite +\| PASSED'
expect 'nbor_api_tests --variant cuda --test two/\*'
expect '^\| memcheck +\| PASSED'
expect '^\| racecheck +\| FAILED'
expect '^## Figures of the benchmarks'

NBOR_KIT_PYTHON=no-such-python expect_run 77 torch
expect '^\| torch +\| NOT RUN .*no-such-python is missing'
# Without its site packages, no Python has CuPy.
stand_in bare-python 'exec python3 -S "$@"'
NBOR_KIT_PYTHON=bare-python expect_run 77 cupy
expect '^\| cupy +\| NOT RUN .*has no cupy'

NBOR_KIT_TIME_PERCENT=15 expect_run 1 example sweep
expect '^\| example +\| OUT OF TIME'
expect '^\| sweep +\| PASSED'

expect_run 0 suite sweep
expect_run 2 misspelt
