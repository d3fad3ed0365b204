#!/usr/bin/env bash
# Builds the example engine outside the checkout in the three ways of docs/fortran.md, from a prefix
# that was moved. Each must print what the engine of this build does.
# Usage: installed.sh ENGINE, with the environment of CMakeLists.txt
set -euxo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
DESTDIR=stage "$CMAKE" --install "$BINARY" --prefix /opt/nbor --component Unspecified >/dev/null
mv stage/opt/nbor prefix
export PKG_CONFIG_PATH=$work/prefix/$LIBDIR/pkgconfig
export LD_LIBRARY_PATH=$work/prefix/$LIBDIR${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

mkdir engine out
cp "$SOURCE"/examples/fortran/*.f90 "$SOURCE/tests/fortran/consumer/CMakeLists.txt" engine
sources=(engine/{atoms,arguments,dynamics,lennard_jones,md}.f90)

"$CMAKE" -S engine -B out -DCMAKE_PREFIX_PATH="$work/prefix"
"$CMAKE" --build out

read -ra flags <<<"$(pkg-config --cflags --libs nbor-fortran)"
"$FC" "${sources[@]}" "${flags[@]}" -o out/with_pkg_config

rm -r prefix/*/nbor-fortran "prefix/$LIBDIR/libnbor_fortran.a"
read -ra flags <<<"$(pkg-config --libs nbor)"
"$FC" "$(pkg-config --variable=includedir nbor)/nbor.f90" "${sources[@]}" "${flags[@]}" \
    -o out/from_source

run=(npt 1.5 2.0 30)
"$1" "${run[@]}" >expected
grep mean expected
for program in with_cmake with_pkg_config from_source; do
    "out/$program" "${run[@]}" | diff expected -
done
