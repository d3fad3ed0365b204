#!/usr/bin/env bash
# The melt starts at the energy of its lattice, melts, and keeps its total.
# Usage: test_melt.sh PROGRAM CELLS STEPS
set -euo pipefail

report=$("$@")
echo "$report"
# LAMMPS prints -6.332812 for this lattice with `pair_modify shift yes`.
awk -v steps="$3" '
    function off(a, b) { return a > b ? a - b : b - a }
    $2 == 0 { total = $6; if (off($4, -6.332812) > 1e-5) wrong = "the energy of the lattice" }
    $2 > 0 && off($4, -5.3) > 0.15 { wrong = "the energy of the liquid" }
    !(off($6, total) < 1e-3) { wrong = "the total energy" }
    { last = $2 }
    END { if (last != steps) wrong = "the last step"; if (wrong) { print wrong " is wrong"; exit 1 } }
' <<<"$report"
