//! `[[sprite]]`: an image or shape, drawn into one target.

use sparkfield::LAYER_COUNT;

use super::animated::Animated;
use super::declare::Condition;
use super::value::{ColorText, DirectionDef, ImageRef, Pair, RampRef};
use crate::diagnostics::limits::{MAX_POSITION, MAX_SIZE, MAX_TIME};

type SpriteCondition = Condition<SpriteDef>;

const CONTROL: SpriteCondition = Condition("control sprites", |sprite| sprite.target == TargetName::Control);
const CONTROL_WITHOUT_IMAGE: SpriteCondition =
    Condition("control sprites with no `image`", |sprite| CONTROL.1(sprite) && sprite.image.is_none());
const CONTROL_SHAPE: SpriteCondition = Condition("control sprites with a `shape` or `mask`", |sprite| {
    CONTROL_WITHOUT_IMAGE.1(sprite) && sprite.flow.is_none()
});
const SOLID: SpriteCondition = Condition("`collision = \"solid\"`", |sprite| sprite.collision == CollisionName::Solid);
const RING: SpriteCondition = Condition("`shape = \"ring\"`", |sprite| sprite.shape == Some(ShapeName::Ring));
const WAVE: SpriteCondition = Condition("`shape = \"wave\"`", |sprite| sprite.shape == Some(ShapeName::Wave));
const HAZE: SpriteCondition = Condition("`shape = \"haze\"`", |sprite| sprite.shape == Some(ShapeName::Haze));
const NOT_WAVE: SpriteCondition = Condition("all sprites except waves", |sprite| !WAVE.1(sprite));
const SCENE: SpriteCondition = Condition("scene sprites", |sprite| sprite.target == TargetName::Scene);
const GLASS: SpriteCondition = Condition("glass sprites", |sprite| sprite.target == TargetName::Glass);
const TINTED: SpriteCondition = Condition("scene and glass sprites", |sprite| SCENE.1(sprite) || GLASS.1(sprite));
const NOT_CONTROL: SpriteCondition = Condition("scene, glass and distortion sprites", |sprite| !CONTROL.1(sprite));
const DISTORTING: SpriteCondition =
    Condition("distortion and glass sprites", |sprite| NOT_CONTROL.1(sprite) && !SCENE.1(sprite));
const OFFSET_MAP: SpriteCondition = Condition("distortion and glass spritesother than waves and haze", |sprite| {
    DISTORTING.1(sprite) && !WAVE.1(sprite) && !HAZE.1(sprite)
});

table! {
    /// An image or shape, drawn into one target.
    pub struct SpriteDef {
        /// A label, shown in the editor.
        name: String = String::new();
        /// Disables this entry.
        hidden: bool = false;
        /// The target that it is drawn into.
        target: TargetName = TargetName::Control;
        /// A built-in shape.
        shape: Option<ShapeName> = None;
        /// An image whose channels the target interprets as control texels, offsets or colours.
        [NOT_WAVE] image: Option<ImageRef> = None;
        /// An image used as a shape: its alpha, or its brightness if it has no alpha. On glass, the region that
        /// refracts.
        [NOT_WAVE] mask: Option<ImageRef> = None;
        /// An RG flow map, converted to speed and direction.
        [CONTROL] flow: Option<ImageRef> = None;
        /// The inner radius as a fraction of the outer radius.
        [RING] hole: Animated<f64> = 0.7.into(), range(0, 0.999);
        /// The position of its centre.
        position: Animated<[f64; 2]> = [0.0; 2].into(), unit("px"), symmetric_range(MAX_POSITION);
        /// `[width, height]`, or one number for both. By default the image's size, or 32.
        [NOT_WAVE] size: Option<Animated<Pair>> = None, unit("px"), range(0, MAX_SIZE);
        /// Multiplies its size.
        [NOT_WAVE] scale: Animated<Pair> = Pair::Uniform(1.0).into(), range(0, 1e4);
        /// Counter-clockwise. Its directions and offsets rotate with it.
        rotation: Animated<f64> = 0.0.into(), unit("°"), symmetric_range(1e6);
        /// Added to `position` per second since `start`.
        velocity: [f64; 2] = [0.0; 2], unit("px/s"), symmetric_range(1e5);
        /// Added to `rotation` per second since `start`.
        spin: f64 = 0.0, unit("°/s"), symmetric_range(1e5);
        /// Mirrors it horizontally, including its directions and offsets.
        flip_x: bool = false;
        /// Mirrors it vertically, including its directions and offsets.
        flip_y: bool = false;
        /// Scales its emission, steering, offsets or colour.
        opacity: Animated<f64> = 1.0.into(), range(0, 1);
        /// Interprets its position and size in view pixels, ignoring the camera and its effect's transform.
        fixed_to_view: bool = false;
        /// The start time. If it is negative, its earlier particles exist from the first frame.
        start: f64 = 0.0, unit("s"), symmetric_range(MAX_TIME);
        /// The end time. By default it never ends, except that a burst ends immediately and a wave when it has faded.
        end: Option<f64> = None, unit("s"), symmetric_range(MAX_TIME);
        /// Repeats it, including its keyframes, at this interval.
        repeat: Option<f64> = None, unit("s"), range(0.01, MAX_TIME);
        /// R: the ramp to emit, by name or id. Omit it to steer only.
        [CONTROL_WITHOUT_IMAGE] ramp: Option<RampRef> = None, range(0, 255);
        /// G: from -1 (full stop) through 0 (no effect) to 1 (full speed).
        [CONTROL_SHAPE] speed: Animated<f64> = 0.0.into(), symmetric_range(1);
        /// B: an angle counter-clockwise from the sprite's +x axis, or a named direction.
        [CONTROL_SHAPE] direction: DirectionDef = DirectionDef::Angle(0.0.into()), unit("°"), symmetric_range(1e6);
        /// Multiplies its acceleration of particles. 0 emits without accelerating.
        [CONTROL] force: Animated<f64> = 1.0.into(), range(0, 1e6);
        /// Multiplies A, the fraction of the ramp's lifetime that its particles receive.
        [CONTROL] lifetime: Animated<f64> = 1.0.into(), range(0, 32);
        /// Particles spawned per second, instead of the ramp's density times the sprite's area.
        [CONTROL] rate: Option<Animated<f64>> = None, unit("1/s"), range(0, 1e12);
        /// Spawns this many particles at `start`, and none afterwards.
        [CONTROL] burst: Option<f64> = None, range(0, 1e12);
        /// How its steering combines with that of earlier sprites.
        [CONTROL] blend: BlendName = BlendName::Add;
        /// The particle layers that it steers, kills or blocks.
        [CONTROL] layers: Vec<u8> = (0..LAYER_COUNT as u8).collect(), range(0, LAYER_COUNT as u8 - 1);
        /// The response of particles that reach a texel with at least 50% opacity.
        [CONTROL] collision: CollisionName = CollisionName::None;
        /// Restitution: the fraction of the normal velocity that is reflected. 0 slides.
        [SOLID] bounce: Animated<f64> = 0.5.into(), range(0, 1);
        /// Sliding friction. 0 is frictionless.
        [SOLID] friction: Animated<f64> = 0.0.into(), range(0, 1);
        /// How the image's channels encode offsets.
        [OFFSET_MAP] encoding: EncodingName = EncodingName::Rg;
        /// The maximum offset, as one number or `[x, y]`. By default 4, and 8 for glass.
        [DISTORTING] strength: Option<Animated<Pair>> = None, unit("px"), symmetric_range(1e4);
        /// The radius of the wave's crest.
        [WAVE] radius: Animated<f64> = 60.0.into(), unit("px"), range(0, MAX_SIZE);
        /// The distance on each side of the crest at which the offset reaches 0.
        [WAVE] width: Animated<f64> = 12.0.into(), unit("px"), range(0, MAX_SIZE);
        /// Added to `radius` per second since `start`.
        [WAVE] expand: f64 = 0.0, unit("px/s"), symmetric_range(1e5);
        /// The time from `start` over which its strength decreases to 0.
        [WAVE] fade: Option<f64> = None, unit("s"), range(0.001, MAX_TIME);
        /// The width of a ripple.
        [HAZE] ripple: Animated<f64> = 12.0.into(), unit("px"), range(0.1, 1e4);
        /// The velocity of the ripples.
        [HAZE] scroll: [f64; 2] = [0.0, -30.0], unit("px/s"), symmetric_range(1e5);
        /// Multiplies its colours, or what is seen through it.
        [TINTED] tint: Animated<ColorText> = ColorText::create_white().into();
        /// Multiplies its colours in linear light. Above 1 is HDR.
        [SCENE] intensity: Animated<f64> = 1.0.into(), range(0, 1000);
        /// Uses additive blending. Otherwise, alpha blending.
        [SCENE] additive: bool = false;
        /// Magnifies its image with bilinear filtering, which suits a soft glow. Otherwise, nearest neighbour.
        [SCENE] smooth: bool = false;
        /// The fraction of the camera's motion that scrolls it: 1 is fixed in the world, 0 never scrolls.
        [SCENE] parallax: Animated<Pair> = Pair::Uniform(1.0).into(), symmetric_range(100);
        /// Larger is farther away. By default 0. A distortion sprite affects only content at its depth or beyond, and
        /// by default all content.
        [NOT_CONTROL] depth: Option<Animated<f64>> = None, symmetric_range(1e6);
        /// A colour image composited over the glass, for highlights, rims and labels.
        [GLASS] beauty: Option<ImageRef> = None;
        /// The radius of its frosted blur.
        [GLASS] frost: Animated<f64> = 0.0.into(), unit("px"), range(0, 256);
    }
}

string_enum! {
    /// The target that a sprite is drawn into.
    pub enum TargetName {
        /// Emits and steers particles.
        Control = "control",
        /// Distorts the image.
        Distortion = "distortion",
        /// Is drawn as a visible sprite.
        Scene = "scene",
        /// Refracts what is behind it.
        Glass = "glass",
    }
}

string_enum! {
    /// A built-in shape.
    pub enum ShapeName {
        /// The whole rectangle.
        Rect = "rect",
        /// The inscribed ellipse.
        Disc = "disc",
        /// A disc with a hole.
        Ring = "ring",
        /// A triangle that opens to the right. Directions are relative to its apex.
        Cone = "cone",
        /// The whole rectangle. Directions are relative to its x axis.
        Line = "line",
        /// A shockwave, for the distortion target.
        Wave = "wave",
        /// Heat haze, for the distortion target. A `mask` may shape it.
        Haze = "haze",
    }
}

string_enum! {
    /// How steering combines.
    pub enum BlendName for sparkfield::Blend {
        /// Accelerations add as vectors, and damping adds up to a full stop.
        Add = "add",
        /// Replaces the steering of earlier sprites.
        Replace = "replace",
    }
}

string_enum! {
    /// The response of particles that reach a sprite.
    pub enum CollisionName {
        /// Particles pass through.
        None = "none",
        /// Particles die.
        Kill = "kill",
        /// Particles bounce or slide.
        Solid = "solid",
    }
}

string_enum! {
    /// How an image's channels encode offsets.
    pub enum EncodingName for sparkfield::Encoding {
        /// R and G are signed x and y, weighted by alpha.
        Rg = "rg",
        /// R left, G right, B up, A down.
        Split = "split",
        /// Only alpha is used.
        Alpha = "alpha",
        /// The gradient of the brightness.
        Height = "height",
    }
}
