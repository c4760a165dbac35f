#!/bin/sh
# Usage: scripts/check-hlsl.sh DIRECTORY
# Compiles every entry point and override variant with Direct3D 12's compilers, FXC and DXC, under Wine.
#
# DIRECTORY must hold Microsoft's 64-bit d3dcompiler_47.dll (from Windows or its SDK; Wine's own is another compiler) and
# dxcompiler.dll (from a release of DirectXShaderCompiler). On Debian, install wine, wine64 and gcc-mingw-w64-x86-64.
set -eu
compiler_directory=$(cd "${1:?usage: scripts/check-hlsl.sh DIRECTORY}" && pwd)
cd "$(dirname "$0")/.."
temporary_directory=$(mktemp -d)
trap 'rm -rf "$temporary_directory"' EXIT

mkdir "$temporary_directory/fxc" "$temporary_directory/dxc"
x86_64-w64-mingw32-gcc -O1 -o "$temporary_directory/compile-hlsl.exe" scripts/compile-hlsl.c
status=0
# The tests write the HLSL. If one fails, the compilers' verdict is still of interest.
SPARKFIELD_HLSL_DIRECTORY=$temporary_directory cargo test --workspace --lib --quiet shader_tests::hlsl || status=1

export WINEDEBUG=-all WINEDLLOVERRIDES='d3dcompiler_47=n;mscoree=;mshtml='
compile_directory() (
    cd "$temporary_directory/$1"
    wine ../compile-hlsl.exe "$1" "$(winepath --windows "$compiler_directory/$2")" *.hlsl
)
compile_directory fxc d3dcompiler_47.dll || status=1
compile_directory dxc dxcompiler.dll || status=1
exit $status
