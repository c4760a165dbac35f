//! Checks that Direct3D 12's compilers can accept every shader.
//!
//! If `SPARKFIELD_HLSL_DIRECTORY` is set, the tests also write their HLSL there, for `scripts/check-hlsl.sh` to compile.

use std::collections::HashSet;

use naga::back::hlsl::{self, ShaderModel};

use super::divergence::find_divergent_barriers;
use super::{Variant, list_linked_shaders, list_variants, parse_source};

/// The body of a kernel in which `t` is the thread's index, `k` counts a uniform loop, and `BARRIER` is a barrier.
struct CalibrationCase {
    is_rejected: bool,
    name: &'static str,
    body: &'static str,
}

macro_rules! calibration_cases {
    ($($verdict:ident $name:ident: $body:literal)*) => {
        &[$(CalibrationCase { is_rejected: calibration_cases!($verdict), name: stringify!($name), body: $body }),*]
    };
    (rejected) => { true };
    (accepted) => { false };
}

/// Each verdict is FXC's, and `scripts/check-hlsl.sh` confirms it.
const CALIBRATION_CASES: &[CalibrationCase] = calibration_cases! {
    rejected in_varying_branch: "if t < 5u { BARRIER }"
    rejected in_loop_with_varying_start: "for (var i = t; i < uniforms.x; i += 64u) { BARRIER }"
    rejected in_loop_with_varying_bound: "for (var i = 0u; i < t; i++) { BARRIER }"
    rejected in_loop_with_writable_bound: "for (var i = 0u; i < data[0]; i++) { BARRIER }"
    rejected before_varying_break: "BARRIER if t < k { break; }"
    rejected after_varying_continue: "if t < k { continue; } BARRIER"
    rejected after_varying_start: "for (var i = t; i < k; i += 64u) { sum += data[i]; } BARRIER"
    rejected before_varying_start: "BARRIER for (var i = t; i < k; i += 64u) { sum += data[i]; }"
    rejected after_varying_bound: "for (var i = k; i < t; i++) { sum += data[i]; } BARRIER"
    rejected after_varying_start_in_function: "sum += sum_strided(t, k); BARRIER"
    rejected after_varying_break: "for (var i = 0u; i < k; i++) { if data[i] == t { break; } sum += i; } BARRIER"
    rejected after_loop_in_varying_branch: "if t < 9u { for (var i = 0u; i < k; i++) { sum += data[i]; } } BARRIER"
    rejected after_branch_in_varying_loop: "for (var i = t; i < 999u; i++) { if k > 3u { sum += data[i]; } } BARRIER"
    rejected after_loop_with_same_bound: "for (var i = t; i < uniforms.z; i += 64u) { sum += data[i]; } BARRIER"
    accepted after_uniform_loop: "for (var i = 0u; i < k; i += 64u) { sum += data[i + t]; } BARRIER"
    accepted after_varying_branch: "if t < k { sum += data[t]; } BARRIER"
    accepted after_unrelated_varying_loop: "for (var i = t; i < uniforms.x; i += 64u) { sum += data[i + k]; } BARRIER"
    accepted after_varying_loop_with_derived_bound: "sum += sum_strided(t, k * 64u); BARRIER"
    accepted in_loop_with_uniform_load: "BARRIER for (var i = 0u; i < workgroupUniformLoad(&shared_words[0]); i++) {}"
};

fn create_calibration_shader(body: &str) -> String {
    let body = body.replace("BARRIER", "shared_words[t] = sum; workgroupBarrier(); sum += shared_words[t ^ 1u];");
    format!(
        "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
        @group(0) @binding(1) var<uniform> uniforms: vec4u;
        var<workgroup> shared_words: array<u32, 64>;
        fn sum_strided(start: u32, end: u32) -> u32 {{
            var sum = 0u;
            for (var i = start; i < end; i += 64u) {{ sum += data[i]; }}
            return sum;
        }}
        @compute @workgroup_size(64)
        fn run_case(@builtin(local_invocation_index) t: u32, @builtin(workgroup_id) workgroup_id: vec3u) {{
            var sum = 0u;
            for (var k = workgroup_id.x; k < uniforms.z; k += 7u) {{ {body} workgroupBarrier(); }}
            data[t] = sum;
        }}"
    )
}

/// Translates `variant` with the options that wgpu uses for the library's pipelines.
fn write_hlsl(variant: &Variant, shader_model: ShaderModel) -> (String, String) {
    let options = hlsl::Options {
        shader_model,
        special_constants_binding: Some(hlsl::BindTarget { space: 100, ..Default::default() }),
        zero_initialize_workgroup_memory: false,
        force_loop_bounding: false,
        ..Default::default()
    };
    let (mut text, pipeline) = (String::new(), Default::default());
    let reflection = hlsl::Writer::new(&mut text, &options, &pipeline).write(&variant.module, &variant.info, None);
    let entry_point = reflection.expect(&variant.name).entry_point_names.remove(0).expect(&variant.name);
    (text, entry_point)
}

/// Translates each distinct variant for each of `compilers`, and saves it if a directory is set.
fn translate_variants(name: &str, source: &str, compilers: &[(&str, ShaderModel)]) {
    let (directory, mut texts) = (std::env::var_os("SPARKFIELD_HLSL_DIRECTORY"), HashSet::new());
    for variant in list_variants(source) {
        for &(compiler, shader_model) in compilers {
            let (text, entry_point) = write_hlsl(&variant, shader_model);
            let stage = hlsl::shader_stage_to_hlsl_str(variant.module.entry_points[0].stage);
            let file_name = format!("{name}{}.{entry_point}.{stage}_{}.hlsl", variant.name, shader_model.to_str());
            if let Some(directory) = directory.as_ref().filter(|_| texts.insert((compiler, text.clone()))) {
                std::fs::write(std::path::Path::new(directory).join(compiler).join(file_name), text).unwrap();
            }
        }
    }
}

const FXC: (&str, ShaderModel) = ("fxc", ShaderModel::V5_1);
const DXC: (&str, ShaderModel) = ("dxc", ShaderModel::V6_0);

#[test]
fn every_variant_translates_to_hlsl() {
    for path in list_linked_shaders() {
        let [directory, file] = [path.parent().unwrap(), &path].map(|path| path.file_stem().unwrap().display());
        translate_variants(&format!("{directory}-{file}"), &std::fs::read_to_string(&path).unwrap(), &[FXC, DXC]);
    }
}

#[test]
fn no_barrier_is_in_control_flow_that_fxc_considers_divergent() {
    for path in list_linked_shaders() {
        let barriers = find_divergent_barriers(&parse_source(&std::fs::read_to_string(&path).unwrap()));
        assert!(barriers.is_empty(), "{}: {barriers:#?}. divergence.rs explains the rule", path.display());
    }
}

#[test]
fn divergence_model_agrees_with_fxc() {
    for &CalibrationCase { is_rejected, name, body } in CALIBRATION_CASES {
        let source = create_calibration_shader(body);
        assert_eq!(!find_divergent_barriers(&parse_source(&source)).is_empty(), is_rejected, "{name}");
        translate_variants(&format!("{}-{name}", if is_rejected { "rejected" } else { "accepted" }), &source, &[FXC]);
    }
}
