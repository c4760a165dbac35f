//! Checks every linked shader without a GPU.

mod divergence;
mod hlsl;

use naga::back::{msl, pipeline_constants::process_overrides};

use super::shader::{Shader, include_shader};
use crate::model::GridUniforms;

fn parse_source(source: &str) -> naga::Module {
    naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)))
}

/// One entry point, with values for its overrides.
struct Variant {
    /// Lists the values.
    name: String,
    module: naga::Module,
    info: naga::valid::ModuleInfo,
}

/// Validates `source` with no optional capability. Returns each entry point with each combination of the boolean
/// overrides, and of 0..=3 for each integer override that has no default.
fn list_variants(source: &str) -> Vec<Variant> {
    let module = parse_source(source);
    let info = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default())
        .validate(&module)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let mut combinations = vec![Vec::new()];
    for (_, constant) in module.overrides.iter() {
        let is_bool = module.types[constant.ty].inner == naga::TypeInner::Scalar(naga::Scalar::BOOL);
        if is_bool || constant.init.is_none() {
            let values =
                (0..if is_bool { 2 } else { 4 }).map(|value| (constant.name.clone().unwrap(), f64::from(value)));
            let extend = |value: (String, f64)| {
                combinations.iter().map(move |list| [&list[..], std::slice::from_ref(&value)].concat())
            };
            combinations = values.flat_map(extend).collect();
        }
    }
    let create_variant = |(entry, values): (&naga::EntryPoint, &Vec<(String, f64)>)| {
        let name: String = values.iter().map(|(name, value)| format!("-{name}={value}")).collect();
        let constants = values.iter().cloned().collect();
        let (module, info) =
            process_overrides(&module, &info, Some((entry.stage, &entry.name)), &constants).expect(&name);
        Variant { name, module: module.into_owned(), info: info.into_owned() }
    };
    let pairs = module.entry_points.iter().flat_map(|entry| combinations.iter().map(move |values| (entry, values)));
    pairs.map(create_variant).collect()
}

fn list_linked_shaders() -> Vec<std::path::PathBuf> {
    let pattern = format!("{}/shaders/**/*.wgsl", glob::Pattern::escape(env!("OUT_DIR")));
    let paths: Vec<_> = glob::glob(&pattern).unwrap().map(Result::unwrap).collect();
    assert!(paths.iter().any(|path| path.ends_with("splat/kernel.wgsl")), "{pattern} matches {paths:?}");
    paths
}

/// WGSL makes a struct non-uniform if any member is. Browsers enforce that, and naga does not.
#[test]
fn no_input_struct_mixes_workgroup_and_thread_builtins() {
    use naga::{Binding, BuiltIn, TypeInner};
    for path in list_linked_shaders() {
        for (_, ty) in parse_source(&std::fs::read_to_string(&path).unwrap()).types.iter() {
            let TypeInner::Struct { members, .. } = &ty.inner else { continue };
            let is_uniform = |member: &&naga::StructMember| {
                matches!(member.binding, Some(Binding::BuiltIn(BuiltIn::WorkGroupId | BuiltIn::NumWorkGroups)))
            };
            let uniform_count = members.iter().filter(is_uniform).count();
            assert!([0, members.len()].contains(&uniform_count), "{:?} in {}", ty.name, path.display());
        }
    }
}

/// `common/uniform.wgsl` explains the rule. The same driver overruns an array if a stage has a fourth uniform buffer.
#[test]
fn uniform_buffers_begin_with_unread_member_and_number_at_most_three() {
    for path in list_linked_shaders() {
        let source = std::fs::read_to_string(&path).unwrap();
        let module = parse_source(&source);
        let uniforms: Vec<_> =
            module.global_variables.iter().filter(|(_, global)| global.space == naga::AddressSpace::Uniform).collect();
        assert!(uniforms.len() <= 3 && !source.contains(".unused"), "{}", path.display());
        for (_, global) in uniforms {
            let (mut ty, mut first_member_name) = (global.ty, None);
            while let naga::TypeInner::Struct { members, .. } = &module.types[ty].inner {
                (ty, first_member_name) = (members[0].ty, members[0].name.as_deref());
            }
            assert_eq!(first_member_name, Some("unused"), "{:?} in {}", global.name, path.display());
        }
    }
}

#[test]
fn every_variant_validates_and_translates_to_msl() {
    for path in list_linked_shaders() {
        for Variant { name, module, info } in list_variants(&std::fs::read_to_string(&path).unwrap()) {
            let name = format!("{}: {}{name}", path.display(), module.entry_points[0].name);
            let options = msl::Options { lang_version: (2, 0), ..Default::default() };
            let (_, metal) = msl::write_string(&module, &info, &options, &Default::default()).expect(&name);
            assert!(metal.entry_point_names.iter().all(Result::is_ok), "{name}: {:?}", metal.entry_point_names);
        }
    }
}

/// Returns the name and offset of each member of a WGSL struct, and its size.
pub(crate) fn get_struct_layout(shader: Shader, name: &str) -> (Vec<(String, usize)>, usize) {
    let module = parse_source(shader.source);
    let found = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name)).map(|(_, ty)| &ty.inner);
    let Some(naga::TypeInner::Struct { members, span }) = found else { panic!("{} has no struct {name}", shader.name) };
    (members.iter().map(|member| (member.name.clone().unwrap(), member.offset as usize)).collect(), *span as usize)
}

/// Asserts that a WGSL struct has exactly `fields`, at the same offsets, and returns its size.
#[track_caller]
pub(crate) fn assert_same_fields(shader: Shader, name: &str, fields: &[(&str, usize)]) -> usize {
    let (members, size) = get_struct_layout(shader, name);
    let members: Vec<_> = members.iter().map(|(name, offset)| (name.as_str(), *offset)).collect();
    assert_eq!(members, fields, "{name} in {}", shader.name);
    size
}

/// With a final `..`, the Rust struct may omit WGSL's trailing padding, as a dispatch's parameters do.
macro_rules! assert_same_layout {
    ($shader:expr, $wgsl:ident, $rust:ty: $($field:ident)*) => {
        let size = $crate::gpu::shader_tests::assert_same_layout!($shader, $wgsl, $rust: $($field)* ..);
        assert_eq!(size, size_of::<$rust>());
    };
    ($shader:expr, $wgsl:ident, $rust:ty: $($field:ident)* ..) => {{
        let fields = [$((stringify!($field), std::mem::offset_of!($rust, $field))),*];
        let size = $crate::gpu::shader_tests::assert_same_fields($shader, stringify!($wgsl), &fields);
        assert!(size_of::<$rust>() <= size);
        size
    }};
}
pub(crate) use assert_same_layout;

#[test]
fn grid_layout_matches_wgsl() {
    assert_same_layout!(include_shader!("control/fields"), Grid, GridUniforms: unused to_texel to_world origin size);
}

/// Its accuracy on the axes is undefined, and Metal has returned the opposite direction there.
#[test]
fn no_shader_calls_atan2() {
    for path in list_linked_shaders() {
        assert!(!std::fs::read_to_string(&path).unwrap().contains("atan2("), "{}", path.display());
    }
}

/// A workgroup barrier does not order accesses to storage, and no adapter that the tests run on shows the race.
#[test]
fn compaction_has_storage_barrier() {
    let module = parse_source(include_shader!("simulation/step").source);
    let (_, function) =
        module.functions.iter().find(|(_, function)| function.name.as_deref() == Some("compact_page")).unwrap();
    let is_storage_barrier = |statement: &naga::Statement| matches!(statement, naga::Statement::ControlBarrier(flags) if flags.contains(naga::Barrier::STORAGE));
    assert!(function.body.iter().any(is_storage_barrier));
}
