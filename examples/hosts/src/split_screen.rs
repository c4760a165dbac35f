//! Three viewports in one submission and one render pass.
//!
//! The players are far apart, and a control target covers only the area around one camera, so each player has a
//! `Sparkfield`. The close-up is a second view of the first player's, and renders the same particles.

use anyhow::Result;
use sparkfield::glam::{DVec2, UVec2, Vec2, dvec2, uvec2};
use sparkfield::{
    Background, Camera, Color, Control, Direction, Emission, Frame, Gpu, Gradient, Jitter, ParticleSettings,
    PostSettings, Ramp, Scheme, Shape, Sparkfield, Sprite, View, ViewSettings,
};

use crate::wgpu_utils::Attachments;
use crate::{Host, OUTPUT_FORMAT};

/// A viewport's origin and size, in output pixels.
pub type Viewport = (UVec2, UVec2);
pub const PLAYER_VIEWPORTS: [Viewport; 2] = [(uvec2(0, 0), uvec2(478, 540)), (uvec2(482, 0), uvec2(478, 540))];
pub const INSET_VIEWPORT: Viewport = (uvec2(16, 364), uvec2(160, 160));

pub struct Player {
    pub field: Sparkfield,
    pub camera: Camera,
}

pub struct SplitScreen {
    pub players: [Player; 2],
    close_up: View,
    pub close_up_camera: Camera,
    /// All sprites in the world. Each `Sparkfield` culls them against its camera.
    sprites: Vec<Sprite>,
}

impl SplitScreen {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let ramps = vec![
            create_ramp(100, [0xfff0c0ff, 0xff8020ff, 0xa0100000]),
            create_ramp(200, [0xe0ffffff, 0x20b0ffff, 0x2010a000]),
        ];
        let scheme = Scheme { ramps };
        let create_half_size_view = |(_, size): Viewport| ViewSettings { size: size / 2, ..Default::default() };
        let create_player = |position, viewport| -> Result<Player> {
            let particles = ParticleSettings { capacity: 200_000, ..Default::default() };
            let mut field = Sparkfield::new(gpu, particles, create_half_size_view(viewport), OUTPUT_FORMAT)?;
            field.set_scheme(&scheme)?;
            Ok(Player { field, camera: Camera::at(position) })
        };
        let positions = [DVec2::ZERO, dvec2(1_000_000.0, 500_000.0)];
        let mut close_up = View::new(gpu, create_half_size_view(INSET_VIEWPORT), OUTPUT_FORMAT)?;
        close_up
            .set_post(PostSettings { background: Background::Color(Color::hex(0x201828ff)), ..Default::default() })?;
        Ok(Self {
            players: [
                create_player(positions[0], PLAYER_VIEWPORTS[0])?,
                create_player(positions[1], PLAYER_VIEWPORTS[1])?,
            ],
            close_up,
            close_up_camera: Camera { zoom: 3.0, ..Camera::at(dvec2(36.0, 0.0)) },
            sprites: [
                create_spiral_sprites(positions[0], 100, Direction::Clockwise),
                create_spiral_sprites(positions[1], 200, Direction::CounterClockwise),
            ]
            .concat(),
        })
    }
}

impl Host for SplitScreen {
    fn record_frame(&mut self, encoder: &mut wgpu::CommandEncoder, dt: f32, output: &wgpu::TextureView) -> Result<()> {
        for (player, (_, size)) in self.players.iter_mut().zip(PLAYER_VIEWPORTS) {
            player.field.prepare(encoder, &Frame::new(dt, player.camera, &self.sprites), size);
        }
        // The second view renders the particles again, without stepping them.
        self.players[0].field.simulation_mut().splat(encoder, &self.close_up_camera, self.close_up.layers_mut());
        self.close_up.prepare(encoder, &self.close_up_camera, &self.sprites, INSET_VIEWPORT.1, &mut []);

        let mut pass = Attachments::from_color(output).begin_pass(encoder, wgpu::Color::WHITE);
        let views = [self.players[0].field.view(), self.players[1].field.view(), &self.close_up];
        for (view, (origin, size)) in views.into_iter().zip([PLAYER_VIEWPORTS[0], PLAYER_VIEWPORTS[1], INSET_VIEWPORT])
        {
            pass.set_viewport(origin.x as f32, origin.y as f32, size.x as f32, size.y as f32, 0.0, 1.0);
            view.render(&mut pass);
        }
        Ok(())
    }
}

/// Creates two jets, with a vortex and a sink that steer their particles into a spiral.
fn create_spiral_sprites(center: DVec2, ramp_id: u8, direction: Direction) -> Vec<Sprite> {
    let create_zone = |direction, speed| {
        Sprite::new(Shape::Disc, center, Vec2::splat(230.0), Control { speed, direction, ..Default::default() })
    };
    let create_jet = |x| {
        let control =
            Control { red: ramp_id, speed: 1.0, force: 0.0, emission: Emission::Rate(8000.0), ..Default::default() };
        Sprite { flip_x: x < 0.0, ..Sprite::new(Shape::Disc, center + dvec2(x, 0.0), Vec2::splat(10.0), control) }
    };
    vec![create_jet(-20.0), create_jet(20.0), create_zone(direction, 0.5), create_zone(Direction::In, 0.35)]
}

fn create_ramp(ramp_id: u8, colors: [u32; 3]) -> Ramp {
    let (colors, jitter) = (Gradient::even(&colors.map(Color::hex)), Jitter { speed: 0.5, ..Default::default() });
    Ramp {
        red: ramp_id,
        colors,
        jitter,
        intensity: 0.3,
        lifetime: 3.0,
        speed: 60.0,
        spread: 60.0,
        drag: 2.5,
        ..Default::default()
    }
}
