#!/bin/sh
# Regenerates the images in docs/pictures, and docs/gallery.md. Requires gifsicle.
# SPARKFIELD and SHMUP name binaries that are already built.
set -eu
cd "$(dirname "$0")/.."
scene=$(mktemp)
trap 'rm -f "$scene"' EXIT

run_sparkfield() {
    ${SPARKFIELD:-cargo run --quiet --release --bin sparkfield --} "$@" </dev/null
}

# Recompresses a GIF in place. The arguments go to gifsicle.
compress_gif() {
    gifsicle --batch --optimize=3 --no-warnings "$@"
}

${SHMUP:-cargo run --quiet --release --package shmup --} record docs/pictures/shmup.gif --start 25.3 --time 3.24 --fps 16.667
compress_gif --lossy=170 docs/pictures/shmup.gif
run_sparkfield render examples/scenes/showcase.toml --time 5 --scale 2 --out docs/pictures/showcase.png
for figure in docs/scenes/*.toml; do
    run_sparkfield render "$figure" --time 3 --scale 2 --out "docs/pictures/$(basename "$figure" .toml).png"
done

# Bakes one effect, and prints its row of the gallery.
bake_effect() {
    name=$1 size=$2 scale=$3 camera=$4 keys=$5
    shift 5
    cat >"$scene" <<TOML
view = { size = [$size], background = "#141828" }
camera = { position = [$camera] }
effect = [{ name = "$name", $keys }]
TOML
    run_sparkfield bake "$scene" --fps 20 --scale "$scale" --out "docs/pictures/effects/$name.gif" "$@"
    compress_gif --lossy=80 "docs/pictures/effects/$name.gif"
    echo "| ![$name](pictures/effects/$name.gif) | \`$name\` | $(run_sparkfield effects | sed -n "s/^$name  *//p") |"
}

# Arguments: name, view size, scale, camera position, duration in seconds.
# The sixth is extra TOML keys for bake_from_start, and the start time in seconds for bake_steady_state.
bake_from_start() { bake_effect "$1" "$2" "$3" "$4" "${6:-start = 0}" --time "$5"; }
bake_steady_state() { bake_effect "$1" "$2" "$3" "$4" "start = 0" --time "$5" --start "$6"; }
print_table_header() { printf '\n## %s\n\n| image | name | description |\n|---|---|---|\n' "$1"; }

# Renders a scheme's six ramps, and prints its row of the gallery.
render_scheme() {
    echo "view = { size = [300, 100], background = '#141828' }
particles = { scheme = '$1' }" >"$scene"
    x=25
    for ramp in spark flame glow ember trail smoke; do
        printf '[[sprite]]\nshape = "disc"\nsize = 12\nposition = [%s, 84]\nramp = "%s"\n' $x $ramp
        printf 'speed = 0.7\ndirection = 90\nforce = 0\n'
        x=$((x + 50))
    done >>"$scene"
    run_sparkfield render "$scene" --time 2.5 --out "docs/pictures/schemes/$1.png"
    echo "| ![$1](pictures/schemes/$1.png) | \`$1\` | $2 |"
}

{
    cat <<'TEXT'
# Gallery

Every built-in effect, with glow off. `sparkfield effects NAME` prints one to copy and edit, and the
[guide](guide.md#effects) explains how to add it to a scene. `docs/pictures.sh` generates this page.
TEXT
    print_table_header "Effects that end by themselves"
    bake_from_start muzzle_flash 80,40 3 25,0 0.6
    bake_from_start hit_sparks 120,70 2 -15,0 0.8
    bake_from_start small_explosion 120,80 2 0,0 1
    bake_from_start explosion 240,140 1 0,0 1.5
    bake_from_start large_explosion 240,200 1 0,0 2.2
    bake_from_start pixel_explosion 120,90 2 0,0 1.2
    bake_from_start shockwave 240,200 1 0,0 0.8
    bake_from_start lightning 240,160 1 0,-55 1.2
    bake_from_start charge 120,100 2 0,0 1.4
    bake_from_start dissolve 120,80 2 5,-18 2
    bake_from_start coins 120,100 2 0,0 2
    bake_from_start heal 120,70 2 0,-10 1.5
    bake_from_start dust 80,40 3 0,-8 0.9
    bake_from_start splash 120,70 2 0,-22 1.2
    bake_from_start confetti 240,130 1 0,-25 2.6
    bake_from_start fireworks 240,160 1 0,-66 3
    print_table_header "Effects that play until they are stopped"
    bake_steady_state exhaust 120,40 2 -40,0 0.6 1
    bake_from_start bullet_trail 240,40 1 120,0 1.1 "velocity = [400, 0]"
    bake_steady_state laser 240,70 1 85,0 0.6 1
    bake_steady_state flamethrower 240,80 1 65,-15 0.8 1
    bake_steady_state fire 120,90 2 0,-35 1 2
    bake_steady_state smoke 240,130 1 5,-52 1.2 3
    bake_steady_state welding 240,100 1 0,-3 0.7 1.4
    bake_steady_state fountain 240,90 1 0,-35 0.7 2
    bake_steady_state shield 80,60 3 0,0 0.85 1
    bake_steady_state magnet 120,64 2 0,0 0.7 1.4
    bake_steady_state sparkle 80,50 3 0,-2 1.2 2
    bake_steady_state portal 120,100 2 0,0 0.6 1
    bake_steady_state vortex 240,140 1 0,0 0.8 1.5
    bake_steady_state black_hole 240,140 1 0,0 0.65 1.5
    bake_steady_state warp 240,135 1 0,0 0.6 1
    bake_steady_state bubbles 120,90 2 0,-40 1.5 3
    bake_steady_state fireflies 240,110 1 0,0 2 4
    bake_steady_state petals 240,130 1 0,0 1.5 4
    bake_steady_state rain 240,270 1 0,0 0.5 1.5
    bake_steady_state snow 240,135 1 0,0 1.2 3
    print_table_header "Colour schemes"
    run_sparkfield effects --schemes | while read -r name description; do render_scheme "$name" "$description"; done
    # shellcheck disable=SC2016 # The backticks are Markdown.
    printf '\nEach shows its ramps `spark`, `flame`, `glow`, `ember`, `trail` and `smoke`.\n'
} >docs/gallery.md
