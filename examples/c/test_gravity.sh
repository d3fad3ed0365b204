#!/usr/bin/env bash
# Checks the errors that the gravity example prints. Usage: test_gravity.sh GRAVITY_PROGRAM
set -euo pipefail

"$1" 6000 | awk '
    function expect(what, holds) {
        if (!holds) {
            print "FAILED: " what
            failed = 1
        }
    }
    { print }
    NF == 6 && $1 ~ /^[0-9.]+$/ {
        expect("the error is a number", $2 ~ /^[0-9.]+e-[0-9]+$/)
        if (lines++)
            expect("the error falls with theta", $2 < last)
        last = $2
        if ($1 == 0.5) {
            met = 1
            # The promise is 1e-3, but monopoles alone reach 6e-4 here.
            expect("the median error at theta 0.5 is under 3e-4", $2 < 3e-4)
            expect("the tree spares two thirds of the terms", $4 + $5 < 2000)
        }
    }
    END {
        expect("five lines, one at theta 0.5", lines == 5 && met)
        exit failed
    }'
