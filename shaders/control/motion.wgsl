// A control sprite's motion during one frame. An age is a time in seconds before the frame's end.

import package::common::math::{rotate_vector, unrotate_vector};
import package::common::texel::{SPARKFIELD_TURN, sparkfield_decode_direction};
import package::sprite::instance::SpriteInstance;

struct SpriteMotion {
    // The changes per second of its instance's centre and size, and of its rotation in turns.
    velocity: vec2f,
    growth: vec2f,
    spin: f32,
    // The age at which it has its instance's pose.
    pose_age: f32,
}

fn rewind_instance(instance: SpriteInstance, motion: SpriteMotion, age: f32) -> SpriteInstance {
    let seconds = age - motion.pose_age;
    var rewound = instance;
    rewound.center -= motion.velocity * seconds;
    rewound.size -= motion.growth * seconds;
    if motion.spin != 0.0 {
        rewound.right = unrotate_vector(instance.right, sparkfield_decode_direction(motion.spin * seconds));
    }
    return rewound;
}

// Returns the velocity of the sprite's point at the world position `position`.
fn compute_point_velocity(instance: SpriteInstance, motion: SpriteMotion, position: vec2f) -> vec2f {
    let offset = position - instance.center;
    let growth_rate = select(motion.growth / instance.size, vec2f(0.0), instance.size == vec2f(0.0));
    let growth_velocity = rotate_vector(unrotate_vector(offset, instance.right) * growth_rate, instance.right);
    return motion.velocity + growth_velocity + SPARKFIELD_TURN * motion.spin * vec2f(offset.y, -offset.x);
}
