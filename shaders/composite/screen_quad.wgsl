// A rectangle of view-resolution texels, with its own transform onto the canvas.

import package::common::math::rotate_vector;
import package::common::sampling::{sample_rectangle, sharpen_position};

struct ScreenQuad {
    // The canvas position of its top left corner.
    origin: vec2f,
    // The step in its texels for one canvas pixel to the right.
    x_step: vec2f,
    // Its rectangle in the texture that holds it.
    corner: vec2i,
    size: vec2i,
}

fn canvas_to_quad(quad: ScreenQuad, canvas_position: vec2f) -> vec2f {
    return rotate_vector(canvas_position - quad.origin, quad.x_step);
}

// Edges are not antialiased, so that adjacent quads leave no seam.
fn is_inside_quad(quad: ScreenQuad, position: vec2f) -> bool {
    return all(position >= vec2f(0.0)) && all(position < vec2f(quad.size));
}

fn sample_quad(image: texture_2d<f32>, quad: ScreenQuad, position: vec2f) -> vec4f {
    return sample_rectangle(image, quad.corner, quad.size, sharpen_position(position, vec2f(length(quad.x_step))));
}
