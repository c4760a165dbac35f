//! Robustness of the facade in a running game, with every stage enabled.

mod allocations;
mod capabilities;
mod devices;
mod image_memory;
mod precision;
mod resources;

use sparkfield::glam::{DVec2, UVec2, Vec2, dvec2, uvec2};
use sparkfield::*;
use sparkfield_scene::Effects;

use crate::common::game::*;
use crate::common::harness::{Image, create_device, create_gpu, get_shared_gpu};
