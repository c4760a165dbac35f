//! Animated thumbnails of the built-in effects, rendered on demand by a worker thread.

use std::collections::HashMap;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;

use anyhow::Result;
use egui::{Color32, ColorImage, Image, Rect, TextureHandle, TextureOptions, pos2, vec2};
use image::{DynamicImage, RgbaImage, imageops::FilterType};
use sparkfield::glam::{UVec2, Vec2};
use sparkfield_scene::Loader;

use crate::headless::Headless;
use crate::recorder::Recorder;

pub const THUMBNAIL_SIZE: UVec2 = UVec2::new(112, 84);
pub const BACKGROUND_COLOR: Color32 = Color32::from_rgb(10, 12, 22);
/// The size that an effect is rendered at, before cropping.
const VIEW_SIZE: UVec2 = UVec2::new(320, 240);
const FRAME_COUNT: u32 = 24;
const FRAME_SECONDS: f64 = 1.0 / 15.0;

pub struct Thumbnail<T = TextureHandle> {
    /// The frames, stacked vertically.
    flipbook: T,
    brightest_frame_index: u32,
}

impl Thumbnail {
    /// Returns the frame at `time` in seconds, or the brightest frame if `time` is `None`.
    pub fn get_frame(&self, time: Option<f64>) -> Image<'static> {
        let index = time.map_or(self.brightest_frame_index, |time| (time / FRAME_SECONDS) as u32 % FRAME_COUNT);
        let uv = Rect::from_min_size(pos2(0.0, index as f32 / FRAME_COUNT as f32), vec2(1.0, 1.0 / FRAME_COUNT as f32));
        Image::new((self.flipbook.id(), vec2(THUMBNAIL_SIZE.x as f32, THUMBNAIL_SIZE.y as f32))).uv(uv)
    }
}

#[derive(Default)]
pub struct ThumbnailCache {
    /// `None` for an effect that failed to render.
    thumbnails: HashMap<String, Option<Thumbnail>>,
    worker: Option<Worker>,
    /// The effect being rendered. With one request in flight, no work is queued for tiles that scroll out of view.
    pending_effect: Option<String>,
}

struct Worker {
    request_sender: Sender<String>,
    result_receiver: Receiver<Result<Thumbnail<ColorImage>>>,
    thread: JoinHandle<()>,
}

impl Worker {
    fn new() -> Self {
        let ((request_sender, request_receiver), (result_sender, result_receiver)) = (channel::<String>(), channel());
        let thread = std::thread::spawn(move || {
            let mut reusable_headless = None;
            for effect_name in request_receiver {
                // A device keeps its first error, so it is reused only after a success.
                let result = reusable_headless.take().map_or_else(Headless::new, Ok).and_then(|headless| {
                    render_thumbnail(&headless, &effect_name).inspect(|_| reusable_headless = Some(headless))
                });
                _ = result_sender.send(result);
            }
        });
        Self { request_sender, result_receiver, thread }
    }
}

impl ThumbnailCache {
    /// Returns `None` until the thumbnail has been rendered, or permanently if rendering it failed.
    pub fn get_or_request(&mut self, context: &egui::Context, effect_name: &str) -> Option<&Thumbnail> {
        let worker = self.worker.get_or_insert_with(Worker::new);
        if let Ok(result) = worker.result_receiver.try_recv()
            && let Some(name) = self.pending_effect.take()
        {
            let thumbnail = result.ok().map(|Thumbnail { flipbook, brightest_frame_index }| Thumbnail {
                flipbook: context.load_texture(&name, flipbook, TextureOptions::LINEAR),
                brightest_frame_index,
            });
            self.thumbnails.insert(name, thumbnail);
        }
        if self.pending_effect.is_none() && !self.thumbnails.contains_key(effect_name) {
            self.pending_effect = Some(effect_name.into());
            _ = worker.request_sender.send(effect_name.into());
        }
        self.thumbnails.get(effect_name)?.as_ref()
    }
}

impl Drop for ThumbnailCache {
    /// Joins the worker, because GPU drivers crash if the process exits during a driver call.
    fn drop(&mut self) {
        if let Some(Worker { request_sender, thread, .. }) = self.worker.take() {
            drop(request_sender);
            _ = thread.join();
        }
    }
}

fn render_thumbnail(headless: &Headless, effect_name: &str) -> Result<Thumbnail<ColorImage>> {
    let text = format!(
        "view = {{ size = {VIEW_SIZE}, background = '{}' }}\ncamera.position = [0, -20]\nparticles.capacity = 200_000\n\
         effect = [{{ name = '{effect_name}' }}]",
        BACKGROUND_COLOR.to_hex()
    );
    let scene = Loader::default().load_text("thumbnail.toml", &text)?;
    let prewarm_step_count = if scene.get_duration().is_none() { 8 } else { 0 };
    let mut recorder = Recorder::new(headless, scene, 1.0)?;
    (0..prewarm_step_count).try_for_each(|_| recorder.skip_frame(0.2))?;
    let frames = (0..FRAME_COUNT).map(|_| recorder.render_frame(FRAME_SECONDS)).collect::<Result<Vec<_>>>()?;

    let profiles: Vec<[Vec<u32>; 2]> = frames.iter().map(compute_brightness_profiles).collect();
    let brightest_frame_index =
        (0..FRAME_COUNT).max_by_key(|&index| profiles[index as usize][0].iter().sum::<u32>()).unwrap_or_default();
    let (origin, size) = compute_crop_rect(&profiles[brightest_frame_index as usize]);
    let crop_and_resize = |frame: RgbaImage| {
        let cropped = DynamicImage::from(frame).crop_imm(origin.x, origin.y, size.x, size.y);
        cropped.resize_exact(THUMBNAIL_SIZE.x, THUMBNAIL_SIZE.y, FilterType::Triangle).into_bytes()
    };
    let bytes = frames.into_iter().map(crop_and_resize).collect::<Vec<_>>().concat();
    let flipbook_size = [THUMBNAIL_SIZE.x as usize, (THUMBNAIL_SIZE.y * FRAME_COUNT) as usize];
    Ok(Thumbnail { flipbook: ColorImage::from_rgba_premultiplied(flipbook_size, &bytes), brightest_frame_index })
}

/// Returns the brightness above the background, summed per column and per row.
fn compute_brightness_profiles(frame: &RgbaImage) -> [Vec<u32>; 2] {
    let [mut columns, mut rows] = VIEW_SIZE.to_array().map(|length| vec![0; length as usize]);
    let threshold = BACKGROUND_COLOR.b() + 12;
    for (y, row) in frame.chunks(VIEW_SIZE.x as usize * 4).enumerate().step_by(2) {
        for (x, &[r, g, b, _]) in row.as_chunks().0.iter().enumerate().step_by(2) {
            let brightness = u32::from(r.max(g).max(b).saturating_sub(threshold));
            columns[x] += brightness;
            rows[y] += brightness;
        }
    }
    [columns, rows]
}

/// Returns the origin and size of a rectangle with the view's aspect ratio that bounds `profiles`, ignoring outliers.
fn compute_crop_rect(profiles: &[Vec<u32>; 2]) -> (UVec2, UVec2) {
    let compute_quantile = |fraction: f32| {
        Vec2::from(profiles.each_ref().map(|profile| {
            let mut remainder = profile.iter().sum::<u32>() as f32 * fraction;
            let index = profile.iter().position(|&brightness| {
                remainder -= brightness as f32;
                remainder < 0.0
            });
            index.unwrap_or(profile.len() / 2) as f32
        }))
    };
    let (min, max, view_size) = (compute_quantile(0.02), compute_quantile(0.98), VIEW_SIZE.as_vec2());
    let size = view_size * ((max - min) * 1.35 / view_size).max_element().clamp(0.175, 1.0);
    (((min + max - size) / 2.0).clamp(Vec2::ZERO, view_size - size).as_uvec2(), size.as_uvec2())
}

#[test]
fn failed_thumbnail_does_not_block_later_requests() {
    use std::time::{Duration, Instant};
    let (mut cache, context, start_time) = (ThumbnailCache::default(), egui::Context::default(), Instant::now());
    assert!(cache.get_or_request(&context, "no_such_effect").is_none());
    while cache.get_or_request(&context, "dust").is_none() {
        assert!(start_time.elapsed() < Duration::from_secs(120), "timed out waiting for the second thumbnail");
        std::thread::sleep(Duration::from_millis(10));
    }
    assert!(cache.get_or_request(&context, "no_such_effect").is_none() && cache.pending_effect.is_none());
}
