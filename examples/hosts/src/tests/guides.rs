//! Compiles the Rust snippets that `build.rs` extracts from the guides.
#![allow(unused, reason = "snippets demonstrate calls without using their results")]

use sparkfield::glam::UVec2;
use sparkfield::*;
use sparkfield_scene::{Effects, Loader, Memory, Player, Reloader, Runner, Scene};

#[test]
fn every_guide_contributes_a_snippet() {
    let source = include_str!(concat!(env!("OUT_DIR"), "/snippets.rs"));
    for page in ["embedding.md", "playing.md", "post.md"] {
        assert!(source.contains(&format!("// {page}")), "no Rust snippet was extracted from {page}");
    }
}

/// Compiled but never called. The parameters are the variables that the snippets assume to be in scope.
fn compile_snippets(
    (device, queue, mut encoder): (wgpu::Device, wgpu::Queue, wgpu::CommandEncoder),
    (output, output_size, surface_config): (wgpu::TextureView, UVec2, wgpu::SurfaceConfiguration),
    (color, depth_buffer, control_view): (wgpu::Texture, wgpu::Texture, wgpu::TextureView),
    (gpu, mut field, mut effects): (Gpu, Sparkfield, Effects),
    (mut camera, sprite, distortion_sprites): (Camera, Sprite, Vec<Sprite>),
    [dt, x, y]: [f64; 3],
) -> anyhow::Result<()> {
    include!(concat!(env!("OUT_DIR"), "/snippets.rs"));
    Ok(())
}
