//! The window's panels. They communicate through the editor's state, and never import each other.

pub mod asset_browser;
pub mod banners;
pub mod inspector;
pub mod menu_bar;
pub mod outliner;
pub mod statistics;
pub mod timeline;
pub mod viewport;
