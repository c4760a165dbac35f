//! The sprite sheet writer, with metadata in the JSON format of Aseprite and TexturePacker.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use image::{GenericImage, RgbaImage};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};
use sparkfield::{Picture, glam::UVec2};
use sparkfield_scene::import::MAX_FRAMES;
use sparkfield_scene::{Disk, Resolver};

use super::writer::{Clip, FrameWriter};
use crate::output::{Output, format_write_error, get_lowercase_extension};

/// The value of `meta.app`, by which a later export recognizes the metadata as its own.
const APP_NAME: &str = "sparkfield";

pub(super) struct SheetWriter {
    clip: Clip,
    column_count: u32,
    sheet: RgbaImage,
    png_path: PathBuf,
    json_path: PathBuf,
    output: Output,
}

#[derive(Serialize)]
struct Metadata {
    /// Keyed by frame index, as Phaser's `createFromAseprite` requires, and in playback order, as other importers do.
    #[serde(serialize_with = "serialize_indexed_map")]
    frames: Vec<Value>,
    animations: Value,
    meta: Value,
}

fn serialize_indexed_map<S: Serializer>(frames: &[Value], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(frames.iter().enumerate())
}

/// Returns the paths of the image and of its JSON metadata. `path` may be either.
fn get_sheet_paths(path: &Path) -> [PathBuf; 2] {
    ["png", "json"].map(|expected| match get_lowercase_extension(path).as_deref() == Some(expected) {
        true => path.to_owned(),
        false => path.with_extension(expected),
    })
}

/// Returns the value of `meta.image`, or `None` if the file name is not UTF-8, which JSON cannot represent.
fn get_image_name(png_path: &Path) -> Option<&str> {
    png_path.file_name().and_then(OsStr::to_str)
}

/// Fails if the export would replace a file that `path` does not name, unless an earlier export of this sheet wrote it.
fn check_sidecars(path: &Path, sheet_paths @ [png_path, json_path]: &[PathBuf; 2]) -> Result<()> {
    let metadata: Value =
        Disk.read(json_path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
    let is_earlier_export =
        metadata["meta"]["app"] == APP_NAME && metadata["meta"]["image"].as_str() == get_image_name(png_path);
    for sidecar_path in sheet_paths.iter().filter(|sheet_path| *sheet_path != path) {
        ensure!(
            is_earlier_export || !sidecar_path.exists(),
            "{}: it exists, and is not from an earlier export of this sheet; delete it or choose another name",
            format_write_error(sidecar_path)
        );
    }
    Ok(())
}

impl SheetWriter {
    pub fn new(output: Output, path: &Path, clip: Clip) -> Result<Self> {
        let max_grid_size = UVec2::splat(Picture::MAX_SIDE) / clip.size;
        let max_frame_count = max_grid_size.element_product().min(MAX_FRAMES as u32);
        ensure!(
            clip.frame_count <= max_frame_count,
            "a sheet holds at most {max_frame_count} frames of {}x{}, got {}: \
             lower --time, --fps or --scale, or bake a sequence",
            clip.size.x,
            clip.size.y,
            clip.frame_count
        );
        let square_side = f64::from(clip.frame_count).sqrt().ceil() as u32;
        let column_count = square_side.clamp(clip.frame_count.div_ceil(max_grid_size.y), max_grid_size.x);

        let sheet_paths = get_sheet_paths(path);
        output.check_paths(&sheet_paths)?;
        check_sidecars(path, &sheet_paths)?;
        let [png_path, json_path] = sheet_paths;
        Ok(Self {
            clip,
            column_count,
            sheet: RgbaImage::new(column_count * clip.size.x, clip.frame_count.div_ceil(column_count) * clip.size.y),
            png_path,
            json_path,
            output,
        })
    }

    fn get_frame_origin(&self, frame_index: u32) -> UVec2 {
        UVec2::new(frame_index % self.column_count, frame_index / self.column_count) * self.clip.size
    }

    fn create_metadata(&self) -> Metadata {
        let UVec2 { x: w, y: h } = self.clip.size;
        let describe_frame = |frame_index: u32| {
            let UVec2 { x, y } = self.get_frame_origin(frame_index);
            let [start_ms, end_ms] =
                [frame_index, frame_index + 1].map(|index| self.clip.compute_start_tick(index, 1000.0));
            json!({
                "frame": {"x": x, "y": y, "w": w, "h": h},
                "rotated": false,
                "trimmed": false,
                "spriteSourceSize": {"x": 0, "y": 0, "w": w, "h": h},
                "sourceSize": {"w": w, "h": h},
                "duration": (end_ms - start_ms).max(1),
            })
        };
        let name = self.png_path.file_stem().unwrap_or_default().to_string_lossy();
        let frame_keys: Vec<String> = (0..self.clip.frame_count).map(|frame_index| frame_index.to_string()).collect();
        let mut meta = json!({
            "app": APP_NAME,
            "version": env!("CARGO_PKG_VERSION"),
            "format": "RGBA8888",
            "size": {"w": self.sheet.width(), "h": self.sheet.height()},
            "scale": "1",
            "frameTags": [{"name": name, "from": 0, "to": self.clip.frame_count - 1, "direction": "forward"}],
        });
        if let Some(image_name) = get_image_name(&self.png_path) {
            meta["image"] = image_name.into();
        }
        let frames = (0..self.clip.frame_count).map(describe_frame).collect();
        Metadata { frames, animations: json!({name: frame_keys}), meta }
    }
}

impl FrameWriter for SheetWriter {
    fn write_frame(&mut self, frame_index: u32, frame: RgbaImage) -> Result<()> {
        let origin = self.get_frame_origin(frame_index);
        Ok(self.sheet.copy_from(&frame, origin.x, origin.y)?)
    }

    fn commit_files(mut self: Box<Self>) -> Result<()> {
        let metadata = serde_json::to_vec_pretty(&self.create_metadata())?;
        self.output.add_png(&self.png_path, &self.sheet)?;
        self.output.add_file(&self.json_path, &metadata)?;
        self.output.commit()
    }
}
