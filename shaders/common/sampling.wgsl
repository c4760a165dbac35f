// Texture sampling without a sampler, with mirrored addressing. Positions are in texels.

fn mirror_texel(texel: vec2i, size: vec2i) -> vec2i {
    let center = vec2f(texel) + 0.5;
    let period = vec2f(2 * size);
    return min(vec2i(abs(center - period * round(center / period))), size - 1);
}

// Returns the position at which a bilinear sample blends only if the output pixel straddles a texel boundary.
// `footprint` is that pixel's size in texels.
fn sharpen_position(position: vec2f, footprint: vec2f) -> vec2f {
    let boundary = round(position);
    // Rounding the weight keeps float error from tinting a pixel that lies wholly inside a texel.
    let offset = round(256.0 * (position - boundary) / min(footprint, vec2f(1.0))) / 256.0;
    return boundary + clamp(offset, vec2f(-0.5), vec2f(0.5));
}

// Samples the `size` texels at `corner` bilinearly. The result is exact at a texel's centre.
fn sample_rectangle(image: texture_2d<f32>, corner: vec2i, size: vec2i, position: vec2f) -> vec4f {
    let first = floor(position - 0.5);
    let weight = position - 0.5 - first;
    let low = corner + mirror_texel(vec2i(first), size);
    let top_left = textureLoad(image, low, 0);
    if all(weight == vec2f(0.0)) {
        return top_left;
    }
    let high = corner + mirror_texel(vec2i(first) + 1, size);
    let top = mix(top_left, textureLoad(image, vec2i(high.x, low.y), 0), weight.x);
    let bottom = mix(textureLoad(image, vec2i(low.x, high.y), 0), textureLoad(image, high, 0), weight.x);
    return mix(top, bottom, weight.y);
}

fn sample_image(image: texture_2d<f32>, position: vec2f) -> vec4f {
    return sample_rectangle(image, vec2i(0), vec2i(textureDimensions(image)), position);
}

fn load_mirrored(image: texture_2d<f32>, texel: vec2i) -> vec4f {
    return textureLoad(image, mirror_texel(texel, vec2i(textureDimensions(image))), 0);
}
