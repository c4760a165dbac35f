//! The effects that a game has loaded, and the scheme that holds their ramps.

use std::collections::HashMap;
use std::sync::Arc;

use sparkfield::{Picture, Scheme, SchemeSource, SpriteFeatures};

use crate::animation::Group;
use crate::diagnostics::Error;
use crate::load::{EffectCache, Loader, RampAllocator};

/// The [`Scheme`] of the loaded effects. It also knows which sprites they draw, so that `set_scheme` compiles their
/// pipelines before they play.
#[derive(Clone, Debug, PartialEq)]
pub struct EffectsScheme {
    scheme: Scheme,
    sprite_features: SpriteFeatures,
    images: Vec<Picture>,
}

impl std::ops::Deref for EffectsScheme {
    type Target = Scheme;

    fn deref(&self) -> &Scheme {
        &self.scheme
    }
}

impl SchemeSource for EffectsScheme {
    fn get_scheme(&self) -> &Scheme {
        &self.scheme
    }

    fn get_sprite_features(&self) -> SpriteFeatures {
        self.sprite_features
    }

    fn get_images(&self) -> &[Picture] {
        &self.images
    }
}

pub(super) struct Registry {
    pub loader: Loader,
    /// The host's ramps, and the ramp ids that effects must not use.
    base: (Scheme, RampAllocator),
    cache: EffectCache,
    /// In load order, which determines their ramp ids.
    pub effects: Vec<(String, Arc<Group>)>,
    indices: HashMap<String, usize>,
    pub scheme: EffectsScheme,
    /// True until `scheme` has been returned to the host.
    pub is_scheme_changed: bool,
}

impl Registry {
    pub fn new(loader: Loader) -> Self {
        let scheme = Scheme::default();
        let allocator = RampAllocator::from_scheme(&scheme);
        let (cache, base) = (EffectCache::new(allocator.clone()), (scheme.clone(), allocator));
        let scheme = EffectsScheme { scheme, sprite_features: SpriteFeatures::empty(), images: Vec::new() };
        Self { loader, base, cache, effects: Vec::new(), indices: HashMap::new(), scheme, is_scheme_changed: true }
    }

    pub fn find_or_load(&mut self, name: &str) -> Result<usize, Error> {
        if let Some(&index) = self.indices.get(name) {
            return Ok(index);
        }
        let group = self.loader.load_group(&mut self.cache, name);
        self.loader.evict_unused_images(&self.cache);
        self.effects.push((name.into(), group?));
        self.indices.insert(name.into(), self.effects.len() - 1);
        self.merge_scheme();
        Ok(self.effects.len() - 1)
    }

    /// Reloads every effect, on top of `base` if it is given. On error, the effects and the scheme are unchanged.
    pub fn reload_effects(&mut self, base: Option<(Scheme, RampAllocator)>) -> Result<(), Error> {
        let base = base.unwrap_or_else(|| self.base.clone());
        let mut cache = EffectCache::new(base.1.clone());
        self.loader.begin_load();
        let reload_effect = |(name, _): &(String, _)| Ok((name.clone(), self.loader.load_group(&mut cache, name)?));
        self.effects = self.effects.iter().map(reload_effect).collect::<Result<_, Error>>()?;
        self.loader.evict_unused_images(&cache);
        (self.base, self.cache) = (base, cache);
        self.merge_scheme();
        Ok(())
    }

    fn merge_scheme(&mut self) {
        self.scheme = EffectsScheme {
            scheme: Scheme { ramps: [&self.base.0.ramps[..], self.cache.allocator.get_ramps()].concat() },
            sprite_features: self.effects.iter().map(|(_, group)| group.sprite_features).collect(),
            images: self.cache.images.set.get_images().into(),
        };
        self.is_scheme_changed = true;
    }
}
