//! A cache of the images that are drawn, in one texture.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard};

use super::atlas_texture::AtlasTexture;
use super::mipmaps;
use super::region::{ImageUsage, Region};
use crate::gpu::allocation::has_allocation_failed;
use crate::gpu::{DeviceContext, Texture, lock_mutex};
use crate::model::{ImageSet, Picture, WeakImage};

/// Mip levels are uploaded when they are first drawn, in groups: level 0, level 1, and all the others. No group is
/// larger than the image, whatever its shape, and an image is filtered at most twice.
const GROUP_COUNT: u32 = 3;
/// The number of entries that each call of [`Atlas::resolve_regions`] checks for a dropped image.
const SWEEP_LENGTH: usize = 256;

/// The atlas of one device. Clones share it.
#[derive(Clone)]
pub(crate) struct SharedAtlas(Arc<Mutex<Atlas>>);

impl SharedAtlas {
    pub fn new(context: &DeviceContext) -> Self {
        Self(Arc::new(Mutex::new(Atlas::new(context))))
    }

    pub fn lock_atlas(&self) -> MutexGuard<'_, Atlas> {
        lock_mutex(&self.0)
    }
}

#[derive(Clone, Copy, Default)]
struct LevelGroup {
    /// Its byte offset in the current texture, if it is there.
    offset: Option<u32>,
    /// The last pass that requested it, or 0.
    last_pass: u64,
}

struct Entry {
    image_id: usize,
    /// Also keeps the image's id from being reused.
    image: WeakImage,
    groups: [LevelGroup; GROUP_COUNT as usize],
    /// The size of the groups that have ever been requested.
    requested_bytes: u64,
    /// The space for levels that may be requested later.
    reserved_bytes: u64,
}

impl Entry {
    /// Returns its share of a new texture. The spare quarter makes the cost of replacements amortised constant.
    fn compute_share_bytes(&self) -> u64 {
        self.reserved_bytes.max(self.requested_bytes * 5 / 4)
    }
}

/// The state of one traversal of a caller's images.
#[derive(Default)]
struct Pass {
    /// Counts from 1.
    number: u64,
    /// The size of the distinct groups that it requested.
    requested_bytes: u64,
    /// True if one of them did not fit.
    has_overflowed: bool,
    /// If false, the pass is repeated after an overflow.
    is_final: bool,
}

/// When the texture is full or mostly unused, it is replaced by an empty one, and images are uploaded again as they are
/// drawn. Bind groups keep the old texture, so earlier regions stay valid with them.
pub(crate) struct Atlas {
    context: DeviceContext,
    texture: AtlasTexture,
    allocated_bytes: u64,
    /// The levels that are allocated but not yet written, in order of their offsets.
    pending_uploads: Vec<(Picture, Range<u32>)>,
    entries: Vec<Entry>,
    entry_indices: HashMap<usize, usize>,
    /// The sum of the entries' shares.
    total_share_bytes: u64,
    last_used_index: usize,
    sweep_index: usize,
    pass: Pass,
}

impl Atlas {
    fn new(context: &DeviceContext) -> Self {
        Self {
            context: context.clone(),
            texture: AtlasTexture::new(context, 0),
            allocated_bytes: 0,
            pending_uploads: Vec::new(),
            entries: Vec::new(),
            entry_indices: HashMap::new(),
            total_share_bytes: 0,
            last_used_index: 0,
            sweep_index: 0,
            pass: Pass::default(),
        }
    }

    pub fn get_texture(&self) -> &Texture {
        self.texture.get_texture()
    }

    /// Includes `images` in the capacity of the next texture, so that it need not grow in steps as they are drawn.
    pub fn reserve_images(&mut self, images: &ImageSet) {
        for image in images.get_images() {
            let index = self.find_or_insert_entry(image);
            // Mip levels add two thirds to a square image. They triple a thin one, but few are drawn together.
            let bytes = image.compute_atlas_bytes(0..image.count_mip_levels()).min(image.get_memory_bytes() * 27 / 16);
            self.update_entry(index, |entry| entry.reserved_bytes = bytes);
        }
    }

    /// Calls `resolve`, and uploads the images that it requests. If they did not fit, it is called a second time. The
    /// regions of the last call refer to the current texture.
    pub fn resolve_regions<T>(&mut self, mut resolve: impl FnMut(&mut Self) -> T) -> T {
        self.shrink_if_unused();
        self.pass = Pass { number: self.pass.number + 1, ..Pass::default() };
        let mut result = resolve(self);
        if self.pass.has_overflowed {
            self.remove_dropped_entries(0..self.entries.len());
            let capacity_bytes = self.get_required_capacity_bytes();
            // A pass that exceeds even the maximum must not cause a replacement in every frame.
            if self.pass.requested_bytes <= capacity_bytes || capacity_bytes > self.texture.get_capacity_bytes() {
                self.replace_texture();
            }
            self.pass.is_final = true;
            result = resolve(self);
        }
        let queue = &self.context.queue;
        for (image, levels) in std::mem::take(&mut self.pending_uploads) {
            mipmaps::generate_levels(&image, levels, |bytes| self.texture.append_bytes(queue, bytes));
        }
        self.texture.flush_writes(queue);
        result
    }

    /// Returns the mip level for `minification` image pixels per target texel, or `None` if the image does not fit.
    /// Call it only within [`resolve_regions`](Self::resolve_regions).
    pub fn get_or_insert_region(&mut self, image: &Picture, usage: ImageUsage, minification: f32) -> Option<Region> {
        // Ramp ids and angles cannot be averaged.
        let level_count = if usage == ImageUsage::Data { 1 } else { image.count_mip_levels() };
        let level = ((minification * 1.25) as u32).max(1).ilog2().min(level_count - 1);
        let group_index = level.min(GROUP_COUNT - 1);
        // Before a replacement any offset will do, and the caller must go on to request its other images.
        let group_offset = self.request_group(image, group_index).or((!self.pass.is_final).then_some(0))?;
        let offset = group_offset + image.compute_atlas_bytes(group_index..level) as u32;
        Some(Region::from_image(image, usage, level, offset, self.texture.get_layer_height()))
    }

    /// Returns the group's byte offset, or `None` if it does not fit.
    fn request_group(&mut self, image: &Picture, group_index: u32) -> Option<u32> {
        let index = self.find_or_insert_entry(image);
        let mut group = self.entries[index].groups[group_index as usize];
        if group.last_pass == self.pass.number && group.offset.is_some() {
            return group.offset;
        }
        let levels =
            group_index..if group_index == GROUP_COUNT - 1 { image.count_mip_levels() } else { group_index + 1 };
        let bytes = image.compute_atlas_bytes(levels.clone());
        let new_bytes = if group.last_pass == 0 { bytes } else { 0 };
        self.pass.requested_bytes += if group.last_pass == self.pass.number { 0 } else { bytes };
        group.last_pass = self.pass.number;
        if group.offset.is_none() && self.allocated_bytes + bytes <= self.texture.get_capacity_bytes() {
            group.offset = Some(self.allocated_bytes as u32);
            self.allocated_bytes += bytes;
            self.pending_uploads.push((image.clone(), levels));
        }
        self.pass.has_overflowed |= group.offset.is_none();
        self.update_entry(index, |entry| {
            entry.requested_bytes += new_bytes;
            entry.groups[group_index as usize] = group;
        });
        group.offset
    }

    fn update_entry(&mut self, index: usize, update: impl FnOnce(&mut Entry)) {
        let entry = &mut self.entries[index];
        self.total_share_bytes -= entry.compute_share_bytes();
        update(entry);
        self.total_share_bytes += entry.compute_share_bytes();
    }

    fn find_or_insert_entry(&mut self, image: &Picture) -> usize {
        let image_id = image.get_id();
        // Consecutive sprites often share an image, and this is cheaper than hashing.
        if self.entries.get(self.last_used_index).is_none_or(|entry| entry.image_id != image_id) {
            self.last_used_index = *self.entry_indices.entry(image_id).or_insert_with(|| {
                let (image, groups) = (image.to_weak(), Default::default());
                self.entries.push(Entry { image_id, image, groups, requested_bytes: 0, reserved_bytes: 0 });
                self.entries.len() - 1
            });
        }
        self.last_used_index
    }

    /// Checks the next entries for dropped images, and replaces the texture if a third of it can be released.
    fn shrink_if_unused(&mut self) {
        let start = if self.sweep_index < self.entries.len() { self.sweep_index } else { 0 };
        self.sweep_index = (start + SWEEP_LENGTH).min(self.entries.len());
        if self.remove_dropped_entries(start..self.sweep_index)
            && 2 * self.texture.get_capacity_bytes() > 3 * self.get_required_capacity_bytes()
        {
            self.remove_dropped_entries(0..self.entries.len());
            self.replace_texture();
        }
    }

    /// Returns true if it removed any of the entries at `indices`.
    fn remove_dropped_entries(&mut self, indices: Range<usize>) -> bool {
        let previous_count = self.entries.len();
        for index in indices.rev() {
            if self.entries[index].image.is_dropped() {
                let entry = self.entries.swap_remove(index);
                self.total_share_bytes -= entry.compute_share_bytes();
                self.entry_indices.remove(&entry.image_id);
                if let Some(moved) = self.entries.get(index) {
                    self.entry_indices.insert(moved.image_id, index);
                }
            }
        }
        self.entries.len() < previous_count
    }

    fn get_required_capacity_bytes(&self) -> u64 {
        self.total_share_bytes.clamp(AtlasTexture::MIN_CAPACITY_BYTES, ImageSet::MAX_BYTES)
    }

    /// If the device is out of memory, the current texture is kept.
    fn replace_texture(&mut self) {
        let texture = AtlasTexture::new(&self.context, self.get_required_capacity_bytes());
        if !has_allocation_failed() {
            (self.texture, self.allocated_bytes) = (texture, 0);
            self.pending_uploads.clear();
            self.entries.iter_mut().flat_map(|entry| &mut entry.groups).for_each(|group| group.offset = None);
            self.entries.shrink_to_fit();
            self.entry_indices.shrink_to_fit();
        }
    }
}
