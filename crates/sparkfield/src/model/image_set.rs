//! The images of loaded content, and the limit on their total size.

use std::collections::HashSet;

use super::error::SetupError;
use super::image::Picture;

/// Distinct images that are small enough to be drawn together, in any way and at any size.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ImageSet {
    images: Vec<Picture>,
    ids: HashSet<usize>,
    total_bytes: u64,
}

impl ImageSet {
    /// The maximum total size of the images with their mip levels, which is the largest texture that every driver can
    /// allocate. It holds about 160 million pixels of 8-bit images, or 100 million of 16-bit ones.
    pub const MAX_BYTES: u64 = 1 << 30;

    /// Creates a set of `images`, or returns an error if their total exceeds [`MAX_BYTES`](Self::MAX_BYTES).
    pub fn from_images<'a>(images: impl IntoIterator<Item = &'a Picture>) -> Result<Self, SetupError> {
        let mut set = Self::default();
        images.into_iter().try_for_each(|image| set.insert_image(image))?;
        Ok(set)
    }

    /// Adds `image`, unless it is already present. If the total would exceed [`MAX_BYTES`](Self::MAX_BYTES), returns an
    /// error and changes nothing.
    pub fn insert_image(&mut self, image: &Picture) -> Result<(), SetupError> {
        if self.contains_image(image) {
            return Ok(());
        }
        let requested = self.total_bytes + image.compute_atlas_bytes(0..image.count_mip_levels());
        if requested > Self::MAX_BYTES {
            return Err(SetupError::ImageMemory { requested, maximum: Self::MAX_BYTES });
        }
        self.total_bytes = requested;
        self.ids.insert(image.get_id());
        self.images.push(image.clone());
        Ok(())
    }

    /// Returns true if `image` or one of its clones was added.
    pub fn contains_image(&self, image: &Picture) -> bool {
        self.ids.contains(&image.get_id())
    }

    /// Returns the images, in insertion order.
    pub fn get_images(&self) -> &[Picture] {
        &self.images
    }
}
