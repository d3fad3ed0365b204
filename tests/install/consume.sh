#!/usr/bin/env bash
# Builds and runs consumer/ outside the checkout, against the shared and the static library.
# Usage: consume.sh ROUTE, with a route and the environment of CMakeLists.txt
set -euxo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$SOURCE/tests/install/consumer" .
mkdir out

install_and_move() {
    # Naming the one component keeps the manifest of a real installation from being overwritten.
    DESTDIR=$work/stage "$CMAKE" --install "$BINARY" --prefix /opt/nbor --component Unspecified
    mv stage/opt/nbor prefix
    if grep -rIF -e "$SOURCE/" -e "$BINARY/" -e /opt/nbor/ prefix; then
        echo "these installed files name the place where they were made" >&2
        exit 1
    fi
}

build_with_cmake() {
    "$CMAKE" -S consumer -B out "$@"
    "$CMAKE" --build out --parallel 2
}

build_with_pkg_config() {
    local program=$1 flags
    shift
    read -ra flags <<<"$(pkg-config --cflags --libs "$@")"
    "$CC" -std=c99 -pedantic -Wall -Wextra -Werror consumer/main.c "${flags[@]}" -o "out/$program"
}

case $1 in
pkg_config)
    install_and_move
    export PKG_CONFIG_PATH=$work/prefix/$LIBDIR/pkgconfig
    export LD_LIBRARY_PATH=$work/prefix/$LIBDIR${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    pkg-config --exact-version="$VERSION" nbor
    build_with_pkg_config with_shared nbor
    build_with_pkg_config with_static nbor-static
    # With only the archive at hand, --static must supply all that it needs.
    rm "prefix/$LIBDIR/libnbor.so"
    build_with_pkg_config with_private_libs --static nbor
    out/with_private_libs "$VERSION"
    ;;
find_package)
    install_and_move
    build_with_cmake -DCMAKE_PREFIX_PATH="$work/prefix" -DWANTED_VERSION="$VERSION"
    ;;
fetch_content)
    # A repository of the files as they are now, committed or not.
    mkdir repository
    cp -r "$SOURCE"/{CMakeLists.txt,LICENSE,capi,cmake,include,lib,src} repository
    git -C repository init --quiet --initial-branch=main
    git -C repository add .
    git -C repository -c user.name=test -c user.email=test@example.invalid \
        -c commit.gpgsign=false commit --quiet --message=snapshot
    # Unoptimized, since that compiles fastest. The parent's -ffast-math must not reach nbor.
    build_with_cmake -DREPOSITORY="file://$work/repository" -DNBOR_CUDA=OFF \
        -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG=-ffast-math
    ;;
add_subdirectory)
    # FetchContent builds by the same call, so only the checks that configuring makes are repeated,
    # now with CUDA where it is found.
    unset CUDAARCHS
    "$CMAKE" -S consumer -B out -DSUBDIRECTORY="$SOURCE"
    if grep -q '^NBOR_CUDA:BOOL=ON' out/CMakeCache.txt; then
        # A GPU that is named later counts, even if it is the compiler's own default.
        grep -rqF --include=build.ninja --include=flags.make arch=compute_90 out
        "$CMAKE" out -DCMAKE_CUDA_ARCHITECTURES=75
        if grep -rqF --include=build.ninja --include=flags.make arch=compute_90 out; then exit 1; fi
    fi
    exit
    ;;
esac

out/with_shared "$VERSION"
out/with_static "$VERSION"
[[ $(readelf --dynamic out/with_shared) == *libnbor.so* ]]
[[ $(readelf --dynamic out/with_static) != *libnbor.so* ]]
