//! The root table of a file, and its view, camera and particle settings.

use sparkfield::{LAYER_COUNT, MAX_CAPACITY, MAX_MARGIN, MAX_VIEW_SIDE, ParticleSettings, ViewSettings};

use super::animated::Animated;
use super::group::{EffectDef, EmitterDef};
use super::post::{DepthOfFieldDef, DistortionDef, GlowDef, ScalingName, StageName, ToneMappingDef};
use super::ramp::RampDef;
use super::sprite::SpriteDef;
use crate::diagnostics::limits::{FORMAT_VERSION, MAX_POSITION};

table! {
    /// A scene, an effect or a scheme. A file used as an effect contributes its ramps, sprites, effects and emitters;
    /// its other settings apply only to its preview.
    #[schemars(title = "Sparkfield scene, effect or scheme")]
    pub struct SceneFile {
        /// The version of the format.
        format: u32 = FORMAT_VERSION, range(1, FORMAT_VERSION);
        /// A one-line description of the file.
        description: String = String::new();
        /// The fixed resolution at which the world is rendered.
        view: ViewDef = ViewDef::default();
        /// The region of the world that the view shows.
        camera: CameraDef = CameraDef::default();
        /// The settings of the particle system.
        particles: ParticlesDef = ParticlesDef::default();
        /// Bloom around bright pixels. Enabled only if this table is present.
        glow: Option<GlowDef> = None;
        /// Maps HDR values to the range 0 to 1. Enabled only if this table is present.
        tone_mapping: Option<ToneMappingDef> = None;
        /// The settings of the distortion pass.
        distortion: DistortionDef = DistortionDef::default();
        /// Depth-dependent blur. Enabled only if this table is present.
        depth_of_field: Option<DepthOfFieldDef> = None;
        /// The appearance and motion of the particles with one ramp id.
        ramp: Vec<RampDef> = Vec::new();
        /// An image or shape, drawn into one target.
        sprite: Vec<SpriteDef> = Vec::new();
        /// An instance of a reusable group of sprites.
        effect: Vec<EffectDef> = Vec::new();
        /// Spawns fragments on the CPU, each with attached sprites and effects.
        emitter: Vec<EmitterDef> = Vec::new();
    }
}

impl SceneFile {
    /// Serializes the file as TOML, omitting keys that have their default value.
    pub fn to_toml(&self) -> String {
        format!(
            "format = {FORMAT_VERSION}\n{}",
            toml::to_string(self).expect("every value of the format is representable in TOML")
        )
    }
}

table! {
    /// The fixed resolution at which the world is rendered.
    pub struct ViewDef {
        /// Width and height.
        size: [u32; 2] = ViewSettings::default().size.into(), unit("px"), range(1, MAX_VIEW_SIDE);
        /// A colour, or an image that fills the view and is mirrored beyond it.
        background: String = "#000000".into();
        /// The distance beyond each edge within which sprites steer at full resolution, and distort.
        margin: f32 = ViewSettings::default().margin, unit("px"), range(0, MAX_MARGIN);
        /// The control target's resolution, excluding the margin. By default, the view's.
        control_size: Option<[u32; 2]> = None, unit("texels"), range(1, MAX_VIEW_SIDE);
        /// The distortion target's resolution, excluding the margin. By default, the view's.
        distortion_size: Option<[u32; 2]> = None, unit("texels"), range(1, MAX_VIEW_SIDE);
        /// How the view is scaled to an output of another size.
        scaling: ScalingName = ScalingName::Fit;
        /// The stages to disable.
        off: Vec<StageName> = Vec::new();
    }
}

table! {
    /// The region of the world that the view shows.
    pub struct CameraDef {
        /// The world position of the view's centre. By default the view spans (0, 0) to its size.
        position: Option<Animated<[f64; 2]>> = None, unit("px"), symmetric_range(MAX_POSITION);
        /// Added to `position` per second, for continuous scrolling.
        velocity: [f64; 2] = [0.0; 2], unit("px/s"), symmetric_range(1e5);
        /// View pixels per world pixel.
        zoom: Animated<f64> = 1.0.into(), range(0.001, 1000);
        /// Counter-clockwise. The world appears to rotate the opposite way.
        rotation: Animated<f64> = 0.0.into(), unit("°"), symmetric_range(1e6);
    }
}

table! {
    /// The settings of the particle system.
    pub struct ParticlesDef {
        /// The maximum number of live particles. Each uses 16 bytes.
        capacity: u32 = ParticleSettings::default().capacity, range(1, MAX_CAPACITY);
        /// The random seed. The same seed produces the same particles.
        seed: u32 = ParticleSettings::default().seed, range(0, u32::MAX);
        /// The acceleration at G = 1.
        push: f32 = ParticleSettings::default().push, unit("px/s²"), range(0, 1e6);
        /// Where `s` is negative, `v *= (1 + s) ^ (damping * dt)`.
        damping: f32 = ParticleSettings::default().damping, unit("1/s"), range(0, 1e4);
        /// An acceleration that applies everywhere.
        wind: Animated<[f64; 2]> = [0.0; 2].into(), unit("px/s²"), symmetric_range(1e6);
        /// A built-in scheme, a scheme file, or a palette file to distribute over ramp ids 1 to 255. A `[[ramp]]`
        /// extends it, replacing any ramp with the same `name` or `red`.
        scheme: Option<String> = None;
        /// A colour lookup image, with the ramp id along x and the age along y.
        lut: Option<String> = None, annotation("format", "file");
        /// All ramp keys except the colours, for the ramps created from a `lut` or a palette.
        physics: Option<RampDef> = None;
        /// The depth of each particle layer among the scene sprites. Larger is farther away.
        layer_depths: [f32; LAYER_COUNT] = [0.0; LAYER_COUNT], symmetric_range(1e6);
    }
}
