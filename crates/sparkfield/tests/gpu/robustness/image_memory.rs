//! The memory that images use, on the CPU and the GPU together.

use sparkfield_scene::{Loader, Memory, Runner};

use super::*;
use crate::common::harness::submit_commands;
use crate::common::memory::{MemoryUsage, get_gpu_bytes, get_heap_bytes, measure_heap_peak};

/// Each of its columns has another R, so that an effect has to remap it.
fn encode_png(size: UVec2) -> Vec<u8> {
    let image = image::RgbaImage::from_fn(size.x, size.y, |x, y| [200 + x as u8 % 8, y as u8, 90, 180].into());
    let mut file = std::io::Cursor::new(Vec::new());
    image.write_to(&mut file, image::ImageFormat::Png).unwrap();
    file.into_inner()
}

/// Loads and plays an effect in which `template` draws each of `sizes` as `FILE`. Returns the peak of the heap and the
/// GPU's allocations together, while the loader and its cache exist.
fn measure_peak_bytes(gpu: &Gpu, sizes: &[UVec2], template: &str) -> i64 {
    let (mut files, mut effect) = (Memory::default(), String::new());
    for (index, &size) in sizes.iter().enumerate() {
        files = files.with(format!("{index}.png"), encode_png(size));
        effect += &template.replace("FILE", &format!("'{index}.png'"));
    }
    let scene = "[view]\nsize = [32, 32]\n[particles]\ncapacity = 100\n[[effect]]\nname = 'effect.toml'";
    let files = files.with("effect.toml", effect).with("scene.toml", scene);
    // A new atlas, on the same device.
    let gpu = &Gpu::new(gpu.device(), gpu.queue()).unwrap();
    // The heap is counted per thread, and any thread may compile a pipeline, so they are compiled before the baseline.
    drop(Runner::new(gpu, Loader::new(files.clone()).load("scene.toml").unwrap(), Texture::HDR).unwrap());
    let mut loader = Loader::new(files);
    submit_commands(gpu, |_| ());
    let baseline = get_heap_bytes() + get_gpu_bytes(gpu);
    let (scene, load_peak) = measure_heap_peak(|| loader.load("scene.toml").unwrap());
    let mut peak = load_peak + get_gpu_bytes(gpu);
    let mut runner = Runner::new(gpu, scene, Texture::HDR).unwrap();
    for _ in 0..17 {
        submit_commands(gpu, |encoder| {
            let ((), heap_peak) = measure_heap_peak(|| runner.prepare(encoder, 0.1, UVec2::splat(32)));
            peak = peak.max(heap_peak + get_gpu_bytes(gpu));
        });
        assert_eq!(runner.field.counts().skipped_sprites, 0);
    }
    peak - baseline
}

#[test]
fn eight_bit_images_of_any_shape_and_use_peak_below_16_bytes_a_pixel() {
    let gpu = create_gpu();
    let create_sprite = |keys: &str| format!("[[sprite]]\nposition = [16, 16]\n{keys}\n");
    let create_scenery = |side: u32| create_sprite(&format!("target = 'scene'\nimage = FILE\nsize = [{side}, {side}]"));
    let create_flipbook = |fps: u32| {
        create_sprite(&format!(
            "target = 'scene'\nimage = {{ file = FILE, grid = [4, 4], fps = {fps} }}\nsize = [256, 256]"
        ))
    };
    let (thin, large) = ([uvec2(8192, 1), uvec2(1, 8192)].repeat(64), vec![uvec2(1024, 1024)]);
    let every_target = ["image = FILE", "mask = FILE\nspeed = 1", "target = 'distortion'\nimage = FILE"]
        .map(|keys| create_sprite(&format!("{keys}\nsize = [1024, 1024]")));
    let particles = "[[ramp]]\nname = 'a'\nlook = 'quad'\nsize = 256\nimage = { file = FILE, grid = [4, 4] }\n";
    // The first load and the first mip level allocate tables that are never freed.
    measure_peak_bytes(&gpu, &[UVec2::splat(64)], &create_scenery(8));
    for (sizes, template) in [
        (&thin, create_scenery(90)),
        (&thin, create_scenery(40)),
        (&thin, create_scenery(8)),
        (&vec![uvec2(23, 23); 1000], create_scenery(23)),
        (&large, create_scenery(1024) + &create_scenery(16)),
        (&large, create_scenery(512)),
        (&large, create_flipbook(10) + &create_flipbook(20) + &create_flipbook(30)),
        (&large, every_target[0].clone()),
        (&large, every_target[1].clone() + &every_target[2] + &create_scenery(1024)),
        (&large, particles.to_owned() + &create_sprite("shape = 'disc'\nramp = 'a'\nrate = 5")),
    ] {
        let baseline_sizes: Vec<_> = sizes.iter().map(|size| size.min(UVec2::splat(4))).collect();
        let bytes = measure_peak_bytes(&gpu, sizes, &template) - measure_peak_bytes(&gpu, &baseline_sizes, &template);
        let pixel_bytes = bytes as f64 / sizes.iter().map(|size| f64::from(size.element_product())).sum::<f64>();
        assert!((4.0..=16.0).contains(&pixel_bytes), "{pixel_bytes} bytes a pixel for {} in\n{template}", sizes[0]);
    }
}

#[test]
fn dropped_images_are_released_even_if_their_stages_become_idle() {
    let mut world = World::new();
    world.static_sprites.clear();
    let mut game = Game::new(&create_gpu(), world);
    let mut draw_and_drop_image = |side| {
        let image = create_image(UVec2::splat(side), 0x1234);
        let look = Look::Quad(Flipbook {
            frames: vec![image.clone()],
            fps: 0.0,
            looping: true,
            additive: false,
            spin: 0.0,
            align: false,
        });
        let ramp = Ramp { look, size: vec![40.0], lifetime: 0.1, ..create_persistent_ramp() };
        game.sparkfield.set_scheme(&Scheme { ramps: vec![ramp] }).unwrap();
        let sprites = [&create_sprite_per_target(&image)[..], &[create_persistent_burst(3.0)]].concat();
        let loaded_bytes = game.run_frame(0.01, &sprites).gpu.atlas_bytes();
        game.run_frame(5.0, &[]).sparkfield.set_scheme(&Scheme::default()).unwrap();
        drop((image, sprites));
        game.run_frame(0.01, &[]).run_frame(0.01, &[]);
        (loaded_bytes, MemoryUsage::from_game(&game))
    };
    let baseline = draw_and_drop_image(48).1.compute_maximum(draw_and_drop_image(48).1);
    let (loaded_bytes, usage) = draw_and_drop_image(512);
    assert!(loaded_bytes > 8 * 512 * 512, "the atlas had only {loaded_bytes} bytes");
    usage.assert_no_growth(baseline);
}

#[test]
fn preloaded_images_are_drawn_without_growing_the_atlas() {
    let mut game = Game::new(&create_gpu(), World::new());
    let images: Vec<_> = (0..6).map(|green| create_image(uvec2(200, 150), green)).collect();
    game.gpu.preload_images(&ImageSet::from_images(&images).unwrap()).unwrap();
    let preloaded_bytes = game.gpu.atlas_bytes();
    assert!(preloaded_bytes >= images.iter().map(Picture::get_memory_bytes).sum());
    for image in &images {
        assert_eq!(game.run_frame(0.01, &create_sprite_per_target(image)).get_counts().skipped_sprites, 0);
    }
    assert_eq!(game.gpu.atlas_bytes(), preloaded_bytes);
}
