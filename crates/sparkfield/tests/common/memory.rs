//! Measures memory usage at the heap and GPU allocators.
#![allow(unsafe_code, reason = "implementing GlobalAlloc requires it")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use super::game::Game;
use super::harness::submit_commands;

/// The capacity of wgpu's internal tables varies by about 60 KB between identical frames.
const HEAP_TOLERANCE_BYTES: i64 = 96 << 10;
/// The alignment of every buffer and texture allocation on lavapipe.
const LAVAPIPE_ALIGNMENT_BYTES: u64 = 64;
/// Hardware drivers use larger, per-resource alignments that wgpu does not report, so their padding cannot be
/// subtracted. It varies with the addresses that the allocator selects.
const HARDWARE_PADDING_BYTES: u64 = 96 << 10;

thread_local! {
    /// Counted per thread, to exclude tests that run concurrently.
    static HEAP_BYTES: Cell<i64> = const { Cell::new(0) };
    static PEAK_HEAP_BYTES: Cell<i64> = const { Cell::new(0) };
    /// Called for each allocation on this thread, except those that the hook itself makes.
    pub static ALLOCATION_HOOK: Cell<Option<fn()>> = const { Cell::new(None) };
}

struct CountingAllocator;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

// SAFETY: every request is forwarded unchanged to the system allocator.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HEAP_BYTES.set(HEAP_BYTES.get() + layout.size() as i64);
        PEAK_HEAP_BYTES.set(PEAK_HEAP_BYTES.get().max(HEAP_BYTES.get()));
        if let Some(hook) = ALLOCATION_HOOK.take() {
            hook();
            ALLOCATION_HOOK.set(Some(hook));
        }
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HEAP_BYTES.set(HEAP_BYTES.get() - layout.size() as i64);
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// Returns the size of this thread's heap allocations.
pub fn get_heap_bytes() -> i64 {
    HEAP_BYTES.get()
}

/// Returns the result of `work`, and the maximum of [`get_heap_bytes`] during it.
pub fn measure_heap_peak<T>(work: impl FnOnce() -> T) -> (T, i64) {
    PEAK_HEAP_BYTES.set(HEAP_BYTES.get());
    (work(), PEAK_HEAP_BYTES.get())
}

/// Returns the size of the device's allocations, including staging buffers. On Metal and GL, which have no allocator
/// report, returns the size of the atlas.
pub fn get_gpu_bytes(gpu: &sparkfield::Gpu) -> i64 {
    gpu.device().generate_allocator_report().map_or(gpu.atlas_bytes(), |report| report.total_allocated_bytes) as i64
}

/// The memory usage of a game whose device is used only by the current thread.
#[derive(Clone, Copy, Debug)]
pub struct MemoryUsage {
    /// The Rust heap, including wgpu's state for every object.
    pub heap_bytes: i64,
    /// The sizes that the library requested for its buffers and textures, by its own accounting.
    pub library_bytes: u64,
    /// The sizes requested from wgpu's allocator, including staging buffers. Equals `library_bytes` on Metal and GL,
    /// which have no allocator report.
    pub gpu_bytes: u64,
    /// The number of allocations in the report, or 0 without one.
    pub gpu_allocation_count: usize,
    /// The amount by which alignment padding can change `gpu_bytes`.
    padding_bytes: u64,
}

impl MemoryUsage {
    pub fn from_game(game: &Game) -> Self {
        // wgpu frees a dropped resource only after a later submission has completed.
        submit_commands(&game.gpu, |_| ());
        let (heap_bytes, library_bytes) = (HEAP_BYTES.get(), game.sparkfield.bytes() + game.gpu.atlas_bytes());
        let adapter = game.gpu.device().adapter_info();
        let Some(report) = game.gpu.device().generate_allocator_report() else {
            assert_ne!(adapter.backend, wgpu::Backend::Vulkan, "the Vulkan backend returned no allocator report");
            return Self {
                heap_bytes,
                library_bytes,
                gpu_bytes: library_bytes,
                gpu_allocation_count: 0,
                padding_bytes: 0,
            };
        };
        // A reported range starts with the padding that aligns the resource.
        let sizes = report.allocations.iter().map(|allocation| {
            let padding = allocation.offset.next_multiple_of(LAVAPIPE_ALIGNMENT_BYTES) - allocation.offset;
            allocation.size.saturating_sub(padding)
        });
        let padding_bytes = if adapter.name.starts_with("llvmpipe") { 0 } else { HARDWARE_PADDING_BYTES };
        Self { heap_bytes, library_bytes, gpu_allocation_count: sizes.len(), gpu_bytes: sizes.sum(), padding_bytes }
    }

    /// Asserts that neither the requested GPU bytes nor the number of GPU allocations exceeds that of `baseline`, and
    /// that the heap is within [`HEAP_TOLERANCE_BYTES`] of it.
    #[track_caller]
    pub fn assert_no_growth(self, baseline: Self) {
        let is_constant = self.library_bytes <= baseline.library_bytes
            && self.gpu_bytes <= baseline.gpu_bytes + self.padding_bytes
            && self.gpu_allocation_count <= baseline.gpu_allocation_count
            && self.heap_bytes <= baseline.heap_bytes + HEAP_TOLERANCE_BYTES;
        assert!(is_constant, "memory usage grew from {baseline:?} to {self:?}");
    }

    /// Returns the maximum of each field.
    pub fn compute_maximum(self, other: Self) -> Self {
        Self {
            heap_bytes: self.heap_bytes.max(other.heap_bytes),
            library_bytes: self.library_bytes.max(other.library_bytes),
            gpu_bytes: self.gpu_bytes.max(other.gpu_bytes),
            gpu_allocation_count: self.gpu_allocation_count.max(other.gpu_allocation_count),
            padding_bytes: self.padding_bytes.max(other.padding_bytes),
        }
    }
}
