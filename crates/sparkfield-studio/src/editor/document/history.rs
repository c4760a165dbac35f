//! Undo and redo stacks of document snapshots.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

/// The memory budget of the undo stack. The oldest snapshots beyond it are dropped.
const MAX_HISTORY_BYTES: usize = 256 << 20;

/// The PNG bytes of each image that has been painted in the editor.
pub type PaintedImages = BTreeMap<PathBuf, Arc<[u8]>>;

/// Everything that an edit can change.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Snapshot {
    pub text: Arc<str>,
    pub images: PaintedImages,
}

impl Snapshot {
    /// Returns the memory use, with each shared allocation divided among its owners.
    fn get_amortized_bytes(&self) -> usize {
        let image_bytes = self.images.values().map(|bytes| bytes.len() / Arc::strong_count(bytes));
        self.text.len() / Arc::strong_count(&self.text) + image_bytes.sum::<usize>()
    }
}

#[derive(Default)]
pub struct History {
    pub current: Snapshot,
    undo_stack: Vec<Snapshot>,
    redo_stack: Vec<Snapshot>,
    /// While true, changes merge into one undo step, so that a drag is undone as a whole.
    pub is_step_open: bool,
}

impl History {
    pub fn new(current: Snapshot) -> Self {
        Self { current, ..Self::default() }
    }

    /// Makes `snapshot` current, and opens an undo step if none is open.
    pub fn record_snapshot(&mut self, snapshot: Snapshot) {
        let previous = std::mem::replace(&mut self.current, snapshot);
        if !std::mem::replace(&mut self.is_step_open, true) {
            self.undo_stack.push(previous);
            self.redo_stack.clear();
        }
    }

    /// Closes the open undo step. Returns false if none was open.
    pub fn close_step(&mut self) -> bool {
        if !std::mem::take(&mut self.is_step_open) {
            return false;
        }
        self.undo_stack.pop_if(|previous| *previous == self.current);
        let mut total_bytes = 0;
        let expired_count = self.undo_stack.iter().rposition(|snapshot| {
            total_bytes += snapshot.get_amortized_bytes();
            total_bytes > MAX_HISTORY_BYTES
        });
        self.undo_stack.drain(..expired_count.unwrap_or(0));
        true
    }

    pub fn can_undo(&self) -> bool {
        !self.undo_stack.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo_stack.is_empty()
    }

    pub fn undo_step(&mut self) {
        self.close_step();
        self.redo_stack.extend(self.undo_stack.pop().map(|snapshot| std::mem::replace(&mut self.current, snapshot)));
    }

    pub fn redo_step(&mut self) {
        self.close_step();
        self.undo_stack.extend(self.redo_stack.pop().map(|snapshot| std::mem::replace(&mut self.current, snapshot)));
    }

    pub fn get_snapshots_mut(&mut self) -> impl Iterator<Item = &mut Snapshot> {
        self.undo_stack.iter_mut().chain([&mut self.current]).chain(&mut self.redo_stack)
    }
}
