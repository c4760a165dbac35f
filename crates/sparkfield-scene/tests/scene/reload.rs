//! Hot reloading.

use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use sparkfield_scene::{Effects, Loader, Reloader, Watcher};

use crate::support::*;

fn wait_until<T>(mut poll: impl FnMut() -> Option<T>) -> T {
    let sleep_and_poll = |_| {
        std::thread::sleep(Duration::from_millis(10));
        poll()
    };
    (0..2000).find_map(sleep_and_poll).expect("no change was detected within the 20 s timeout")
}

#[test]
fn scene_recovers_from_corrupt_save_and_decodes_only_changed_images() {
    let directory = tempfile::tempdir().unwrap();
    let get_path = |name: &str| directory.path().join(name);
    fs::write(get_path("scene.toml"), "[[sprite]]\nimage = 'a.png'\n[[sprite]]\nimage = 'b.png'").unwrap();
    ["a.png", "b.png"].iter().for_each(|name| fs::write(get_path(name), encode_png(1, &[RED])).unwrap());
    let (mut loader, mut reloader) = (Loader::default(), Reloader::new().unwrap());
    let before = evaluate_sprites(&loader.load(get_path("scene.toml")).unwrap(), 0.0);
    let mut poll = || reloader.scene(&mut loader, get_path("scene.toml"));
    assert!(poll().is_none());

    fs::write(get_path("a.png"), &encode_png(1, &[BLUE])[..40]).unwrap();
    assert_problem(&wait_until(&mut poll).unwrap_err().problems, 2, "truncated");

    fs::write(get_path("a.tmp"), encode_png(1, &[BLUE])).unwrap();
    fs::rename(get_path("a.tmp"), get_path("a.png")).unwrap();
    let after = evaluate_sprites(&wait_until(|| poll()?.ok()), 0.0);
    assert_eq!((read_sprite_pixels(&after[0]), &after[1].source), (vec![BLUE], &before[1].source));
}

#[test]
fn save_between_load_and_first_poll_is_detected() {
    let directory = tempfile::tempdir().unwrap();
    let (path, mut loader) = (directory.path().join("scene.toml"), Loader::default());
    fs::write(&path, "format = 1").unwrap();
    loader.load(&path).unwrap();
    fs::write(&path, "[particles]\nseed = 5").unwrap();
    let mut reloader = Reloader::new().unwrap();
    assert_eq!(wait_until(|| reloader.scene(&mut loader, &path)).unwrap().particles.seed, 5);
}

#[test]
fn missing_file_loads_after_its_directory_is_created() {
    let directory = tempfile::tempdir().unwrap();
    let (path, mut loader, mut reloader) =
        (directory.path().join("scene.toml"), Loader::default(), Reloader::new().unwrap());
    fs::write(&path, "[[sprite]]\nimage = 'images/a.png'").unwrap();
    assert!(loader.load(&path).is_err() && reloader.scene(&mut loader, &path).is_none());
    fs::create_dir(directory.path().join("images")).unwrap();
    fs::write(directory.path().join("images/a.png"), encode_png(1, &[RED])).unwrap();
    assert_eq!(
        read_sprite_pixels(&evaluate_sprites(&wait_until(|| reloader.scene(&mut loader, &path)?.ok()), 0.0)[0]),
        [RED]
    );
}

#[test]
fn playing_effect_keeps_definition_on_invalid_save_and_updates_on_valid_save() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("jet.toml");
    fs::write(&path, format!("{EMITTER}rate = 100")).unwrap();
    let (mut effects, mut reloader) = (Effects::default(), Reloader::new().unwrap());
    effects.play(path.to_str().unwrap(), [0.0, 0.0]).unwrap();
    assert!(reloader.effects(&mut effects).is_none());

    fs::write(&path, format!("{EMITTER}rate = ")).unwrap();
    assert!(wait_until(|| reloader.effects(&mut effects)).is_err());
    assert_eq!(count_spawns(effects.advance(1.0).sprites, 1.0), 100.0);

    fs::write(&path, format!("{EMITTER}rate = 300")).unwrap();
    wait_until(|| reloader.effects(&mut effects)?.ok());
    assert_eq!(count_spawns(effects.advance(1.0).sprites, 1.0), 300.0);
}

fn write_seed(path: &Path, seed: u32) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, format!("[particles]\nseed = {seed}")).unwrap();
    // Every version has the same size and modification time.
    fs::File::options().write(true).open(path).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
}

/// Asserts that the scene at `path` is reloaded after each of several calls of `save_seed`.
fn assert_each_save_reloads(path: &Path, save_seed: impl Fn(u32)) {
    let (mut loader, mut reloader) = (Loader::default(), Reloader::new().unwrap());
    loader.load(path).unwrap();
    assert!(reloader.scene(&mut loader, path).is_none());
    for seed in 2..5 {
        save_seed(seed);
        wait_until(|| reloader.scene(&mut loader, path)?.ok().filter(|scene| scene.particles.seed == seed));
    }
}

#[test]
fn reloading_continues_after_ancestor_directory_is_swapped() {
    let directory = tempfile::tempdir().unwrap();
    let get_path = |name: &str| directory.path().join(name);
    write_seed(&get_path("assets/fx/scene.toml"), 1);
    assert_each_save_reloads(&get_path("assets/fx/scene.toml"), |seed| {
        write_seed(&get_path("build/fx/scene.toml"), seed);
        fs::rename(get_path("assets"), get_path(&format!("backup{seed}"))).unwrap();
        fs::rename(get_path("build"), get_path("assets")).unwrap();
    });
}

#[cfg(unix)]
#[test]
fn reloading_continues_after_symlink_or_its_target_is_replaced() {
    let directory = tempfile::tempdir().unwrap();
    let get_path = |name: &str| directory.path().join(name);
    write_seed(&get_path("shared/scene.toml"), 1);
    std::os::unix::fs::symlink("shared/scene.toml", get_path("link.toml")).unwrap();
    assert_each_save_reloads(&get_path("link.toml"), |seed| {
        write_seed(&get_path("new.toml"), seed);
        fs::rename(get_path("new.toml"), get_path(if seed == 2 { "shared/scene.toml" } else { "link.toml" })).unwrap();
    });
}

#[test]
fn watcher_reports_only_watched_files_among_many_directories() {
    let directory = tempfile::tempdir().unwrap();
    let paths: Vec<_> = (0..200).map(|index| directory.path().join(format!("{index}/scene.toml"))).collect();
    paths.iter().for_each(|path| write_seed(path, 1));
    let mut watcher = Watcher::new().unwrap();
    watcher.watch_files(paths.iter().map(AsRef::as_ref));
    watcher.watch_files(paths[1..].iter().map(AsRef::as_ref));
    [0, 199].into_iter().for_each(|index| write_seed(&paths[index], 22));
    assert_eq!(wait_until(|| Some(watcher.poll_changes()).filter(|changed| !changed.is_empty())), paths[199..]);
}
