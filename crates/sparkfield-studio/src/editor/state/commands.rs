//! Menu and keyboard commands, and the execution of those that affect only the selection or playback.

use std::path::PathBuf;

use egui::{Key, KeyboardShortcut, Modifiers};
use sparkfield::glam::DVec2;

use super::EditorState;
use super::selection::Selection;
use crate::editor::document::text_edit::Change;
use crate::editor::schema::keyframes::translate_position;

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    New,
    OpenDemo,
    Open,
    OpenFile(PathBuf),
    Save,
    SaveAs,
    Export,
    Quit,
    Undo,
    Redo,
    Duplicate,
    Delete,
    ToggleHidden,
    ToggleSolo,
    DrawEarlier,
    DrawLater,
    FitView,
    ToggleOverlay,
    DecreaseBrushSize,
    IncreaseBrushSize,
    TogglePlayback,
    Rewind,
    StepBackward,
    StepForward,
}

/// A command with its label, its shortcut, and whether it is enabled.
pub type MenuItem<'a> = (Command, &'a str, Option<KeyboardShortcut>, bool);

const NONE: Modifiers = Modifiers::NONE;
const COMMAND: Modifiers = Modifiers::COMMAND;
const COMMAND_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

/// egui ignores an extra Shift when it matches a shortcut, so shortcuts with Shift come first.
const SHORTCUTS: [(Command, Modifiers, Key); 22] = [
    (Command::SaveAs, COMMAND_SHIFT, Key::S),
    (Command::Redo, COMMAND_SHIFT, Key::Z),
    (Command::New, COMMAND, Key::N),
    (Command::Open, COMMAND, Key::O),
    (Command::Save, COMMAND, Key::S),
    (Command::Export, COMMAND, Key::E),
    (Command::Quit, COMMAND, Key::Q),
    (Command::Undo, COMMAND, Key::Z),
    (Command::Redo, COMMAND, Key::Y),
    (Command::Duplicate, COMMAND, Key::D),
    (Command::Delete, NONE, Key::Delete),
    (Command::Delete, NONE, Key::Backspace),
    (Command::ToggleHidden, NONE, Key::H),
    (Command::ToggleSolo, NONE, Key::S),
    (Command::FitView, NONE, Key::F),
    (Command::ToggleOverlay, NONE, Key::O),
    (Command::DecreaseBrushSize, NONE, Key::OpenBracket),
    (Command::IncreaseBrushSize, NONE, Key::CloseBracket),
    (Command::TogglePlayback, NONE, Key::Space),
    (Command::Rewind, NONE, Key::Home),
    (Command::StepBackward, NONE, Key::Comma),
    (Command::StepForward, NONE, Key::Period),
];

impl Command {
    /// Consumes the pressed shortcuts and returns their commands. While a text field has focus, only saves apply.
    pub fn consume_shortcuts(context: &egui::Context) -> Vec<Self> {
        let is_typing = context.text_edit_focused();
        let consume_shortcut = |(command, modifiers, key): &(Self, Modifiers, Key)| {
            (!is_typing || matches!(command, Self::Save | Self::SaveAs))
                && context.input_mut(|input| input.consume_key(*modifiers, *key))
        };
        SHORTCUTS.into_iter().filter(consume_shortcut).map(|(command, ..)| command).collect()
    }

    pub fn into_menu_item(self, label: &str, is_enabled: bool) -> MenuItem<'_> {
        let binding = SHORTCUTS.into_iter().find(|(command, ..)| *command == self);
        (self, label, binding.map(|(_, modifiers, key)| KeyboardShortcut::new(modifiers, key)), is_enabled)
    }

    pub fn is_file_command(&self) -> bool {
        use Command::{Export, New, Open, OpenDemo, OpenFile, Quit, Save, SaveAs};
        matches!(self, New | OpenDemo | Open | OpenFile(_) | Save | SaveAs | Export | Quit)
    }
}

impl EditorState {
    /// Returns the menu of commands for the selected entry.
    pub fn get_entry_menu(&self) -> [MenuItem<'static>; 6] {
        let entry = self.selection.as_entry();
        let items = [
            (Command::Duplicate, "Duplicate"),
            (Command::Delete, "Delete"),
            (Command::ToggleHidden, if entry.is_some_and(|entry| self.is_hidden(entry)) { "Show" } else { "Hide" }),
            (Command::ToggleSolo, if entry.is_some() && self.solo_entry == entry { "End solo" } else { "Solo" }),
            (Command::DrawEarlier, "Draw earlier"),
            (Command::DrawLater, "Draw later"),
        ];
        items.map(|(command, label)| command.into_menu_item(label, entry.is_some()))
    }

    /// Executes a selection or playback command, and ignores any other.
    pub fn execute_command(&mut self, command: &Command) {
        match (command, self.selection.as_entry()) {
            (Command::Duplicate, _) => self.duplicate_selection(),
            (Command::Delete, _) => self.delete_selection(),
            (Command::ToggleHidden, Some(entry)) => self.toggle_hidden(entry),
            (Command::ToggleSolo, Some(entry)) => self.toggle_solo(entry),
            (Command::DrawEarlier, Some(_)) => self.reorder_selection(-1),
            (Command::DrawLater, Some(_)) => self.reorder_selection(1),
            (Command::TogglePlayback, _) => self.playback.is_playing ^= true,
            (Command::Rewind, _) => self.playback.seek_to(0.0),
            (Command::StepBackward, _) => self.playback.step_backward(),
            (Command::StepForward, _) => self.playback.step_forward(),
            _ => {}
        }
    }

    pub fn duplicate_selection(&mut self) {
        let Some((array_pointer, index)) = self.selection.as_array_item() else { return };
        let table = self.document.get_value(&self.selection.to_pointer());
        if array_pointer == "/ramp" {
            return self.add_ramp(table.clone());
        }
        let copy_pointer = format!("{array_pointer}/{}", index + 1);
        let mut changes = vec![Change::Duplicate(array_pointer.into(), index)];
        if let Some(name) = table["name"].as_str().filter(|_| array_pointer != "/effect") {
            changes
                .push(Change::Set(format!("{copy_pointer}/name"), self.find_unique_name(array_pointer, name).into()));
        }
        let position = self.document.get_value(&format!("{array_pointer}/{index}/position"));
        changes.push(Change::Set(format!("{copy_pointer}/position"), translate_position(position, DVec2::splat(12.0))));
        if self.apply_changes(changes) {
            (self.selection, self.solo_entry) = (Selection::from_array_item(array_pointer, index + 1), None);
        }
    }

    pub fn delete_selection(&mut self) {
        let mut changes = match self.selection {
            Selection::Ramp(index) => self.get_ramp_removal_changes(index),
            Selection::Entry(_) => Vec::new(),
            _ => return,
        };
        changes.push(Change::Remove(self.selection.to_pointer()));
        if self.apply_changes(changes) {
            (self.selection, self.solo_entry) = (Selection::Scene, None);
        }
    }

    /// Changes the draw order by swapping the selection with the item at `offset`, which is -1 or 1.
    fn reorder_selection(&mut self, offset: isize) {
        let Some((array_pointer, index)) = self.selection.as_array_item() else { return };
        let new_index = index.wrapping_add_signed(offset);
        if new_index < self.document.get_item_count(array_pointer)
            && self.apply_changes(vec![Change::SwapWithNext(array_pointer.into(), index.min(new_index))])
        {
            (self.selection, self.solo_entry) = (Selection::from_array_item(array_pointer, new_index), None);
        }
    }
}
