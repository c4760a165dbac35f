#!/bin/sh
# Checks what a user gets from the last commit: the packaged crates, and the repository as a git dependency.
# From each, a new project outside the checkout renders particles, and `cargo install` gives a working command.
set -eu
cd "$(dirname "$0")/.."
checkout=$PWD
temporary_directory=$(mktemp -d)
trap 'rm -rf "$temporary_directory"' EXIT

# Every build shares one target directory, unoptimised, and the versions in Cargo.lock.
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$checkout/target}/check-package"
export CARGO_PROFILE_DEV_DEBUG=false CARGO_INCREMENTAL=0
run_cargo() {
    echo "== cargo $*"
    cargo "$@" --config 'profile.dev.package."*".opt-level=0'
}

# $1 is the project directory. $2 is the dependency specification of both crates, in TOML.
render_from_new_project() {
    mkdir -p "$1/src"
    cp repository/scripts/check-package.rs "$1/src/main.rs"
    cp repository/Cargo.lock "$1"
    cat >"$1/Cargo.toml" <<END
[package]
name = "fresh-game"
edition = "2024"

[dependencies]
pollster = "1"
sparkfield = $2
sparkfield-scene = $2
wgpu = "30"
END
    run_cargo run --manifest-path "$1/Cargo.toml"
}

# $1 is the installation directory. The other arguments give `cargo install` the source of the command.
install_and_render() {
    install_directory=$1
    shift
    run_cargo install --debug --root "$install_directory" "$@"
    "$install_directory/bin/sparkfield" new "$install_directory/starter"
    "$install_directory/bin/sparkfield" check "$install_directory/starter/scene.toml"
    "$install_directory/bin/sparkfield" render explosion --time 0.2 \
        --out "$install_directory/blast.png" --particles "$install_directory/blast.csv"
    test -s "$install_directory/blast.png"
    test "$(wc -l <"$install_directory/blast.csv")" -gt 100
}

cd "$temporary_directory"
git clone --quiet "$checkout" repository
cargo fetch --locked --manifest-path repository/Cargo.toml
run_cargo package --locked --manifest-path repository/Cargo.toml -p sparkfield -p sparkfield-scene -p sparkfield-studio
version=$(cargo pkgid --manifest-path repository/Cargo.toml -p sparkfield | sed 's/.*[#@]//')

url="file://$temporary_directory/repository"
render_from_new_project from-git "{ git = \"$url\" }"
install_and_render from-git --locked --git "$url" sparkfield-studio

# The unpacked crates replace those of the registry.
for crate in sparkfield sparkfield-scene sparkfield-studio; do
    tar -xzf "$CARGO_TARGET_DIR/package/$crate-$version.crate"
done
mkdir .cargo
cat >.cargo/config.toml <<END
[patch.crates-io]
sparkfield = { path = "sparkfield-$version" }
sparkfield-scene = { path = "sparkfield-scene-$version" }
END
render_from_new_project from-package "\"$version\""
install_and_render from-package --offline --path "sparkfield-studio-$version"

echo "Sparkfield $version works from its packages and from git."
