//! The images that a scene or a set of effects can draw, whose total size is limited.

use std::collections::HashMap;
use std::sync::Arc;

use sparkfield::{ImageSet, Picture};

use super::clips::{ChannelUsage, Clip};
use super::context::LoadContext;
use crate::diagnostics::Error;
use crate::format::{ImageDef, ImageRef, SpannedValue};

#[derive(Clone, Default)]
pub(crate) struct UsedImages {
    pub set: ImageSet,
    /// The frame lists in `set`, keyed by address, because many sprites may share a long one.
    frame_lists: HashMap<usize, Arc<[Picture]>>,
    /// Once the limit is exceeded, the rest of the load decodes no image and reports this again.
    overflow: Option<Error>,
}

impl UsedImages {
    fn insert_frames(&mut self, frames: &Arc<[Picture]>, node: SpannedValue<'_>) -> Result<(), Error> {
        if self.frame_lists.insert(frames.as_ptr().addr(), frames.clone()).is_some() {
            return Ok(());
        }
        frames.iter().try_for_each(|frame| self.set.insert_image(frame)).map_err(|error| {
            let help = "use fewer or smaller images; the limit is about 160 million 8-bit pixels in total";
            self.overflow.insert(node.create_error(error.to_string(), help)).clone()
        })
    }
}

impl LoadContext<'_> {
    /// Returns the first frame of the file `name`.
    pub fn load_first_frame(&mut self, name: &str, node: SpannedValue<'_>) -> Result<Picture, Error> {
        let def = ImageDef { file: name.into(), frames: Some([1, 1]), ..ImageDef::default() };
        let clip = self.load_clip(&ImageRef::Detailed(def.into()), ChannelUsage::Raw, node)?;
        Ok(clip.frames[0].clone())
    }

    pub fn load_clip(&mut self, image: &ImageRef, usage: ChannelUsage, node: SpannedValue<'_>) -> Result<Clip, Error> {
        self.load_mapped_clip(image, usage, node, |_, frames| Ok(frames.clone()))
    }

    /// Loads a clip, and replaces its frames with the result of `map_frames`.
    pub fn load_mapped_clip(
        &mut self,
        image: &ImageRef,
        usage: ChannelUsage,
        node: SpannedValue<'_>,
        map_frames: impl FnOnce(&mut Self, &Arc<[Picture]>) -> Result<Arc<[Picture]>, Error>,
    ) -> Result<Clip, Error> {
        self.cache.images.overflow.clone().map_or(Ok(()), Err)?;
        self.images.limit_unused_bytes(&self.cache.images.set);
        let mut clip = self.images.load_clip(self.files, &image.to_detailed(), usage, node)?;
        clip.frames = map_frames(self, &clip.frames)?;
        self.cache.images.insert_frames(&clip.frames, node)?;
        Ok(clip)
    }
}
