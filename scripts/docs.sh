#!/bin/sh
# Builds the manual's site into BUILD_DIRECTORY/docs, and fails on a broken link.
# Usage: docs.sh BUILD_DIRECTORY
set -eu
build=$(realpath -m "$1")
cd "$(dirname "$0")/.."
PATH=$PWD/.venv/bin:$PATH

# A page that is kept from an earlier run would not have its links checked.
rm -rf "$build/docs" "$build/docs-work"
mkdir -p "$build/docs-work"
NBOR_DOCS_WORK=$build/docs-work doxygen docs/site/Doxyfile
sphinx-build --quiet --fail-on-warning --conf-dir docs/site --doctree-dir "$build/docs-work" \
    --define "breathe_projects.nbor=$build/docs-work/xml" . "$build/docs"
cp "$build/docs/README.html" "$build/docs/index.html"
echo "docs: open $build/docs/index.html"
