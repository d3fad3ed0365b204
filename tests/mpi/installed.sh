#!/usr/bin/env bash
# Builds the sample of docs/mpi.md against an installed and then moved prefix, outside the checkout,
# with pkg-config and with CMake, and compares what it prints with the manual.
# Usage: installed.sh C|Fortran MPI_COMPILER, with the environment of CMakeLists.txt
set -euxo pipefail
language=$1 compiler=$2

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
DESTDIR=$work/stage "$CMAKE" --install "$BINARY" --prefix /opt/nbor --component Unspecified >log
mv stage/opt/nbor prefix
cp "$SOURCE/tests/mpi/consumer/CMakeLists.txt" .

case $language in
C) sample=sample.c package=nbor-mpi flags=(-std=c99 -pedantic) ;;
Fortran) sample=sample.f90 package=nbor-mpi-fortran flags=(-std=f2018) ;;
esac
awk -v opening='```'"${language,}" -v sample="$sample" '
    $0 == "```" { file = "" }
    file { print > file }
    $0 == opening { file = sample; awaiting = 1 }
    $0 == "```text" && awaiting { file = "expected"; awaiting = 0 }' "$SOURCE/docs/mpi.md"

read -ra found <<<"$(PKG_CONFIG_PATH=prefix/$LIBDIR/pkgconfig pkg-config --cflags --libs "$package")"
found+=("-Wl,-rpath,$work/prefix/$LIBDIR")
"$compiler" "${flags[@]}" -Wall -Wextra -Werror "$sample" "${found[@]}" -o with_pkg_config
"$CMAKE" -S . -B out -DLANGUAGE="$language" -DCMAKE_PREFIX_PATH="$work/prefix" >log
"$CMAKE" --build out
programs=(./with_pkg_config out/with_cmake)

if [[ $language == C ]]; then
    [[ $(readelf --dynamic "prefix/$LIBDIR/libnbor.so") != *libmpi* ]]
    cp "$SOURCE"/examples/mpi/*.[ch] .
    "$compiler" -fopenmp main.c atoms.c engine.c forces.c "${found[@]}" -lm -o melt
    [[ $("$MPIEXEC" -n 2 ./melt 4 1) == *"energy 0 -1733.98"* ]] # 256 atoms at -6.7733681
else
    # As a user of another compiler would: from the installed source, without the installed modules.
    "$compiler" prefix/include/nbor.f90 prefix/include/nbor-mpi-source/{c_binding,arrays,nbor_mpi}.f90 \
        "$sample" "-Lprefix/$LIBDIR" -lnbor_mpi -lnbor "${found[-1]}" -o from_source
    programs+=(./from_source)
fi

for program in "${programs[@]}"; do
    "$MPIEXEC" -n 3 "$program" >printed
    diff expected printed
done
