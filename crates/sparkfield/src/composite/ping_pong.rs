//! The canvas's textures, which pass from stage to stage.

use glam::UVec2;
use wgpu::TextureUsages;

use super::backdrop::{Focus, create_backdrop_texture};
use super::framing::Framing;
use crate::gpu::Texture;
use crate::gpu::format::DEPTH_FORMAT;

/// Two textures that are created when they are first needed.
struct TexturePair {
    textures: [Option<Texture>; 2],
    front_index: usize,
    create_texture: fn(&wgpu::Device, UVec2) -> Texture,
}

impl TexturePair {
    fn new(create_texture: fn(&wgpu::Device, UVec2) -> Texture) -> Self {
        Self { textures: [None, None], front_index: 0, create_texture }
    }

    fn get_or_create(&mut self, index: usize, device: &wgpu::Device, size: UVec2) -> Texture {
        self.textures[index].get_or_insert_with(|| (self.create_texture)(device, size)).clone()
    }

    fn swap_textures(&mut self, device: &wgpu::Device, size: UVec2) -> [Texture; 2] {
        self.front_index ^= 1;
        [self.front_index ^ 1, self.front_index].map(|index| self.get_or_create(index, device, size))
    }
}

/// A stage reads the front texture, and writes the back texture, which then becomes the front.
pub(crate) struct PingPongTarget {
    device: wgpu::Device,
    pub framing: Framing,
    color: TexturePair,
    depth: TexturePair,
    has_depth: bool,
    backdrop: TexturePair,
    /// It is set while the canvas has a backdrop.
    focus: Option<Focus>,
}

impl PingPongTarget {
    /// Prepares the target in `cache` for a frame, whose first stage must fill the colour and any depth.
    pub fn begin_frame<'a>(
        cache: &'a mut Option<Self>,
        device: &wgpu::Device,
        framing: Framing,
        has_depth: bool,
    ) -> &'a mut Self {
        cache.take_if(|target| target.framing.canvas_size != framing.canvas_size);
        let target = cache.get_or_insert_with(|| Self {
            device: device.clone(),
            framing,
            color: TexturePair::new(|device, size| Texture::new_hdr(device, "canvas", size)),
            depth: TexturePair::new(|device, size| {
                Texture::new(device, "canvas depth", size, DEPTH_FORMAT, TextureUsages::STORAGE_BINDING)
            }),
            has_depth,
            backdrop: TexturePair::new(create_backdrop_texture),
            focus: None,
        });
        // Each stage then binds the same textures in every frame, and keeps its bind groups.
        (target.color.front_index, target.depth.front_index, target.backdrop.front_index) = (0, 0, 0);
        (target.framing, target.has_depth, target.focus) = (framing, has_depth, None);
        target.color.get_or_create(0, device, framing.canvas_size);
        if has_depth {
            target.depth.get_or_create(0, device, framing.canvas_size);
        }
        target
    }

    pub fn get_color(&self) -> &Texture {
        self.color.textures[self.color.front_index]
            .as_ref()
            .expect("begin_frame and swap_color create the front texture")
    }

    pub fn get_depth(&self) -> Option<&Texture> {
        self.depth.textures[self.depth.front_index].as_ref().filter(|_| self.has_depth)
    }

    /// Returns the colour so far, and the texture that replaces it, which the caller must fill.
    pub fn swap_color(&mut self) -> [Texture; 2] {
        self.color.swap_textures(&self.device, self.framing.canvas_size)
    }

    /// The same for the depth, if there is one.
    pub fn swap_depth(&mut self) -> Option<[Texture; 2]> {
        self.has_depth.then(|| self.depth.swap_textures(&self.device, self.framing.canvas_size))
    }

    /// Adds a backdrop, which the frame's first stage must fill, or discards it.
    pub fn set_focus(&mut self, focus: Option<Focus>) {
        self.focus = focus;
        if focus.is_some() {
            self.backdrop.get_or_create(self.backdrop.front_index, &self.device, self.framing.canvas_size);
        }
    }

    /// Returns the focus of the backdrop, if there is one.
    pub fn get_focus(&self) -> Option<Focus> {
        self.focus
    }

    pub fn get_backdrop(&self) -> Option<&Texture> {
        self.focus.and(self.backdrop.textures[self.backdrop.front_index].as_ref())
    }

    /// [`swap_color`](Self::swap_color) for the backdrop, if there is one.
    pub fn swap_backdrop(&mut self) -> Option<[Texture; 2]> {
        self.focus.map(|_| self.backdrop.swap_textures(&self.device, self.framing.canvas_size))
    }

    pub fn get_memory_bytes(&self) -> u64 {
        Texture::sum_memory_bytes(
            [&self.color, &self.depth, &self.backdrop].into_iter().flat_map(|pair| &pair.textures),
        )
    }
}
