#!/usr/bin/env bash
# Usage: test.sh TEST ARGUMENT..., as in CMakeLists.txt
set -euo pipefail

fail() {
    printf 'expected %s, in:\n%s\n' "$1" "$output"
    exit 1
}

# run STATUS [ARGUMENT]...
run() {
    local status=0
    output=$("$program" --particles 1500 "${@:2}" 2>&1) || status=$?
    [[ $status == "$1" ]] || fail "exit status $1, not $status"
}

# expect PATTERN [LINES]
expect() {
    [[ $(grep -Ec -e "$1" <<<"$output") == "${2:-1}" ]] || fail "${2:-1} line(s) like: $1"
}

use_library_in() {
    export LD_LIBRARY_PATH=$1${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

test_arguments() {
    program=$1
    run 0 --help
    expect '^Usage: nbor-check'
    run 0 --version
    [[ $output == "nbor $2" ]] || fail "only the version"
    for wrong in --fast gpu cpu:0 cuda: cuda:-1 cuda:0x --particles; do
        run 2 "$wrong"
        expect 'see nbor-check --help$'
    done
    for count in 0 1e6 99999999999; do
        run 2 --particles "$count"
        expect "--particles must be from 1 to [0-9]+, not '$count'"
    done
    run 0 cpu --particles 1
    expect 'one build of 1 particles'
}

# test_no_gpu PROGRAM CUDA_IS_BUILT HIP_IS_BUILT
test_no_gpu() {
    program=$1
    local reasons=('this libnbor was built without' '[A-Z]+ finds no usable GPU: [a-z]')
    export CUDA_VISIBLE_DEVICES=-1 HIP_VISIBLE_DEVICES=-1
    run 0
    expect '^cpu: (portable|sse4|avx2|avx512|neon)$'
    expect ': [1-9][0-9]{4} entries, same as reference$' 4
    expect '^  nearest neighbors: 12000 entries'
    expect '^  one build of 1500 particles: [0-9.]*[1-9][0-9.]* ms on [1-9][0-9]* threads?$'
    expect "^cuda: not available: ${reasons[$2]}"
    expect "^hip: not available: ${reasons[$3]}"
    expect "^  HIP_VISIBLE_DEVICES is set to '-1'"
    expect '^Passed: cpu$'
    run 77 cpu cuda hip:1
    expect '^Passed: cpu$'
    expect '^Absent: cuda hip:1$'
}

# test_installed CMAKE BUILD_DIRECTORY BINDIR
test_installed() {
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    # Naming the one component keeps the manifest of a real installation from being overwritten.
    DESTDIR=$work "$1" --install "$2" --prefix /opt/nbor --component Unspecified
    mv "$work/opt/nbor" "$work/another place"
    program="$work/another place/$3/nbor-check"
    output=$(ldd "$program")
    expect 'libnbor\.so.* => .*/another place/'
    run 0 cpu
    expect '^Passed: cpu$'
}

test_wrong_lists() {
    program=$1
    export FAULTY_DEVICE=cpu
    local -A complaints=(
        [lost]='row 500 lacks neighbor [0-9]+'
        [stranger]='row 500 has the extra neighbor -7'
        [wild_count]='row 500 lies outside its list'
        [wild_offset]='row 500 lies outside its list'
        [rows]='it has 999 rows, not 1000'
        [entries]='it reports [0-9]+ entries')
    for fault in "${!complaints[@]}"; do
        FAULT=$fault run 1 cpu
        expect "WRONG, unlike reference: ${complaints[$fault]}" 4
        expect 'one build|^Passed' 0
        expect '^FAILED: cpu$'
    done
    FAULT='shift' run 1 cpu
    expect 'tilted cell: WRONG.* with shift -?[01] -?[01] -9$'
    FAULT=no_memory run 1 cpu
    expect '^  FAILED: .*max_bytes'
}

test_emulated() {
    program=$1
    use_library_in "$2"
    run 0
    for backend in cuda hip; do
        expect "^$backend:0: emulated device 0$"
        expect "^$backend:1: emulated device 1$"
    done
    expect ': [1-9][0-9]+ entries, same as cpu$' 20
    expect '^  one build of 1500 particles' 5
    expect '^Passed: cpu cuda:0 cuda:1 hip:0 hip:1$'
    run 77 cuda:2
    expect '^cuda:2: not available: the last GPU is cuda:1$'
}

test_faulty_gpu() {
    program=$1
    use_library_in "$2"
    FAULTY_DEVICE=cuda:0 FAULT=lost run 1 cuda hip:2
    expect 'WRONG, unlike cpu: row 500 lacks' 4
    expect '^Passed: cuda:1$'
    expect '^FAILED: cuda:0$'
    FAULTY_DEVICE=hip:1 FAULT=lost_when_large run 1 hip:1
    expect 'same as cpu$' 4
    expect '^  timed list: WRONG'
    expect 'one build' 0
    FAULTY_DEVICE=hip:0 FAULT=unusable run 1 hip:0
    expect '^  cannot be used: .*numbers its devices'
    expect '^FAILED: hip:0$'
}

"test_$1" "${@:2}"
