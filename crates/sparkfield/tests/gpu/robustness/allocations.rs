use std::backtrace::Backtrace;
use std::cell::RefCell;

use super::*;
use crate::common::memory::ALLOCATION_HOOK;

/// Returns the source locations at which this workspace's crates allocate during `work`, excluding those inside wgpu.
fn collect_allocation_sites(work: impl FnOnce()) -> Vec<String> {
    thread_local!(static TRACES: RefCell<Vec<Backtrace>> = const { RefCell::new(Vec::new()) });
    ALLOCATION_HOOK.set(Some(|| TRACES.with_borrow_mut(|traces| traces.push(Backtrace::force_capture()))));
    work();
    ALLOCATION_HOOK.set(None);
    let find_allocation_site = |trace: &Backtrace| {
        let text = trace.to_string().replace('\\', "/");
        // Each stack frame is a line with the function name, followed by a line with the file if that is known.
        let is_workspace_frame =
            |line: &str| line.starts_with("at ") && line.contains("crates/sparkfield") && !line.contains("/tests/");
        let is_wgpu_frame = |line: &str| [": wgpu", ": <wgpu", "/wgpu-"].iter().any(|pattern| line.contains(pattern));
        let innermost = text.lines().map(str::trim).find(|line| is_workspace_frame(line) || is_wgpu_frame(line))?;
        is_workspace_frame(innermost).then(|| innermost.to_owned())
    };
    TRACES.take().iter().filter_map(find_allocation_site).collect()
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "release builds have no symbols for backtraces")]
fn steady_state_frame_does_not_allocate_outside_wgpu() {
    assert!(!collect_allocation_sites(|| drop(Scheme::default())).is_empty(), "backtraces contain no file names");

    let mut game = Game::new(&create_gpu(), World::new());
    for effect in ["fire", "smoke", "rain", "welding", "shield", "petals", "fountain"] {
        game.world.effects.play(effect, CENTER).unwrap();
    }
    for _ in 0..8 {
        game.run_frame(0.25, &[]);
    }
    game.world.camera.position.x += 3.0;
    let mut encoder = game.gpu.device().create_command_encoder(&Default::default());
    assert_eq!(collect_allocation_sites(|| game.record_frame(&mut encoder, 0.25, &[], true)), [""; 0]);
    assert!(game.get_counts().live > 1000);
}
