//! A GPU device without a window, for the commands that render.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use image::RgbaImage;
use sparkfield::glam::UVec2;
use sparkfield::{Counts, Gpu, Texture};

use crate::readback::record_texture_readback;

/// The maximum number of queued submissions. Without a limit, a long run would queue all of its frames in memory.
const MAX_SUBMISSIONS_IN_FLIGHT: usize = 3;

/// The cause and the remedy of a failed allocation.
pub const OUT_OF_MEMORY_MESSAGE: &str = "the GPU is out of memory: lower `capacity`, the view size or the scale";

const DRIVER_INSTALL_HINT: &str = if cfg!(target_os = "linux") {
    "Install your graphics card's Vulkan driver. Without a GPU, install the software driver:\n    \
     Debian, Ubuntu:  sudo apt install mesa-vulkan-drivers\n    \
     Fedora:          sudo dnf install mesa-vulkan-drivers\n    \
     Arch:            sudo pacman -S vulkan-swrast"
} else {
    "Install your graphics card's latest driver: Direct3D 12, Metal or Vulkan is required."
};

/// A device on the preferred adapter, which reports GPU errors as `Result`s instead of panicking.
pub struct Headless {
    /// The adapter in use.
    pub adapter: wgpu::AdapterInfo,
    /// The library's pipelines, with the device and queue.
    pub gpu: Gpu,
    /// The first device error. Later errors are usually its consequences.
    first_error: Arc<OnceLock<String>>,
    in_flight: Mutex<VecDeque<wgpu::SubmissionIndex>>,
}

impl Headless {
    /// The format of the textures from [`create_output_texture`](Self::create_output_texture).
    pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;

    /// Creates a device on the preferred adapter among those that `WGPU_BACKEND` and `WGPU_ADAPTER_NAME` allow.
    pub fn new() -> Result<Self> {
        let adapter = select_adapter()?;
        let info = adapter.get_info();
        let (device, queue) = pollster::block_on(adapter.request_device(&create_device_descriptor(&adapter)))
            .with_context(|| format!("cannot open {}", info.name))?;

        let first_error = Arc::new(OnceLock::new());
        let (error_slot, device_lost_slot) = (first_error.clone(), first_error.clone());
        device.on_uncaptured_error(Arc::new(move |error| {
            error_slot.get_or_init(|| match error {
                wgpu::Error::OutOfMemory { .. } => OUT_OF_MEMORY_MESSAGE.into(),
                other => format!("the GPU reported an error: {other}"),
            });
        }));
        device.set_device_lost_callback(move |_, cause| {
            device_lost_slot.get_or_init(|| {
                format!("the GPU device was lost ({cause}): try a lower `capacity` or a smaller output size")
            });
        });

        let gpu = Gpu::new(&device, &queue).with_context(|| format!("cannot use {}", info.name))?;
        let headless = Self { adapter: info, gpu, first_error, in_flight: Mutex::default() };
        headless.check_errors().map(|()| headless)
    }

    /// Returns the first device error, if there was one.
    pub fn check_errors(&self) -> Result<()> {
        self.first_error.get().map_or(Ok(()), |first_error| Err(anyhow!("{first_error}")))
    }

    /// Submits the commands that `record` encodes, and returns its result. Blocks only while the queue is full.
    pub fn submit_commands<T>(&self, record: impl FnOnce(&mut wgpu::CommandEncoder) -> T) -> Result<T> {
        self.check_errors()?;
        let mut encoder = self.gpu.device().create_command_encoder(&Default::default());
        let result = record(&mut encoder);
        let commands = encoder.finish();
        self.check_errors()?;
        let mut in_flight = self.in_flight.lock().unwrap_or_else(PoisonError::into_inner);
        in_flight.push_back(self.gpu.queue().submit([commands]));
        self.check_errors()?;
        if in_flight.len() > MAX_SUBMISSIONS_IN_FLIGHT {
            self.wait_for_submission(in_flight.pop_front())?;
        }
        Ok(result)
    }

    /// Blocks until all submissions have completed and their callbacks have run.
    pub fn wait_until_idle(&self) -> Result<()> {
        self.wait_for_submission(None)
    }

    fn wait_for_submission(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<()> {
        let poll_result = self.gpu.device().poll(wgpu::PollType::Wait { submission_index, timeout: None });
        self.check_errors()?;
        poll_result.map(drop).context("cannot poll the GPU device")
    }

    /// Creates a render target of `size` pixels that [`read_image`](Self::read_image) can read back.
    pub fn create_output_texture(&self, size: UVec2) -> Result<Texture> {
        let max_side = self.gpu.device().limits().max_texture_dimension_2d;
        if size.max_element() > max_side {
            let (UVec2 { x, y }, adapter_name) = (size, &self.adapter.name);
            bail!("output width and height must be at most {max_side} on {adapter_name}, got {x}x{y}");
        }
        let texture =
            Texture::new(self.gpu.device(), "output", size, Self::FORMAT, wgpu::TextureUsages::RENDER_ATTACHMENT);
        self.check_errors().map(|()| texture)
    }

    /// Begins a render pass that clears `output` to transparent black.
    pub fn begin_output_pass<'e>(
        &self,
        encoder: &'e mut wgpu::CommandEncoder,
        output: &Texture,
    ) -> wgpu::RenderPass<'e> {
        self.gpu.render_pass(encoder, "present", [output.view()], Some(wgpu::Color::TRANSPARENT))
    }

    /// Returns the bytes of `texture`'s first array layer, without row padding. Waits for all submissions.
    pub fn read_texture(&self, texture: &wgpu::Texture) -> Result<Vec<u8>> {
        self.read_texels(texture, UVec2::ZERO, UVec2::new(texture.width(), texture.height()))
    }

    fn read_texels(&self, texture: &wgpu::Texture, origin: UVec2, size: UVec2) -> Result<Vec<u8>> {
        let format = texture.format();
        let texel_bytes = format.block_copy_size(None).with_context(|| format!("cannot copy a {format:?} texture"))?;
        let row_bytes = size.x * texel_bytes;
        let (buffer, stride_bytes) = self.submit_commands(|encoder| {
            let (buffer, stride_bytes) =
                record_texture_readback(self.gpu.device(), encoder, texture, [origin, size], row_bytes);
            // A mapping error is reported by `get_mapped_range` below.
            encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., drop);
            (buffer, stride_bytes)
        })?;
        self.wait_until_idle()?;
        let bytes = buffer.get_mapped_range(..).context("cannot map the texture readback buffer")?;
        Ok(bytes.chunks(stride_bytes).map(|padded_row| &padded_row[..row_bytes as usize]).collect::<Vec<_>>().concat())
    }

    /// Reads back an 8-bit RGBA `texture`, without colour conversion.
    pub fn read_image(&self, texture: &Texture) -> Result<RgbaImage> {
        self.read_region(texture, UVec2::ZERO, texture.size())
    }

    /// Like [`read_image`](Self::read_image), for the rectangle at `origin` with `size`.
    pub fn read_region(&self, texture: &Texture, origin: UVec2, size: UVec2) -> Result<RgbaImage> {
        RgbaImage::from_raw(size.x, size.y, self.read_texels(texture.texture(), origin, size)?)
            .context("texture must have an 8-bit RGBA format")
    }
}

/// Fails if the library has skipped a step or an image for lack of memory, which would make the results wrong.
pub fn check_allocations(counts: &Counts) -> Result<()> {
    ensure!(counts.failed_allocations == 0, OUT_OF_MEMORY_MESSAGE);
    Ok(())
}

/// Returns a descriptor with `adapter`'s full limits, so that the largest pools fit, and timestamps if supported.
pub fn create_device_descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
    wgpu::DeviceDescriptor {
        label: Some("sparkfield"),
        required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
        required_limits: adapter.limits(),
        ..Default::default()
    }
}

fn select_adapter() -> Result<wgpu::Adapter> {
    let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    let backends = descriptor.backends;
    let mut adapters = pollster::block_on(wgpu::Instance::new(descriptor).enumerate_adapters(backends));
    adapters
        .retain(|adapter| adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS));
    adapters.sort_by_key(|adapter| get_adapter_sort_key(&adapter.get_info()));
    if adapters.is_empty() {
        let backend_filter = std::env::var("WGPU_BACKEND").map_or_default(|name| format!(" for WGPU_BACKEND={name}"));
        bail!("found no GPU adapter with compute shaders{backend_filter}.\n{DRIVER_INSTALL_HINT}");
    }
    let requested_name = std::env::var("WGPU_ADAPTER_NAME").unwrap_or_default();
    let names: Vec<String> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
    match names.iter().position(|name| name.to_lowercase().contains(&requested_name.to_lowercase())) {
        Some(index) => Ok(adapters.swap_remove(index)),
        None => {
            bail!("no adapter matches WGPU_ADAPTER_NAME={requested_name}; available adapters: {}", names.join("; "))
        }
    }
}

/// Returns a key that sorts hardware before software, other backends before GL, then discrete before integrated.
fn get_adapter_sort_key(adapter: &wgpu::AdapterInfo) -> impl Ord + use<> {
    use wgpu::DeviceType::{Cpu, DiscreteGpu, IntegratedGpu};
    let device_type = adapter.device_type;
    (device_type == Cpu, adapter.backend == wgpu::Backend::Gl, device_type != DiscreteGpu, device_type != IntegratedGpu)
}
