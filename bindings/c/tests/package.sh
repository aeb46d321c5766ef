#!/usr/bin/env bash
# Installs the libraries that cargo built in the folder $1, moves them, and uses them outside the checkout.
set -euo pipefail
built=$(realpath "$1")
bindings=$(realpath "$(dirname "$0")/..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp -r "$bindings/tests/consumer" "$bindings/../../fixtures/arm.fbx" .

cmake -S "$bindings" -B package -DAFTERSWING_BUILT="$built" -DCMAKE_INSTALL_LIBDIR=lib >/dev/null
cmake --build package >/dev/null
cmake --install package --prefix installed >/dev/null
mv installed moved

grep -o 'afterswing_[a-z_]*(' moved/include/afterswing.h | tr -d '(' | sort -u >declared
nm --extern-only --defined-only --just-symbols moved/lib/libafterswing_c.a | sort | diff declared -
nm --dynamic --defined-only --just-symbols moved/lib/libafterswing_c.so | sort | diff declared -

cmake -S consumer -B build -DCMAKE_PREFIX_PATH="$PWD/moved" -DCMAKE_CXX_STANDARD=17 >/dev/null
cmake --build build >/dev/null
build/with_shared arm.fbx
build/with_static arm.fbx

export PKG_CONFIG_PATH=$PWD/moved/lib/pkgconfig
read -ra flags < <(pkg-config --cflags --libs afterswing)
c++ -std=c++17 -Wall -Wextra -Werror -pthread consumer/server.cpp "${flags[@]}" -o by-pkg-config
LD_LIBRARY_PATH=moved/lib ./by-pkg-config arm.fbx

# Without the shared library, the linker takes the static one.
rm moved/lib/libafterswing_c.so
read -ra flags < <(pkg-config --cflags --libs --static afterswing)
c++ -std=c++17 consumer/server.cpp "${flags[@]}" -o by-pkg-config
./by-pkg-config arm.fbx
