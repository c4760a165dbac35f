//! Device creation, blocking submission and texture readback.

use std::sync::{LazyLock, OnceLock, PoisonError, RwLock};

use sparkfield::glam::{UVec2, Vec4};
use sparkfield::{Gpu, Texture};

/// The first error from the Vulkan validation layers, which debug builds enable if they are installed. wgpu logs
/// these errors instead of reporting them to the device.
static VALIDATION_ERROR: OnceLock<String> = OnceLock::new();

struct ValidationLogger;

impl log::Log for ValidationLogger {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        let message = record.args().to_string();
        // Debian 12's layers predate the WGSL source language id that debug builds write into SPIR-V.
        if message.contains("Invalid source language operand") || message.starts_with("\tobjects:") {
            return;
        }
        eprintln!("{}: {message}", record.target());
        if record.level() == log::Level::Error && message.starts_with("VALIDATION") {
            VALIDATION_ERROR.get_or_init(|| message);
        }
    }

    fn flush(&self) {}
}

pub fn create_device(required_limits: wgpu::Limits) -> (wgpu::Device, wgpu::Queue) {
    if log::set_logger(&ValidationLogger).is_ok() {
        log::set_max_level(log::LevelFilter::Warn);
    }
    // One instance per device: on GL an adapter's devices share a context, and dropping one invalidates the others.
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(wgpu::util::initialize_adapter_from_env_or_default(&instance, None))
        .expect("no GPU adapter: install a Vulkan driver such as mesa-vulkan-drivers");
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    pollster::block_on(adapter.request_device(&descriptor)).expect("the adapter lacks WebGPU's default limits")
}

/// Creates a `Gpu` on a new device, for a test that measures or destroys it.
pub fn create_gpu() -> Gpu {
    let (device, queue) = create_device(wgpu::Limits::default());
    Gpu::new(&device, &queue).unwrap()
}

/// Merges splats on a software adapter too, so that the tests run the kernels that players' GPUs do.
pub fn get_shared_gpu() -> &'static Gpu {
    static GPU: LazyLock<Gpu> = LazyLock::new(|| create_gpu().with_splat_merging(true));
    &GPU
}

/// Calls `record`, submits its commands, and blocks until they and their callbacks have completed.
pub fn submit_commands<T>(gpu: &Gpu, record: impl FnOnce(&mut wgpu::CommandEncoder) -> T) -> T {
    // Recording is concurrent but submission is exclusive: wgpu 30 mistracks a texture that is written during another
    // thread's submit, and another thread's poll could run this submission's callbacks after this function returns.
    static SUBMISSION_LOCK: RwLock<()> = RwLock::new(());
    let read_guard = SUBMISSION_LOCK.read().unwrap_or_else(PoisonError::into_inner);
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    let result = record(&mut encoder);
    drop(read_guard);
    let write_guard = SUBMISSION_LOCK.write().unwrap_or_else(PoisonError::into_inner);
    gpu.queue().submit([encoder.finish()]);
    gpu.device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
    drop(write_guard);
    assert_eq!(VALIDATION_ERROR.get(), None, "Vulkan validation failed in this test or an earlier one");
    result
}

/// The stored texel values of a texture. 8-bit formats are mapped to 0..=1 without sRGB decoding.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    pub size: UVec2,
    pub texels: Vec<Vec4>,
}

impl Image {
    pub fn from_texture(gpu: &Gpu, texture: &Texture) -> Self {
        let (size, raw_texture) = (texture.size(), texture.texture());
        let texel_bytes = raw_texture.format().block_copy_size(None).unwrap() as usize;
        let row_bytes = (size.x * texel_bytes as u32).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = gpu.device().create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: u64::from(row_bytes * size.y),
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let (sender, receiver) = std::sync::mpsc::channel();
        submit_commands(gpu, |encoder| {
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
            let extent = wgpu::Extent3d { depth_or_array_layers: 1, ..raw_texture.size() };
            encoder.copy_texture_to_buffer(
                raw_texture.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
                extent,
            );
            encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |result| sender.send(result).unwrap());
        });
        receiver.recv().unwrap().unwrap();
        let decode_texel = |texel: &[u8]| match texel_bytes {
            4 => Vec4::from_array(std::array::from_fn(|channel| f32::from(texel[channel]) / 255.0)),
            8 => bytemuck::pod_read_unaligned::<[half::f16; 4]>(texel).map(f32::from).into(),
            _ => bytemuck::pod_read_unaligned::<[f32; 4]>(texel).into(),
        };
        let bytes = buffer.get_mapped_range(..).unwrap();
        let rows = bytes.chunks(row_bytes as usize).map(|row| &row[..size.x as usize * texel_bytes]);
        Self { size, texels: rows.flat_map(|row| row.chunks(texel_bytes).map(decode_texel)).collect() }
    }

    pub fn get_texel(&self, x: u32, y: u32) -> Vec4 {
        self.texels[(y * self.size.x + x) as usize]
    }

    pub fn sum_texels(&self) -> Vec4 {
        self.texels.iter().map(|texel| texel.as_dvec4()).sum::<sparkfield::glam::DVec4>().as_vec4()
    }
}

#[track_caller]
pub fn assert_near(actual: impl Into<f64>, expected: impl Into<f64>, tolerance: impl Into<f64>) {
    let (actual, expected, tolerance) = (actual.into(), expected.into(), tolerance.into());
    assert!((actual - expected).abs() <= tolerance, "expected {expected} ± {tolerance}, got {actual}");
}
