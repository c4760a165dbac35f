//! Pipelines are compiled when content loads, and never while it plays.
//!
//! A pipeline is compiled when it is recorded, so these tests submit nothing. Each uses a new `Gpu`, whose cache is empty.

use std::path::Path;

use sparkfield::glam::{UVec2, Vec2, dvec2, uvec2};
use sparkfield::*;
use sparkfield_scene::{Effects, Runner, Scene, builtin};

use crate::common::game::{create_image, create_sprite_per_target};
use crate::common::harness::create_device;

const SIZE: UVec2 = uvec2(96, 54);
const PARTICLES: ParticleSettings = ParticleSettings { capacity: 10_000, seed: 1, push: 600.0, damping: 30.0 };
const VIEW: ViewSettings = ViewSettings { size: SIZE, margin: 8.0, control_size: None, distortion_size: None };

fn create_empty_gpu() -> Gpu {
    // Its own device, because other tests submit to the shared one while these write to the atlas.
    static DEVICE: std::sync::LazyLock<(wgpu::Device, wgpu::Queue)> =
        std::sync::LazyLock::new(|| create_device(wgpu::Limits::default()));
    Gpu::new(&DEVICE.0, &DEVICE.1).unwrap()
}

fn create_field(gpu: &Gpu) -> Sparkfield {
    Sparkfield::new(gpu, PARTICLES, VIEW, Texture::HDR).unwrap()
}

fn create_emitter(ramp_id: u8, x: f64) -> Sprite {
    let control = Control { red: ramp_id, speed: 0.5, emission: Emission::Rate(6000.0), ..Default::default() };
    Sprite::new(Shape::Disc, dvec2(x, 27.0), Vec2::splat(20.0), control)
}

fn record_render(gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, render: impl FnOnce(&mut wgpu::RenderPass<'_>)) {
    let output = Texture::new_hdr(gpu.device(), "output", SIZE);
    render(&mut gpu.render_pass(encoder, "test", [output.view()], None));
}

/// Records `frame` once without drawing, and once with.
fn record_frames(gpu: &Gpu, field: &mut Sparkfield, encoder: &mut wgpu::CommandEncoder, frame: &Frame<'_>) {
    field.advance(encoder, frame);
    field.prepare(encoder, frame, SIZE);
    record_render(gpu, encoder, |pass| field.render(pass));
}

/// Returns the number of pipelines that `record` compiles.
fn count_compiled_during(gpu: &Gpu, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> usize {
    let count_before = gpu.count_compiled_pipelines();
    record(&mut gpu.device().create_command_encoder(&Default::default()));
    gpu.count_compiled_pipelines() - count_before
}

fn count_compiled_by_sprites(gpu: &Gpu, field: &mut Sparkfield, sprites: &[Sprite]) -> usize {
    count_compiled_during(gpu, |encoder| {
        record_frames(gpu, field, encoder, &Frame::new(0.1, Camera::showing(SIZE), sprites))
    })
}

#[test]
fn plain_points_compile_only_their_own_pipelines_once_per_gpu() {
    let gpu = create_empty_gpu();
    assert_eq!(gpu.count_compiled_pipelines(), 0);
    let mut field = create_field(&gpu);
    // Steering, four for spawning, the step with and without splatting, the resolve, and two blits.
    assert_eq!(gpu.count_compiled_pipelines(), 10);
    assert_eq!(count_compiled_by_sprites(&gpu, &mut field, &[]), 0);
    // The second emitter crosses the edge of the control target.
    assert_eq!(count_compiled_by_sprites(&gpu, &mut field, &[create_emitter(255, 48.0), create_emitter(255, -8.0)]), 0);
    assert_eq!(count_compiled_during(&gpu, |_| drop(create_field(&gpu))), 0);
}

#[test]
fn builtin_effects_compile_nothing_while_playing() {
    let names: Vec<_> = builtin::list_effects().map(|effect| effect.name).collect();
    assert!(names.len() >= 36, "{names:?}");
    for name in names {
        let (gpu, mut effects) = (create_empty_gpu(), Effects::default());
        let mut field = create_field(&gpu);
        effects.load(name).unwrap();
        field.set_scheme(effects.advance(0.0).scheme.unwrap()).unwrap();
        let mut sprite_count = 0;
        let compiled_count = count_compiled_during(&gpu, |encoder| {
            // The zoom selects the render paths.
            for zoom in [0.1, 1.0, 20.0] {
                effects.play(name, [0.0, 0.0]).unwrap();
                for dt in [0.02, 0.05, 0.1, 0.3, 0.6, 1.0] {
                    let played = effects.advance(dt);
                    sprite_count += played.sprites.len();
                    let camera = Camera { zoom, ..Camera::at(dvec2(0.0, 0.0)) };
                    record_frames(&gpu, &mut field, encoder, &Frame::new(played.dt, camera, played.sprites));
                }
            }
        });
        assert!(sprite_count > 0, "{name} produced no sprites");
        assert_eq!(compiled_count, 0, "{name}");
    }
}

#[test]
fn example_scenes_compile_nothing_while_playing() {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/scenes");
    let pattern = format!("{}/**/*.toml", glob::Pattern::escape(directory.to_str().unwrap()));
    let paths: Vec<_> = glob::glob(&pattern).unwrap().map(Result::unwrap).collect();
    assert!(paths.len() >= 8, "{paths:?}");
    for path in paths {
        let gpu = create_empty_gpu();
        let mut runner = Runner::new(&gpu, Scene::load(&path).unwrap(), Texture::HDR).unwrap();
        let compiled_count = count_compiled_during(&gpu, |encoder| {
            for _ in 0..12 {
                runner.skip_frame(encoder, 0.25);
                runner.prepare(encoder, 0.25, SIZE);
                record_render(&gpu, encoder, |pass| runner.field.render(pass));
            }
        });
        assert_eq!(compiled_count, 0, "{}", path.display());
    }
}

#[test]
fn each_ramp_feature_compiles_with_its_scheme() {
    let base = Ramp { red: 1, ..Default::default() };
    let flipbook = Flipbook {
        frames: vec![create_image(uvec2(4, 4), 0)],
        fps: 0.0,
        looping: true,
        additive: true,
        spin: 0.0,
        align: false,
    };
    let variants = [
        Ramp { look: Look::Pixel, ..base.clone() },
        Ramp { look: Look::Disc { additive: true }, size: vec![3.0], ..base.clone() },
        Ramp { look: Look::Streak { seconds: 0.1 }, size: vec![9.0], ..base.clone() },
        Ramp { look: Look::Quad(flipbook), size: vec![30.0], ..base.clone() },
        Ramp { jitter: Jitter { color: 0.5, ..Default::default() }, ..base.clone() },
        Ramp { child: Some(Child { red: 255, count: 1.0, on: ChildTrigger::Death }), ..base.clone() },
        Ramp { distortion: 2.0, ..base.clone() },
        Ramp { turbulence: 2.0, ..base.clone() },
        Ramp { layer: 2, ..base.clone() },
    ];
    for ramp in variants {
        let gpu = create_empty_gpu();
        let mut field = create_field(&gpu);
        let scheme = Scheme { ramps: vec![ramp, Ramp::default()] };
        assert!(count_compiled_during(&gpu, |_| field.set_scheme(&scheme).unwrap()) > 0, "{scheme:?}");
        let sprites = [create_emitter(1, 48.0), create_emitter(255, 48.0)];
        assert_eq!(count_compiled_by_sprites(&gpu, &mut field, &sprites), 0, "{scheme:?}");
    }
}

#[test]
fn each_sprite_feature_compiles_on_request_or_else_on_first_use() {
    let create_sprite = |target: Target| Sprite::new(Shape::Disc, dvec2(48.0, 27.0), Vec2::splat(20.0), target);
    let create_distortion = |warp| create_sprite(Distortion { warp, strength: Vec2::ONE, depth: None }.into());
    let sprites = [
        create_sprite(Control { collision: Collision::Kill, ..Default::default() }.into()),
        create_sprite(Control { speed: 1.0, layers: 1, ..Default::default() }.into()),
        create_sprite(Scenery::default().into()),
        create_sprite(Glass::default().into()),
        create_distortion(Warp::Map(Encoding::Rg)),
        create_distortion(Warp::Wave { radius: 9.0, width: 3.0 }),
        create_distortion(Warp::Haze { scale: 4.0, scroll: Vec2::ZERO }),
    ];
    assert_eq!(sprites.iter().collect::<SpriteFeatures>(), SpriteFeatures::all());
    for sprite in sprites {
        let sprites = [create_emitter(255, 48.0), sprite];
        let (lazy_gpu, gpu) = (create_empty_gpu(), create_empty_gpu());
        let lazy_count = count_compiled_by_sprites(&lazy_gpu, &mut create_field(&lazy_gpu), &sprites);
        assert!(lazy_count > 0, "{:?}", sprites[1]);
        // A request compiles exactly what the frames would have.
        let mut field = create_field(&gpu);
        assert_eq!(
            count_compiled_during(&gpu, |_| field.compile_pipelines(sprites.iter().collect())),
            lazy_count,
            "{:?}",
            sprites[1]
        );
        assert_eq!(count_compiled_by_sprites(&gpu, &mut field, &sprites), 0, "{:?}", sprites[1]);
    }
}

#[test]
fn settings_compile_their_stages_even_while_disabled() {
    let gpu = create_empty_gpu();
    let (mut field, sprites) = (create_field(&gpu), [create_emitter(255, 48.0)]);
    let mut post = PostSettings::default();
    let changes: [fn(&mut PostSettings); 4] = [
        |post| post.tone_mapping = Some(ToneMapping::default()),
        |post| post.glow = Some(Glow::default()),
        |post| post.depth_of_field = Some(DepthOfField::default()),
        |post| post.background = Background::Picture(create_image(uvec2(4, 4), 0)),
    ];
    for change in changes {
        change(&mut post);
        let stages = Stage::ALL.into_iter().fold(Stages::default(), Stages::with_disabled);
        assert!(count_compiled_during(&gpu, |_| field.set_post(PostSettings { stages, ..post.clone() }).unwrap()) > 0);
        Stage::ALL.into_iter().for_each(|stage| field.set_stage(stage, true));
        assert_eq!(count_compiled_by_sprites(&gpu, &mut field, &sprites), 0, "{post:?}");
    }
    field.set_inspecting(true);
    assert_eq!(count_compiled_by_sprites(&gpu, &mut field, &sprites), 0);
    field.simulation_mut().set_settings(ParticleSettings { capacity: 20_000, ..PARTICLES }).unwrap();
    assert_eq!(count_compiled_by_sprites(&gpu, &mut field, &sprites), 0);
}

#[test]
fn view_that_needs_bands_compiles_the_splat_only_kernel() {
    let (device, queue) =
        create_device(wgpu::Limits { max_storage_buffer_binding_size: 1 << 20, ..Default::default() });
    let gpu = Gpu::new(&device, &queue).unwrap();
    let mut field = create_field(&gpu);
    assert_eq!(count_compiled_during(&gpu, |_| field.set_view(ViewSettings::default()).unwrap()), 1);
    assert_eq!(count_compiled_by_sprites(&gpu, &mut field, &[create_emitter(255, 48.0)]), 0);
}

#[test]
fn second_view_and_post_chain_compile_when_created() {
    let gpu = create_empty_gpu();
    let (mut field, mut view) = (create_field(&gpu), View::new(&gpu, VIEW, Texture::HDR).unwrap());
    let camera = Camera::showing(SIZE);
    let compiled_count = count_compiled_during(&gpu, |encoder| {
        field.advance(encoder, &Frame::new(0.1, camera, &[create_emitter(255, 48.0)]));
        field.simulation_mut().splat(encoder, &camera, view.layers_mut());
        view.prepare(encoder, &camera, &[], SIZE, &mut []);
        record_render(&gpu, encoder, |pass| view.render(pass));
    });
    assert!(view.layers().get_texture(0).is_some());
    assert_eq!(compiled_count, 0);

    let (mut chain, input) = (PostChain::new(&gpu), Texture::new_hdr(gpu.device(), "input", SIZE));
    let depth = HostDepth { texture: input.texture(), encoding: DepthEncoding::Linear { near: 0.0, far: 1.0 } };
    let image = HostPicture { depth: Some(depth), ..HostPicture::new(input.texture()) };
    let post = PostSettings {
        glow: Some(Glow::default()),
        depth_of_field: Some(DepthOfField::default()),
        ..Default::default()
    };
    let sprites = create_sprite_per_target(&create_image(uvec2(8, 8), 0x8000));
    assert_eq!(
        count_compiled_during(&gpu, |encoder| _ = chain.run(encoder, &image, &post, &sprites, &mut []).unwrap()),
        0
    );
}

#[test]
fn compile_all_pipelines_covers_earlier_and_later_objects() {
    let (early_gpu, late_gpu) = (create_empty_gpu(), create_empty_gpu());
    early_gpu.compile_all_pipelines();
    let (mut field, _) = (create_field(&early_gpu), create_field(&late_gpu));
    late_gpu.compile_all_pipelines();
    assert_eq!(early_gpu.count_compiled_pipelines(), late_gpu.count_compiled_pipelines());
    let sprites =
        [&create_sprite_per_target(&create_image(uvec2(8, 8), 0x8000))[..], &[create_emitter(255, 48.0)]].concat();
    assert_eq!(count_compiled_by_sprites(&early_gpu, &mut field, &sprites), 0);
    assert_eq!(count_compiled_during(&early_gpu, |encoder| field.simulation_mut().read_particles(encoder, drop)), 0);
}
