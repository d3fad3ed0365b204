#!/usr/bin/env bash
# The library exports the header's functions and nothing else.
# Usage: exports.sh LIBRARY HEADER SONAME
set -euo pipefail

declared=$(sed -En 's/^NBOR_API .*\b(nbor_\w+)\(.*/\1/p' "$2" | sort)
exported=$(nm --dynamic --defined-only --format=posix "$1" | cut -d ' ' -f 1 | sort)
test -n "$declared"
diff -u --label declared --label exported <(echo "$declared") <(echo "$exported")
readelf --dynamic "$1" | grep SONAME | grep -F "[$3]"
