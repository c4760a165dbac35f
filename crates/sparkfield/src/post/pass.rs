//! The interface of a post stage.

use super::frame::PostFrame;
use super::inspector::Inspector;
use crate::composite::PingPongTarget;
use crate::gpu::{DeviceContext, PipelineBatch};
use crate::model::{PostSettings, SpriteFeatures, Stage};
use crate::sprite::SharedAtlas;

pub(super) trait PostPass: wgpu::WasmNotSendSync {
    /// Requests its pipelines, which compiles nothing, and allocates no textures.
    fn new(context: &DeviceContext, atlas: &SharedAtlas) -> Self
    where
        Self: Sized;

    /// Returns the stages that it implements. A host's stages that follow any of them run after it.
    fn get_stages(&self) -> &'static [Stage];

    /// Adds every pipeline that it may use for this content. Returns false if it can never run.
    fn collect_pipelines(&self, requirements: &PostRequirements<'_>, batch: &mut PipelineBatch) -> bool;

    /// Returns true if it is enabled and has work in this frame. Otherwise only `release_images` is called.
    fn is_active(&self, frame: &PostFrame<'_>) -> bool;

    fn get_depth_use(&self, _frame: &PostFrame<'_>) -> DepthUse {
        DepthUse::None
    }

    /// Records its work, and updates the backdrop if the canvas has one. Returns the number of sprites that it had to skip.
    fn record_pass(&mut self, frame: &PostFrame<'_>, target: PassTarget<'_>) -> u32;

    /// Drops its references to the atlas's texture, which may be replaced while it is inactive.
    fn release_images(&mut self) {}

    fn get_memory_bytes(&self) -> u64;
}

pub(super) type PassConstructor = fn(&DeviceContext, &SharedAtlas) -> Box<dyn PostPass>;

pub(super) fn create_pass<P: PostPass + 'static>(context: &DeviceContext, atlas: &SharedAtlas) -> Box<dyn PostPass> {
    Box::new(P::new(context, atlas))
}

/// What a pass records into.
pub(super) struct PassTarget<'a> {
    pub encoder: &'a mut wgpu::CommandEncoder,
    pub canvas: &'a mut PingPongTarget,
    pub inspector: &'a mut Inspector,
    /// If true, a pass that moves pixels must move their depth too.
    pub is_depth_read_later: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum DepthUse {
    None,
    /// It reads the canvas's depth if there is one.
    Optional,
    /// This stage cannot run without it.
    Required(&'static str),
}

/// The content that pipelines are compiled for. Disabled stages are included, because a game may enable them at any time.
pub(crate) struct PostRequirements<'a> {
    /// `None` if any settings may be used.
    pub settings: Option<&'a PostSettings>,
    pub sprite_features: SpriteFeatures,
    pub has_distorting_particles: bool,
}

impl PostRequirements<'_> {
    /// Only a view's canvas has one: a host's image has no layers.
    pub fn may_have_backdrop(&self) -> bool {
        self.settings.is_some_and(|settings| settings.depth_of_field.is_some())
    }

    /// Returns true if `predicate` may hold for the settings.
    pub(super) fn may_satisfy(&self, predicate: impl FnOnce(&PostSettings) -> bool) -> bool {
        self.settings.is_none_or(predicate)
    }
}
