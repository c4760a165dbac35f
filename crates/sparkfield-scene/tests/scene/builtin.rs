//! The built-in effects and schemes.

use sparkfield::Sprite;
use sparkfield_scene::{Effects, Loader, Memory, builtin};

use crate::support::*;

#[test]
fn every_effect_loads_from_memory_without_warnings_and_produces_sprites() {
    assert!(builtin::list_effects().count() >= 36);
    for effect in builtin::list_effects() {
        let scene = Loader::new(Memory::default()).load_effect(effect.name).unwrap();
        assert_eq!(scene.find_problems(), [], "{}", effect.name);
        assert!(!effect.parse_description().is_empty(), "{} has no description", effect.name);
        assert!(
            play_frames(&scene, 30.0, 1.0).iter().any(|frame| !frame.sprites.is_empty()),
            "{} is empty",
            effect.name
        );
    }
}

#[test]
fn all_effects_play_together_and_end_when_stopped() {
    let mut effects = Effects::default();
    let ids: Vec<_> = builtin::list_effects().map(|effect| effects.play(effect.name, [0.0, 0.0]).unwrap()).collect();
    assert!(!effects.advance(0.5).sprites.is_empty());
    ids.iter().for_each(|&id| effects.stop(id));
    effects.advance(30.0);
    assert_eq!(effects.get_playing_count(), 0);
}

#[test]
fn builtin_prefix_resolves_to_the_builtin_file() {
    let evaluate_poses = |name| -> Vec<_> {
        evaluate_sprites(&load_scene(&format!("[[effect]]\nname = '{name}'")), 0.01)
            .iter()
            .map(Sprite::get_pose)
            .collect()
    };
    assert_ne!(evaluate_poses("explosion"), []);
    assert_eq!(evaluate_poses("builtin:explosion.toml"), evaluate_poses("explosion"));
}

#[test]
fn every_scheme_defines_the_standard_ramp_names() {
    assert!(builtin::list_schemes().count() >= 8);
    for scheme in builtin::list_schemes() {
        let scene = load_scene(&format!("[particles]\nscheme = '{}'", scheme.name));
        let names: Vec<_> = scene.scheme.ramps.iter().map(|ramp| ramp.name.as_str()).collect();
        assert!(["spark", "flame", "glow", "ember", "trail", "smoke"].iter().all(|name| names.contains(name)));
        assert_eq!(scene.find_problems(), []);
    }
}
