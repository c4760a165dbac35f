// Every uniform buffer begins with a member named `unused`, which no shader reads. Mesa 22.3's lavapipe may specialise
// a shader on the first word of a uniform buffer, and then compiles and leaks a copy of it at every dispatch or draw.

struct LayerIndex {
    unused: vec2u,
    value: u32,
    padding: u32,
}
