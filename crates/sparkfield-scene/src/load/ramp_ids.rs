//! Allocation of the particle system's 255 ramp ids, and the mapping of each file's local ids to them.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use sparkfield::{Picture, Ramp, Scheme};

use crate::diagnostics::{Error, suggest_name};
use crate::format::{RampRef, SpannedValue};

/// A scheme with more ramps than this is a LUT or a gradient. A scene uses only some of its ids, so they are reserved
/// on use.
const MAX_SPARSE_RAMP_COUNT: usize = 128;

/// The reserved ramp ids, and the private ramps allocated for effects.
#[derive(Clone)]
pub(crate) struct RampAllocator {
    reserved: [bool; 256],
    ramps: Vec<Ramp>,
}

impl Default for RampAllocator {
    fn default() -> Self {
        Self { reserved: [false; 256], ramps: Vec::new() }
    }
}

impl RampAllocator {
    /// Creates an allocator with the ids of `scheme` reserved.
    pub fn from_scheme(scheme: &Scheme) -> Self {
        let mut allocator = Self::default();
        for ramp in &scheme.ramps {
            let own_id = (scheme.ramps.len() <= MAX_SPARSE_RAMP_COUNT).then_some(ramp.red);
            own_id
                .into_iter()
                .chain(ramp.child.map(|child| child.red))
                .for_each(|ramp_id| allocator.reserve_id(ramp_id));
        }
        allocator
    }

    pub fn reserve_id(&mut self, ramp_id: u8) {
        self.reserved[usize::from(ramp_id)] = true;
    }

    pub fn get_reserved_ids(&self) -> impl Iterator<Item = u8> {
        (1..=255).filter(|&ramp_id| self.reserved[usize::from(ramp_id)])
    }

    pub fn get_ramps(&self) -> &[Ramp] {
        &self.ramps
    }

    /// Returns the index of a private copy of `ramp`, or `None` if no id is free. Equal ramps without children share
    /// one copy.
    fn allocate_private_ramp(&mut self, ramp: &Ramp) -> Option<usize> {
        let make_private = |red| Ramp { red, private: true, ..ramp.clone() };
        let is_duplicate =
            |other: &Ramp| ramp.child.is_none() && other.name == ramp.name && *other == make_private(other.red);
        self.ramps.iter().position(is_duplicate).or_else(|| {
            let ramp_id = (1..=255).find(|&ramp_id| !self.reserved[usize::from(ramp_id)])?;
            self.reserve_id(ramp_id);
            self.ramps.push(make_private(ramp_id));
            Some(self.ramps.len() - 1)
        })
    }
}

/// The source frames, whose address the weak reference keeps from being reused, and the result.
type RemappedFrames = (Weak<[Picture]>, Arc<[Picture]>);

/// Maps the ramp ids of one file to those of the particle system.
pub(super) struct RampMapper<'a> {
    pub scheme: &'a Scheme,
    /// For an effect, the id allocated for each of its ramps. `None` for a scene, whose ids are unchanged.
    allocated_ids: Option<Vec<Option<u8>>>,
    /// Remapped frames, keyed by the address of the source frames and the fill id.
    remapped_frames: HashMap<(usize, u8), RemappedFrames>,
}

/// Returns the id of `ramp` in `scheme`.
pub(super) fn resolve_ramp_id(ramp: &RampRef, scheme: &Scheme, node: SpannedValue<'_>) -> Result<u8, Error> {
    let name = match ramp {
        RampRef::Id(ramp_id) => return Ok(*ramp_id),
        RampRef::Name(name) => name,
    };
    scheme.ramps.iter().find(|ramp| ramp.name == *name).map(|ramp| ramp.red).ok_or_else(|| {
        let names = scheme.ramps.iter().map(|ramp| ramp.name.as_str()).filter(|name| !name.is_empty());
        node.create_error(format!("there is no ramp named `{name}`"), suggest_name(name, names))
    })
}

impl<'a> RampMapper<'a> {
    pub fn for_scene(scheme: &'a Scheme) -> Self {
        Self { scheme, allocated_ids: None, remapped_frames: HashMap::new() }
    }

    pub fn for_effect(scheme: &'a Scheme) -> Self {
        Self { allocated_ids: Some(vec![None; scheme.ramps.len()]), ..Self::for_scene(scheme) }
    }

    /// Returns the particle system's id for the file's `ramp_id`, reserving or allocating it.
    pub fn map_id(&mut self, ramp_id: u8, allocator: &mut RampAllocator, node: SpannedValue<'_>) -> Result<u8, Error> {
        if ramp_id == 0 {
            return Ok(0);
        }
        let index = self.scheme.find_ramp_index(ramp_id).ok_or_else(|| {
            node.create_error(
                format!("no ramp matches ramp id {ramp_id}"),
                "add a ramp with that `red`, or one that is not `private`",
            )
        })?;
        let Some(allocated_ids) = &mut self.allocated_ids else {
            allocator.reserve_id(ramp_id);
            return Ok(ramp_id);
        };
        if let Some(ramp_id) = allocated_ids[index] {
            return Ok(ramp_id);
        }
        let ramp = &self.scheme.ramps[index];
        let private_index = allocator.allocate_private_ramp(ramp).ok_or_else(|| {
            let message = "the scene and its effects need more than the 255 available ramp ids";
            node.create_error(
                message,
                "use fewer ramps, or fewer distinct R values in control images; equal ramps share an id",
            )
        })?;
        let ramp_id = allocator.ramps[private_index].red;
        // Recorded before the child is mapped, because children may form a cycle.
        allocated_ids[index] = Some(ramp_id);
        if let Some(child) = ramp.child {
            let red = self.map_id(child.red, allocator, node)?;
            allocator.ramps[private_index].child = Some(sparkfield::Child { red, ..child });
        }
        Ok(ramp_id)
    }

    /// Returns `frames` with R mapped to the particle system's ids. Texels with R = 0 take the file's ramp `fill_id`.
    pub fn remap_frames(
        &mut self,
        frames: &Arc<[Picture]>,
        fill_id: u8,
        allocator: &mut RampAllocator,
        node: SpannedValue<'_>,
    ) -> Result<Arc<[Picture]>, Error> {
        let key = (frames.as_ptr().addr(), fill_id);
        if let Some((_, cached)) = self.remapped_frames.get(&key) {
            return Ok(cached.clone());
        }
        let mut id_table = [0; 256];
        id_table[0] = self.map_id(fill_id, allocator, node)?;
        for &ramp_id in frames.iter().flat_map(Picture::get_ramp_ids) {
            if id_table[usize::from(ramp_id)] == 0 {
                id_table[usize::from(ramp_id)] = self.map_id(ramp_id, allocator, node)?;
            }
        }
        let remap_image = |image: &Picture| {
            if id_table[0] == 0 && image.get_ramp_ids().iter().all(|&ramp_id| id_table[usize::from(ramp_id)] == ramp_id)
            {
                return image.clone();
            }
            let remap_texel = |position| {
                let [red, green, blue, alpha] = image.get_texel(position);
                [257 * u16::from(id_table[usize::from(Picture::narrow_channel(red))]), green, blue, alpha]
            };
            Picture::from_fn(image.size(), remap_texel).expect("the size of an existing image is valid")
        };
        let remapped: Arc<[Picture]> = frames.iter().map(remap_image).collect();
        self.remapped_frames.insert(key, (Arc::downgrade(frames), remapped.clone()));
        Ok(remapped)
    }
}
