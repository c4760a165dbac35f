#!/bin/sh
# Usage: scripts/run.sh [ARGS]
# Installs missing system packages, builds `sparkfield`, and runs it with ARGS in the current directory.
# With no ARGS it opens the editor or, if there is no display, renders the showcase scene to target/showcase.png.
set -eu
root=$(CDPATH='' cd -- "$(dirname "$0")/.." && pwd)

has_display() {
    [ "$(uname -s)" != Linux ] || [ -n "${DISPLAY:-}${WAYLAND_DISPLAY:-}${WAYLAND_SOCKET:-}" ]
}

run_sparkfield() {
    cargo run --release --manifest-path "$root/Cargo.toml" --bin sparkfield -- "$@"
}

if [ "${1:-edit}" = edit ] && has_display; then
    "$root/scripts/setup.sh" --window
else
    "$root/scripts/setup.sh"
fi

if [ $# -eq 0 ] && ! has_display; then
    output=$root/target/showcase.png
    run_sparkfield render "$root/examples/scenes/showcase.toml" --time 5 --scale 2 --out "$output"
    echo "There is no display for the editor, so the showcase scene was rendered to $output"
    echo "For the other commands, run: $0 --help"
else
    run_sparkfield "$@"
fi
