#!/bin/sh
# Usage: scripts/test.sh [ARGS]
# Installs missing system packages, and runs the workspace's tests. ARGS go to `cargo test`.
set -eu
cd "$(dirname "$0")/.."

scripts/setup.sh
exec cargo test --workspace "$@"
