//! Tests of the particle system against closed-form solutions.

mod accumulation;
mod appearance;
mod collisions;
mod fixture;
mod frame_rates;
mod host_control;
mod motion;
mod moving_solids;
mod off_screen;
mod pool;
mod robustness;
mod spawning;
mod steering;
