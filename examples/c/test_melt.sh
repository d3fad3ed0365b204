#!/usr/bin/env bash
# Checks the output of the melt. Usage: test_melt.sh MELT_PROGRAM
set -euo pipefail

"$1" 150 | awk '
    function expect(what, value, wanted, tolerance) {
        if (value !~ /^-?[0-9.]+$/ || (value - wanted) ^ 2 > tolerance ^ 2) {
            print "FAILED: " what " is " value ", not " wanted " within " tolerance
            failed = 1
        }
    }
    { print }
    NF == 6 && $1 ~ /^[0-9]+$/ {
        step = $1
        temperature = $2
        if (step == 0) {
            # As LAMMPS prints them for its bench/in.lj.
            expect("the first potential energy", $3, -6.7733681, 1e-9)
            expect("the first total energy", $4, -4.6134356, 1e-9)
            expect("the first pressure", $6, -5.0197073, 1e-9)
            first = $5
        }
        # The error of the integrator peaks while the lattice collapses.
        expect("the conserved energy at step " step, $5, first, step < 50 ? 5e-4 : 1e-4)
    }
    /builds/ { builds = $1; reuses = $3 }
    END {
        expect("the last step", step, 150, 0)
        expect("the last temperature", temperature, 0.75, 0.02)
        expect("the number of builds", builds, 20, 6)
        expect("the number of builds and reuses", builds + reuses, 151, 0)
        exit failed
    }'
