//! Runs each host without a window, and checks its image and its particles.

mod engine;
mod guides;
mod lens;
mod painter;
mod panel;
mod split_screen;

use std::ops::Range;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use image::RgbaImage;
use sparkfield::glam::{UVec2, Vec3};
use sparkfield::{Particle, Sparkfield};
use sparkfield_studio::headless::Headless;

use crate::run_host;

/// Locks the shared device. With concurrent tests, one test's poll could return while another is running its callbacks.
fn lock_headless() -> MutexGuard<'static, Headless> {
    static HEADLESS: LazyLock<Mutex<Headless>> = LazyLock::new(|| Mutex::new(Headless::new().unwrap()));
    HEADLESS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn read_particles(headless: &Headless, field: &mut Sparkfield) -> Vec<Particle> {
    let (sender, receiver) = std::sync::mpsc::channel();
    headless
        .submit_commands(|encoder| {
            field.simulation_mut().read_particles(encoder, move |particles| sender.send(particles).unwrap())
        })
        .unwrap();
    headless.wait_until_idle().unwrap();
    receiver.recv().unwrap()
}

/// Returns the 8-bit RGB values of a rectangle of `image`, in row-major order.
fn get_region(image: &RgbaImage, x_range: Range<u32>, y_range: Range<u32>) -> Vec<Vec3> {
    let get_color = |x, y| Vec3::from_slice(&image[(x, y)].0.map(f32::from));
    y_range.flat_map(|y| x_range.clone().map(move |x| get_color(x, y))).collect()
}

/// Returns the colours of the square that extends `radius` pixels from `center`.
fn get_neighborhood(image: &RgbaImage, center: UVec2, radius: u32) -> Vec<Vec3> {
    get_region(image, center.x - radius..center.x + radius, center.y - radius..center.y + radius)
}

fn compute_mean(colors: &[Vec3]) -> Vec3 {
    colors.iter().sum::<Vec3>() / colors.len() as f32
}
