#!/bin/sh
# Installs whichever of a linker, the Vulkan loader and a Vulkan driver is missing. Mesa's drivers include lavapipe, which
# needs no GPU. With --window, also installs the libraries that winit loads to open a window.
#
# It looks for files, not packages, so any vendor's driver counts. If it cannot install something, it prints a warning
# and succeeds: the machine may have a substitute, such as OpenGL.
set -eu

if ! command -v cargo >/dev/null; then
    echo "error: cargo is not on PATH. Install Rust 1.100 or later from https://rustup.rs." >&2
    exit 1
fi
# macOS and Windows include their drivers.
[ "$(uname -s)" = Linux ] || exit 0

has_linker() (
    output=$(mktemp)
    trap 'rm -f "$output"' EXIT
    echo 'int main(void) { return 0; }' | cc -x c -o "$output" - 2>/dev/null
)

# Succeeds if the dynamic loader can find the shared library named $1.
has_library() (
    PATH=$PATH:/sbin:/usr/sbin ldconfig -p 2>/dev/null | grep -qF "$1 " && exit 0
    IFS=:
    for directory in ${LD_LIBRARY_PATH:-} /usr/lib; do
        [ -e "$directory/$1" ] && exit 0
    done
    exit 1
)

# Succeeds if there is a driver manifest on the Vulkan loader's search path.
has_vulkan_driver() (
    [ -n "${VK_DRIVER_FILES:-}${VK_ICD_FILENAMES:-}${VK_ADD_DRIVER_FILES:-}" ] && exit 0
    search_path=${XDG_CONFIG_HOME:-${HOME:-}/.config}:${XDG_CONFIG_DIRS:-/etc/xdg}:/etc
    search_path=$search_path:${XDG_DATA_HOME:-${HOME:-}/.local/share}:${XDG_DATA_DIRS:-/usr/local/share:/usr/share}
    IFS=:
    for directory in $search_path; do
        for manifest in "$directory"/vulkan/icd.d/*.json; do
            [ -e "$manifest" ] && exit 0
        done
    done
    exit 1
)

# Adds the Debian package $2 to missing_packages unless the shared library $1 is present.
require_library() {
    has_library "$1" || missing_packages="$missing_packages $2"
}

run_as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

install_packages() {
    command -v apt-get >/dev/null || return 1
    echo "Installing $*" >&2
    # One unreachable repository fails the update, but need not fail the installation.
    run_as_root apt-get update -qq || true
    run_as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=120 "$@"
}

missing_packages=""
has_linker || missing_packages=" gcc libc6-dev"
if [ "${WGPU_BACKEND:-}" != gl ]; then
    require_library libvulkan.so.1 libvulkan1
    has_vulkan_driver || missing_packages="$missing_packages mesa-vulkan-drivers"
fi
if [ "${1:-}" = --window ]; then
    require_library libxkbcommon.so.0 libxkbcommon0
    if [ -n "${WAYLAND_DISPLAY:-}${WAYLAND_SOCKET:-}" ]; then
        require_library libwayland-client.so.0 libwayland-client0
    else
        require_library libX11.so.6 libx11-6
        require_library libX11-xcb.so.1 libx11-xcb1
        require_library libXcursor.so.1 libxcursor1
        require_library libXi.so.6 libxi6
        require_library libxkbcommon-x11.so.0 libxkbcommon-x11-0
    fi
fi
[ -n "$missing_packages" ] || exit 0

# The caller's stdin and stdout belong to the command that it runs next.
# shellcheck disable=SC2086 # One argument for each package.
install_packages $missing_packages </dev/null >&2 ||
    echo "warning: could not install these Debian packages; install them or their equivalents:$missing_packages" >&2
