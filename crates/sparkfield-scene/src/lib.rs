//! Loads Sparkfield's scenes, effects, schemes and images, and evaluates them into sprites. Only [`Runner`] needs a
//! GPU.
//!
//! A [`Scene`] is a loaded file, and a [`Player`] produces its sprites for each frame:
//!
//! ```
//! use sparkfield_scene::{Loader, Player};
//!
//! let text = "[[sprite]]\nshape = 'disc'\nposition = [240, 135]\nramp = 'spark'\nspeed = 1\ndirection = 'out'";
//! let mut player = Player::new(Loader::default().load_text("scene.toml", text)?);
//! assert_eq!(player.advance(1.0 / 60.0).sprites.len(), 1);
//! # Ok::<(), sparkfield_scene::Error>(())
//! ```
//!
//! A game plays effects by name with [`Effects`].
//!
//! # Cargo features
//!
//! All are enabled by default.
//!
//! | Feature | Provides | When disabled |
//! |---|---|---|
//! | `aseprite` | Decoding of `.aseprite` files | Loading one returns an error. JSON atlases still load. |
//! | `builtin-effects` | The embedded effects and their images | Loading one returns an error. Schemes remain. |
//! | `hot-reload` | `Reloader` and `Watcher`, except on wasm | The types are absent. |

// The layers, lowest first. Each imports only from those above it.
mod diagnostics;

pub mod import;

pub mod format;

mod assets;

mod animation;

mod scene;

mod load;

mod effects;

#[cfg(all(feature = "hot-reload", not(target_family = "wasm")))]
mod reload;

mod runner;

pub use animation::{Entry, Transform};
pub use assets::{Disk, Memory, Resolver, builtin};
pub use diagnostics::{Error, Problem, limits};
pub use effects::{EffectId, Effects, EffectsFrame, EffectsScheme};
pub use load::Loader;
#[cfg(all(feature = "hot-reload", not(target_family = "wasm")))]
pub use reload::{Reloader, WatchError, Watcher};
pub use runner::Runner;
pub use scene::{Frame, Player, Scene, prewarm};
