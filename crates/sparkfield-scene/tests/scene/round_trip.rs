//! Property tests on random files generated from the schema.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::strategy::Union;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use sparkfield_scene::format::{RampDef, SceneFile, SpriteDef, Table, get_schema};
use sparkfield_scene::{Memory, Player};

use crate::support::*;

fn generate_values(key: &str, schema: &'static Value) -> BoxedStrategy<Value> {
    if let Some(variants) = schema["anyOf"].as_array() {
        return Union::new(variants.iter().map(|variant| generate_values(key, variant))).boxed();
    }
    let select_from = |values: Value| select(values.as_array().unwrap().clone()).boxed();
    let get_range = || (schema["minimum"].as_f64().unwrap(), schema["maximum"].as_f64().unwrap());
    match (schema["type"].as_str().unwrap(), schema["format"].as_str()) {
        _ if schema["enum"].is_array() => select_from(schema["enum"].clone()),
        ("boolean", _) => select_from(json!([true, false])),
        ("string", Some("color")) => select_from(json!(["red", "#ABC", "#10203040"])),
        ("string", Some("ramp")) => select_from(json!(["spark"])),
        ("string", _) if key == "name" || key == "description" => "[ -~é\n\t]{0,8}".prop_map(Value::from).boxed(),
        ("string", _) => select_from(json!(["a.png"])),
        ("integer", _) => {
            select_from(json!([get_range().0 as i64, get_range().1 as i64, get_range().1.min(2.0) as i64]))
        }
        ("number", _) => {
            let (minimum, maximum) = get_range();
            prop_oneof![Just(minimum), Just(maximum), Just(0.0), -3.0..3.0, 0.0..1.0]
                .prop_map(move |value| value.clamp(minimum, maximum).into())
                .boxed()
        }
        ("array", _) => generate_arrays(key, schema),
        _ => generate_tables(schema),
    }
}

fn generate_arrays(key: &str, schema: &'static Value) -> BoxedStrategy<Value> {
    let min_length = schema["minItems"].as_u64().unwrap_or(0) as usize;
    let lengths = min_length..=schema["maxItems"].as_u64().unwrap_or(3).min(4) as usize;
    if let Some(items) = schema["items"].as_array() {
        let items: Vec<_> = items.iter().map(|item| generate_values(key, item)).collect();
        return (items, lengths).prop_map(|(items, length)| items[..length].into()).boxed();
    }
    let sort_by_time = |mut items: Vec<Value>| {
        items.sort_by(|a, b| a[0].as_f64().partial_cmp(&b[0].as_f64()).unwrap());
        items.into()
    };
    prop::collection::vec(generate_values(key, &schema["items"]), lengths).prop_map(sort_by_time).boxed()
}

fn generate_tables(schema: &'static Value) -> BoxedStrategy<Value> {
    let generate_entry = |(key, variant): (&'static String, _)| {
        generate_values(key, variant).prop_map(|value| (key.clone(), value)).boxed()
    };
    let is_required =
        |(key, _): &(&String, _)| schema["required"].as_array().is_some_and(|names| names.contains(&json!(key)));
    let (required, optional): (Vec<_>, Vec<_>) =
        schema["properties"].as_object().unwrap().iter().partition(is_required);
    let [required, optional] =
        [required, optional].map(|keys| keys.into_iter().map(generate_entry).collect::<Vec<_>>());
    let count = optional.len();
    let entries = subsequence(optional, 0..=count).prop_flat_map(move |selected| [selected, required.clone()].concat());
    entries.prop_map(Value::from_iter).boxed()
}

/// Removes inapplicable keys. It iterates, because removing one key can make another inapplicable.
fn remove_inapplicable_keys<T: Table + serde::Serialize + DeserializeOwned>(table: &mut T) {
    for _ in 0..3 {
        let mut keys = serde_json::to_value(&*table).unwrap();
        keys.as_object_mut().unwrap().retain(|key, _| table.get_unmet_condition(key).is_none());
        *table = serde_json::from_value(keys).unwrap();
    }
}

fn generate_files() -> impl Strategy<Value = SceneFile> {
    generate_values("", get_schema()).prop_map(|value| {
        let mut file: SceneFile = serde_json::from_value(value).unwrap();
        let attached = file.emitter.iter_mut().flat_map(|emitter| &mut emitter.sprite);
        file.sprite.iter_mut().chain(attached).for_each(remove_inapplicable_keys::<SpriteDef>);
        file.ramp.iter_mut().chain(&mut file.particles.physics).for_each(remove_inapplicable_keys::<RampDef>);
        let attached = file.emitter.iter_mut().flat_map(|emitter| &mut emitter.effect);
        file.effect.iter_mut().chain(attached).for_each(|effect| effect.name = "a.toml".into());
        file
    })
}

proptest! {
    #![proptest_config(create_proptest_config())]

    #[test]
    fn serialized_file_parses_to_equal_value(file in generate_files()) {
        prop_assert_eq!(SceneFile::parse("scene.toml", &file.to_toml()), Ok(file));
    }

    #[test]
    fn truncated_or_edited_file_never_panics(position in any::<prop::sample::Index>(), insert in "[ -~é\n]{0,3}") {
        let text = include_str!("fixtures/format-1.toml");
        let (head, tail) = text.split_at(position.index(text.len()));
        for text in [format!("{head}{insert}"), format!("{head}{insert}{}", &tail[1..])] {
            if let Err(error) = load_with_files(Memory::default().with("jet.png", encode_png(2, &[RED, BLUE])), &text) {
                prop_assert!(error.to_string().contains("scene.toml"), "{error}");
            }
        }
    }
}

#[test]
fn random_entry_is_rejected_with_a_hint_or_produces_finite_sprites() {
    let assets =
        Memory::default().with("a.png", encode_png(2, &[RED, BLUE, GREEN, TRANSPARENT])).with("a.toml", EMITTER);
    let sprite_count = sum_over_cases(256, (generate_files(), 0.0..0.2), |(file, dt)| {
        // Entries are loaded separately, because one invalid entry would reject nearly every file.
        let sprites = file.sprite.into_iter().map(|def| SceneFile { sprite: vec![def], ..SceneFile::default() });
        let effects = file.effect.into_iter().map(|def| SceneFile { effect: vec![def], ..SceneFile::default() });
        let emitters = file.emitter.into_iter().map(|def| SceneFile { emitter: vec![def], ..SceneFile::default() });
        let mut sprite_count = 0;
        for entry in sprites.chain(effects).chain(emitters) {
            match load_with_files(assets.clone(), &entry.to_toml()) {
                Err(error) => {
                    prop_assert!(error.problems.iter().all(|problem| problem.line.is_some() && problem.help.is_some()))
                }
                Ok(scene) => {
                    // A bounded sample, because an emitter may produce 250,000 sprites per frame.
                    let mut player = Player::new(scene);
                    for _ in 0..4 {
                        for sprite in player.advance(dt).sprites.iter().rev().take(16) {
                            let text = format!("{sprite:?}");
                            prop_assert!(!text.contains("NaN") && !text.contains("inf"), "{text}");
                            sprite_count += 1;
                        }
                    }
                }
            }
        }
        Ok(sprite_count)
    });
    assert!(sprite_count >= 256, "only {sprite_count} sprites were checked");
}
