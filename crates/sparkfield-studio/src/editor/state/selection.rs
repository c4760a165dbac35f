//! The object that the inspector and the timeline show.

use sparkfield_scene::Entry;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Selection {
    Scene,
    Camera,
    Particles,
    Stages,
    Ramp(usize),
    Entry(Entry),
}

impl Selection {
    /// Returns the selection for item `index` of the top-level array at `array_pointer`.
    pub fn from_array_item(array_pointer: &str, index: usize) -> Self {
        match array_pointer {
            "/ramp" => Self::Ramp(index),
            "/effect" => Self::Entry(Entry::Effect(index)),
            "/emitter" => Self::Entry(Entry::Emitter(index)),
            _ => Self::Entry(Entry::Sprite(index)),
        }
    }

    /// Returns the array's pointer and the item's index, if the selection is an array item.
    pub fn as_array_item(self) -> Option<(&'static str, usize)> {
        match self {
            Self::Ramp(index) => Some(("/ramp", index)),
            Self::Entry(Entry::Sprite(index)) => Some(("/sprite", index)),
            Self::Entry(Entry::Effect(index)) => Some(("/effect", index)),
            Self::Entry(Entry::Emitter(index)) => Some(("/emitter", index)),
            _ => None,
        }
    }

    pub fn as_entry(self) -> Option<Entry> {
        if let Self::Entry(entry) = self { Some(entry) } else { None }
    }

    /// Returns the JSON pointer of the selected table.
    pub fn to_pointer(self) -> String {
        match (self, self.as_array_item()) {
            (_, Some((array_pointer, index))) => format!("{array_pointer}/{index}"),
            (Self::Camera, _) => "/camera".into(),
            (Self::Particles, _) => "/particles".into(),
            _ => "/view".into(),
        }
    }
}
