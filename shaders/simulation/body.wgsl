// A particle's state while it is integrated through one frame.

struct Body {
    displacement: vec2f,
    velocity: vec2f,
    elapsed_seconds: f32,
    // It reached a kill zone, or a solid that ends it.
    is_killed: bool,
}
