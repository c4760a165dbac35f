//! `sparkfield schema`.

use crate::studio::{FOUNTAIN_SCENE, Studio};

#[test]
fn schema_is_valid_json_and_matches_the_starter_project() {
    let studio = Studio::with_scene(FOUNTAIN_SCENE);
    let text = studio.capture_stdout("schema");
    let schema: serde_json::Value = serde_json::from_str(&text).unwrap();
    assert_eq!(schema["properties"]["particles"]["properties"]["capacity"]["default"], 1_000_000);
    studio.run_expecting_success("new first");
    assert!(studio.read_file("first/scene.toml").starts_with(b"#:schema ./sparkfield.schema.json"));
    assert_eq!(studio.read_file("first/sparkfield.schema.json"), text.as_bytes());
}
