//! The shaders that `build.rs` has linked.

/// The WGSL of one shader module, with its imports resolved.
#[derive(Clone, Copy)]
pub(crate) struct Shader {
    pub name: &'static str,
    pub source: &'static str,
}

/// Embeds `shaders/$name.wgsl`, which must have an entry point.
macro_rules! include_shader {
    ($name:literal) => {
        $crate::gpu::Shader { name: $name, source: include_str!(concat!(env!("OUT_DIR"), "/shaders/", $name, ".wgsl")) }
    };
}
pub(crate) use include_shader;
