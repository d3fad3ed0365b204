#!/bin/sh
# Runs CTest, then names the cases that were skipped inside programs that passed.
# Usage: test.sh BUILD_DIRECTORY [CTEST_OPTION...]
set -eu
build=$1
shift

# Tests run side by side, so idle OpenMP threads must not spin.
export OMP_WAIT_POLICY=passive
# Scripts read numbers and messages that tools print.
export LC_ALL=C.UTF-8
if [ -n "${NBOR_SHARED_DIR:-}" ]; then
    NBOR_SHARED_DIR=$(realpath -e "$NBOR_SHARED_DIR")
fi

status=0
ctest --test-dir "$build" --output-on-failure --no-tests=error --timeout 600 "$@" || status=$?

awk '/^[0-9]+\/[0-9]+ Test: / { test = $3 }
     function report(skipped) {
         if (!count++) print "\nSkipped inside tests:"
         print "\t" test ": " skipped
     }
     /^\[  SKIPPED \] / && !/listed below/ && !seen[test, $4]++ { report(substr($0, 14)) }
     /^SKIPPED \[/ { report(substr($0, 9)) }' "$build/Testing/Temporary/LastTest.log"
exit $status
