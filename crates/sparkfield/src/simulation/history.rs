//! What is remembered about emitters from one frame to the next.

use std::collections::HashMap;

use foldhash::fast::FixedState;

use super::emission_area::EmissionArea;

/// An entry is kept until at least this many other keys have been used.
const MIN_GENERATION_SIZE: usize = 3000;

/// Numbers the traversals of the sprites. A frame repeats its traversal if the atlas is repacked, and only the last
/// one counts.
#[derive(Clone, Copy, Default)]
struct Traversal {
    current: u64,
    first_of_frame: u64,
    first_of_previous_frame: u64,
}

#[derive(Clone, Copy)]
struct Entry {
    /// The value before the frame of `traversal`.
    committed: f32,
    value: f32,
    traversal: u64,
}

impl Entry {
    fn new(value: f32) -> Self {
        Self { committed: value, value, traversal: 0 }
    }

    #[inline]
    fn get_value_mut(&mut self, traversal: Traversal) -> &mut f32 {
        if self.traversal < traversal.first_of_frame {
            self.committed = self.value;
        } else if self.traversal < traversal.current {
            self.value = self.committed;
        }
        self.traversal = traversal.current;
        &mut self.value
    }
}

/// A map that forgets the keys that are no longer used, so that its size is bounded.
struct GenerationalMap {
    current: HashMap<u64, Entry, FixedState>,
    previous: HashMap<u64, Entry, FixedState>,
    access_count: usize,
}

impl GenerationalMap {
    fn new() -> Self {
        let create_map = || HashMap::with_capacity_and_hasher(MIN_GENERATION_SIZE, FixedState::default());
        Self { current: create_map(), previous: create_map(), access_count: 0 }
    }

    fn begin_frame(&mut self) {
        if self.current.len() >= MIN_GENERATION_SIZE.max(2 * std::mem::take(&mut self.access_count)) {
            std::mem::swap(&mut self.current, &mut self.previous);
            self.current.clear();
        }
    }

    #[inline]
    fn get_or_insert(&mut self, key: u64, initial_value: f32) -> &mut Entry {
        self.access_count += 1;
        self.current.entry(key).or_insert_with(|| self.previous.get(&key).copied().unwrap_or(Entry::new(initial_value)))
    }

    fn clear_entries(&mut self) {
        self.current.clear();
        self.previous.clear();
    }
}

pub(crate) struct EmitterHistory {
    traversal: Traversal,
    /// The fraction of a spawn that each emitter has left over.
    anonymous_phases: Vec<Entry>,
    phases_by_id: GenerationalMap,
    /// The age of each large emitter, and for each of its tiles, the age at which that last emitted.
    ages: GenerationalMap,
    /// The seconds and the areas that the current emitter must make up for.
    pub(super) due_backlogs: Vec<(f32, EmissionArea)>,
}

impl EmitterHistory {
    pub fn new() -> Self {
        Self {
            traversal: Traversal::default(),
            anonymous_phases: Vec::new(),
            phases_by_id: GenerationalMap::new(),
            ages: GenerationalMap::new(),
            due_backlogs: Vec::new(),
        }
    }

    pub fn clear_entries(&mut self) {
        self.anonymous_phases.clear();
        self.phases_by_id.clear_entries();
        self.ages.clear_entries();
    }

    /// Call it before each frame that is not paused.
    pub fn begin_frame(&mut self) {
        let Traversal { current, first_of_frame, .. } = self.traversal;
        self.traversal = Traversal { current, first_of_frame: current + 1, first_of_previous_frame: first_of_frame };
        self.phases_by_id.begin_frame();
        self.ages.begin_frame();
    }

    pub(super) fn begin_traversal(&mut self) {
        self.traversal.current += 1;
    }

    /// Returns the phase of the emitter `id` or, if that is 0, of the one at `anonymous_index`. `get_initial_phase`
    /// maps either to the phase of a new emitter.
    #[inline]
    pub(super) fn get_phase_mut(
        &mut self,
        id: u64,
        anonymous_index: usize,
        get_initial_phase: impl Fn(u32) -> f32,
    ) -> &mut f32 {
        let entry = if id == 0 {
            while self.anonymous_phases.len() <= anonymous_index {
                self.anonymous_phases.push(Entry::new(get_initial_phase(self.anonymous_phases.len() as u32)));
            }
            &mut self.anonymous_phases[anonymous_index]
        } else {
            self.phases_by_id.get_or_insert(id, get_initial_phase((id ^ id >> 32) as u32))
        };
        entry.get_value_mut(self.traversal)
    }

    /// Adds `seconds` to the time for which the large emitter `key` has existed. Returns that time before and after.
    pub(super) fn advance_age(&mut self, key: u64, seconds: f32) -> [f32; 2] {
        let entry = self.ages.get_or_insert(key, 0.0);
        if entry.traversal < self.traversal.first_of_previous_frame {
            entry.value = 0.0;
        }
        let age = entry.get_value_mut(self.traversal);
        [std::mem::replace(age, *age + seconds), *age]
    }

    /// Records that the tile `key` emits while its emitter's age goes from `before` to `after`. Returns the seconds for
    /// which it had not emitted.
    pub(super) fn take_tile_backlog(&mut self, key: u64, [before, after]: [f32; 2]) -> f32 {
        (before - std::mem::replace(self.ages.get_or_insert(key, 0.0).get_value_mut(self.traversal), after)).max(0.0)
    }
}

#[test]
fn repeated_traversal_starts_from_previous_frame() {
    let mut history = EmitterHistory::new();
    for expected in [0.25, 0.75] {
        history.begin_frame();
        for _ in 0..2 {
            history.begin_traversal();
            for id in [0, 7] {
                let phase = history.get_phase_mut(id, 0, |_| 0.25);
                assert_eq!(std::mem::replace(phase, 0.75), expected);
            }
        }
    }
}
