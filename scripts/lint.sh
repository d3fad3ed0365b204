#!/usr/bin/env bash
# Runs every linter and fails if any complains. Usage: lint.sh BUILD_DIRECTORY JOBS [FILE...]
set -u
build=$1 jobs=$2
shift 2

files=$(git ls-files --cached --others --exclude-standard -- "$@") || exit
failed=()
PATH=$PWD/.venv/bin:$PATH

# check PATTERN XARGS_ARGUMENT...: runs a linter on the files whose names match.
check() {
    local pattern=$1 linter=$3
    shift
    echo "lint: $linter"
    grep -E "$pattern" <<<"$files" | xargs -r -d '\n' -P "$jobs" "$@" || failed+=("$linter")
}

check '\.(c|h|cpp|hpp|cu|cuh|hip)$' -n50 clang-format --dry-run -Werror
check '\.sh$|^\.ci/run$' -n50 shellcheck
check '\.pyi?$' -n1000 ruff check --quiet
check '\.pyi?$' -n1000 ruff format --quiet --diff
# Tests need no type annotations.
files=$(grep -v '^tests/' <<<"$files") check '\.py$' -n1000 mypy

# This one always reads the whole tree, since an include can break a rule in another file.
echo "lint: layers"
python3 scripts/layers.py . || failed+=(layers)

# Headers are checked through the sources that include them. A source that is compiled several
# times is checked once, without the flag that only GCC knows.
mkdir -p "$build/lint"
jq 'map(select(.file | test("[.](c|cpp)$"))) | unique_by(.file)
    | map(.command |= sub(" -mstringop-strategy=[a-z]+"; ""))' "$build/compile_commands.json" \
    >"$build/lint/compile_commands.json" || exit
# Most of ptxsim is compiled as one source.
files=$(sed -E 's#^(tests/ptxsim/src)/(api|load|profile|run)/.*[.]cpp$#\1/together.cpp#' <<<"$files" |
    awk '!seen[$0]++')
check '\.(c|cpp)$' -n1 clang-tidy -p "$build/lint" --quiet

if ((${#failed[@]})); then
    echo "lint: failed: ${failed[*]}" >&2
    exit 1
fi
