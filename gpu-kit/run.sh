#!/usr/bin/env bash
# Usage: run.sh FOLDER [STEP]...
# Runs the kit's steps, or those named, on this node's GPU, and writes FOLDER/report.md.
# Exit status: 0 if all passed, 1 if any failed or ran out of time, else 77 if any did not run.
set -u

# With the grace below, the limits (in seconds) add up to less than 9 minutes. A step may also use
# the time that earlier ones left.
readonly all_steps=(card verify hardware example benchmarks suite torch cupy jax memcheck racecheck
    sweep)
declare -rA limits=([card]=15 [verify]=10 [hardware]=25 [example]=15 [benchmarks]=90 [suite]=105
    [torch]=25 [cupy]=20 [jax]=25 [memcheck]=50 [racecheck]=50 [sweep]=50)
readonly grace=2
readonly time_percent=${NBOR_KIT_TIME_PERCENT:-100}
readonly most_jobs=${NBOR_KIT_JOBS:-4}
readonly python=${NBOR_KIT_PYTHON:-python3}
readonly most_log_bytes=200000
readonly skipped=77 timed_out=124

kit=$(cd "$(dirname "$0")" && pwd)

# Each topic has a process of its own, so that a crash or a lost device spoils no other. The
# most telling one comes first.
suite_commands() {
    local topic
    for topic in pairs $(in_kit nbor_api_tests --list | cut -d / -f 1 | sort -u | grep -vx pairs); do
        echo "nbor_api_tests --variant cuda --test $topic/*"
    done
}

# Tests provoke errors of the CUDA API on purpose, so those are no findings.
sanitizer_commands() {
    local tool="compute-sanitizer --tool $1 --error-exitcode 1 --report-api-errors no"
    tool+=" --print-limit 20"
    local suite="$tool nbor_api_tests --variant cuda --scale 0.05"
    echo "$tool test_graphs"
    echo "$suite --test pairs/* --exclude */dense_* --exclude */large_* --exclude */few_rows_*"
    echo "$suite --test filters/* --test ghosts/* --test enqueue/* --test export/* --test cells/*"
    echo "$tool melt_cuda 4 60"
    echo "$tool nbor_loop_cuda"
}

# One command to a line. Those of a step run side by side, so a step that times has only one.
commands_of() {
    case $1 in
    card) echo nbor_bench_gpu card ;;
    verify) echo nbor-check cpu cuda:0 ;;
    hardware) printf '%s\n' test_{streams,graphs,devices} nbor_loop_cuda ;;
    example) echo melt_cuda ;;
    benchmarks) echo nbor_bench_gpu compare ;;
    suite) suite_commands ;;
    torch | cupy | jax) echo "$python -m check_tensors $1" ;;
    memcheck | racecheck) sanitizer_commands "$1" ;;
    sweep) echo nbor_bench_gpu sweep ;;
    esac
}

in_kit() {
    PATH=$kit/bin:$PATH:/usr/local/cuda/bin PYTHONPATH=$kit/python${PYTHONPATH:+:$PYTHONPATH} \
        LD_LIBRARY_PATH=$kit/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} "$@"
}

obstacle_to() {
    [[ $1 == *check || $1 == torch || $1 == cupy || $1 == jax ]] || return
    if [[ ${results[card]} == "NOT RUN" ]]; then
        echo "no usable GPU"
    elif [[ $1 == *check ]]; then
        in_kit type compute-sanitizer &>/dev/null || echo "compute-sanitizer is not in PATH"
    elif ! in_kit "$python" -c 'import sys; sys.exit(sys.version_info < (3, 10))' &>/dev/null; then
        echo "$python is missing, or older than 3.10"
    fi
}

# run_command DEADLINE LOG COMMAND: leaves the exit status in LOG.status.
run_command() {
    local left=$(($1 - SECONDS)) status=$timed_out words
    read -ra words <<<"$3"
    if ((left > 0)); then
        in_kit timeout --kill-after=$grace "$left" "${words[@]}" </dev/null
        status=$?
        ((status == 137 && SECONDS >= $1)) && status=$timed_out
    else
        echo "No time was left to start it."
    fi
    echo "$status" >"$2.status"
} &>"$2"

result_of_status() {
    case $1 in
    0) echo PASSED ;;
    "$skipped") echo "NOT RUN" ;;
    "$timed_out") echo "OUT OF TIME" ;;
    *) echo FAILED ;;
    esac
}

worst_of() {
    local result
    for result in FAILED "OUT OF TIME" "NOT RUN" PASSED; do
        [[ $* == *"$result"* ]] && break
    done
    echo "$result"
}

# Sets the step's result and note, and appends its logs to the details.
judge_step() {
    local step=$1 k log status result found=()
    shift
    for ((k = 1; k <= $#; k++)); do
        log=$work/$step.$k.log
        status=$(<"$log.status")
        result=$(result_of_status "$status")
        found+=("$result")
        printf '\n## %s: %s\n\n    %s\n\nExit status %s.\n\n' "$step" "$result" "${!k}" "$status"
        printf '~~~\n%s\n~~~\n' "$(tail -c $most_log_bytes "$log")"
        [[ $result == FAILED || $result == "OUT OF TIME" ]] &&
            printf '%s: %s\n%s\n\n' "$result" "${!k}" "$(first_errors "$log")" >>"$work/failures"
    done >>"$work/details"
    results[$step]=$(worst_of "${found[@]}")
    notes[$step]=$(count_tests "$work/$step".*.log; sed -n 's/^Not run: //p' "$work/$step.1.log")
}

# From CMocka's line for each test, since a run that is cut short prints no totals.
count_tests() {
    awk '/^\[ RUN +\]/ { started++; running = 1 }
        /^\[ +OK \]/ { passed++; running = 0 }
        /^\[  SKIPPED \]/ && running { skipped++; running = 0 }
        /^\[  FAILED  \]/ { running = 0 }
        END { if (started) printf "tests: %d passed, %d skipped, %d failed or cut short",
            passed, skipped, started - passed - skipped }' "$@"
}

first_errors() {
    grep -m 3 -E 'ERROR|FAILED|WRONG|cannot be used|^=========.*(Error|Invalid|Race)' "$1" || tail -n 3 "$1"
}

run_step() {
    local step=$1 start=$SECONDS commands k
    ((deadline = (deadline > start ? deadline : start) + limits[$step] * time_percent / 100))
    results[$step]="NOT RUN"
    notes[$step]=$(obstacle_to "$step")
    if [[ -z ${notes[$step]} ]]; then
        mapfile -t commands < <(commands_of "$step")
        for ((k = 1; k <= ${#commands[@]}; k++)); do
            ((k > most_jobs)) && wait -n
            run_command "$deadline" "$work/$step.$k.log" "${commands[k - 1]}" &
        done
        wait
        judge_step "$step" "${commands[@]}"
    fi
    [[ ${results[$step]} == "NOT RUN" && ${results[card]} == "NOT RUN" ]] &&
        notes[$step]="no usable GPU"
    seconds[$step]=$((SECONDS - start))
}

summary() {
    local step
    printf '# nbor GPU kit\n\n%s\n\n' "$(head -n 1 "$work/card.1.log")"
    printf '%s; %s; %s\n\n' "$started" "$(<"$kit/VERSION")" "node has $(getconf GNU_LIBC_VERSION)"
    [[ ${results[card]} == "NOT RUN" ]] &&
        printf 'The GPU steps did not run. Nothing was tested or measured.\n\n'
    printf '| %-10s | %-11s | %7s | %s\n' step result seconds 'note |' --- --- ---: '--- |'
    for step in "${steps[@]}"; do
        printf '| %-10s | %-11s | %7s | %s |\n' "$step" "${results[$step]:-NOT REACHED}" \
            "${seconds[$step]:-}" "${notes[$step]:-}"
    done
    for step in benchmarks torch cupy sweep; do
        sed -n "s/^### Summary/\n## Figures of the $step step/; /^\n## Figures/,\$p" \
            "$work/$step.1.log" 2>/dev/null
    done
    [[ -s $work/failures ]] &&
        printf '\n## Failures\n\n~~~\n%s\n~~~\n' "$(cut -c -200 "$work/failures" | head -n 60)"
}

usage() {
    echo "usage: $0 FOLDER [STEP]...   Steps: ${all_steps[*]}" >&2
    echo "NBOR_KIT_TIME_PERCENT and NBOR_KIT_JOBS, if set, are positive integers." >&2
    exit 2
}

[[ $# -gt 0 && $1 != -* && "$time_percent $most_jobs" =~ ^[1-9][0-9]*\ [1-9][0-9]*$ ]] || usage
report=$1/report.md
mkdir -p "$1" && touch "$report" || exit 2
shift
for step in "$@"; do
    [[ " ${all_steps[*]} " == *" $step "* ]] || usage
done
steps=()
for step in "${all_steps[@]}"; do
    [[ $# == 0 || " card $* " == *" $step "* ]] && steps+=("$step")
done

[[ -z ${NBOR_SHARED_DIR:-} && -d $kit/data ]] && export NBOR_SHARED_DIR=$kit/data
started=$(date -u '+%Y-%m-%d %H:%M UTC')
declare -A results notes seconds
deadline=0
work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT

for step in "${steps[@]}"; do
    run_step "$step"
    echo "$step: ${results[$step]} (${seconds[$step]} s)"
    # After every step, so that a run that is cut short leaves what it has.
    { summary; cat "$work/details"; } >"$report"
done
echo
summary
printf '\nThe whole report is in %s\n' "$report"

case $(worst_of "${results[@]}") in
PASSED) exit 0 ;;
"NOT RUN") exit $skipped ;;
*) exit 1 ;;
esac
