//! CPU cost of loading and playback: `cargo bench --bench cpu`.
//!
//! Each case runs at a typical size and at ten times that size, so superlinear cost shows in the last column.

use std::hint::black_box;
use std::io::Cursor;
use std::time::{Duration, Instant};

use image::{ImageFormat, Rgba, RgbaImage};
use sparkfield_scene::{EffectId, Effects, Loader, Memory, Player, Scene};

const DT: f64 = 1.0 / 60.0;
const STATIC: &str = "rate = 100";
const KEYFRAMED: &str = "rate = { keys = [[0, 0], [1, 100]], loop = true }\nvelocity = [20, 0]\nspin = 90";

fn main() {
    println!("{:<44}{:>10}{:>12}{:>12}", "case", "count", "ms", "ns each");
    run_case("load a scene of sprites", 10_000, |count| {
        let text = generate_sprites(count, STATIC);
        move || drop(black_box(load_scene(&text)))
    });
    run_case("load a scene of keyframed sprites", 10_000, |count| {
        let text = generate_sprites(count, KEYFRAMED);
        move || drop(black_box(load_scene(&text)))
    });
    run_case("load distinct effect files", 100, |count| {
        let add_file = |files: Memory, index| files.with(format!("{index}.toml"), generate_sprites(4, KEYFRAMED));
        let files = (0..count).fold(Memory::default(), add_file);
        let text: String = (0..count).map(|index| format!("[[effect]]\nname = '{index}.toml'\n")).collect();
        move || drop(black_box(Loader::new(files.clone()).load_text("scene.toml", &text).expect("a valid scene")))
    });
    run_case("load a control image (pixels)", 1_000_000, |count| {
        let files = Memory::default().with("a.png", encode_png(count.isqrt() as u32));
        let text = "[[sprite]]\nimage = 'a.png'";
        move || drop(black_box(Loader::new(files.clone()).load_text("scene.toml", text).expect("a valid scene")))
    });
    run_case("a frame of static sprites", 10_000, |count| {
        create_playback_workload(load_scene(&generate_sprites(count, STATIC)))
    });
    run_case("a frame of moving, keyframed sprites", 10_000, |count| {
        create_playback_workload(load_scene(&generate_sprites(count, KEYFRAMED)))
    });
    run_case("a frame of fragments", 1_000, |count| {
        let emitter = "[[emitter]]\nburst = 100\nrepeat = 1\ndrag = 1\nspin = 90\nsprite = [{ shape = 'disc' }]\n";
        create_playback_workload(load_scene(&emitter.repeat(count / 100)))
    });
    run_case("a frame of moving effects (4 sprites each)", 1_000, create_moving_effects_workload);
    run_case("start and clear built-in explosions", 1_000, |count| {
        let mut effects = Effects::default();
        move || {
            (0..count).for_each(|x| _ = effects.play("explosion", [x as f64, 0.0]).expect("a built-in effect"));
            effects.clear();
        }
    });
}

/// Prints the median time of the closure that `prepare` returns, for `base_count` and ten times `base_count`.
fn run_case<Work: FnMut()>(name: &str, base_count: usize, prepare: impl Fn(usize) -> Work) {
    for count in [base_count, 10 * base_count] {
        let (mut work, mut times, case_start) = (prepare(count), Vec::new(), Instant::now());
        while times.len() < 3 || case_start.elapsed() < Duration::from_millis(500) {
            let start = Instant::now();
            work();
            times.push(start.elapsed());
        }
        times.sort();
        let median = times[times.len() / 2].as_secs_f64();
        println!("{name:<44}{count:>10}{:>12.3}{:>12.0}", median * 1e3, median * 1e9 / count as f64);
    }
}

fn generate_sprites(count: usize, keys: &str) -> String {
    let format_sprite =
        |x| format!("[[sprite]]\nshape = 'disc'\nramp = 'spark'\nposition = [{}, 9]\n{keys}\n", x % 480);
    (0..count).map(format_sprite).collect()
}

fn encode_png(side: u32) -> Vec<u8> {
    let (image, mut file) = (RgbaImage::from_fn(side, side, |x, y| Rgba([255, x as u8, y as u8, 255])), Vec::new());
    image.write_to(&mut Cursor::new(&mut file), ImageFormat::Png).expect("writing to a Vec succeeds");
    file
}

fn load_scene(text: &str) -> Scene {
    Loader::new(Memory::default()).load_text("scene.toml", text).expect("a valid scene")
}

fn create_playback_workload(scene: Scene) -> impl FnMut() + use<> {
    let mut player = Player::new(scene);
    move || _ = black_box(player.advance(DT))
}

fn create_moving_effects_workload(count: usize) -> impl FnMut() {
    let files = Memory::default().with("jet.toml", generate_sprites(4, STATIC));
    let mut effects = Effects::new(Loader::new(files), Default::default());
    let ids: Vec<EffectId> = (0..count).map(|_| effects.play("jet.toml", [0.0; 2]).expect("a valid effect")).collect();
    let mut x = 0.0;
    move || {
        x += 1.0;
        ids.iter().for_each(|&id| effects.move_to(id, [x, 0.0]));
        black_box(effects.advance(DT));
    }
}
