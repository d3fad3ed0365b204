#!/usr/bin/env bash
# Usage: test_package.sh LIBNBOR PYTHON
# Makes the kit's package for a Python that has no nanobind, and uses it.
set -euo pipefail

package=$(dirname "$0")/package.sh
library=$1 python=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$python" -m venv --without-pip "$work/bare"
NBOR_KIT_PYTHON=$work/bare/bin/python "$package" "$work/made" "$library" "$python"
PYTHONPATH=$work/made "$python" -c 'import nbor
assert "/made/" in nbor._core.__file__
assert nbor.neighbor_list("j", [[0, 0], [0, 1]], 2.0).tolist() == [1, 0]'

# expect_refusal KIT_PYTHON REASON
expect_refusal() {
    local message
    if message=$(NBOR_KIT_PYTHON=$1 "$package" "$work/made" "$library" 2>&1); then
        echo "expected $1 to be refused"
        exit 1
    fi
    grep -F "$2" <<<"$message"
}
expect_refusal no-such-python "does not run"
expect_refusal "$work/bare/bin/python" "has no nanobind"
