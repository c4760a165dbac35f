//! Colour quantisation for GIF frames.
//!
//! The `gif` crate's quantiser subsamples the pixels, so it loses rare colours and tints uniform backgrounds.

use std::collections::HashMap;

use sparkfield::glam::Vec3;

pub type Rgb = [u8; 3];

/// At most 255 colours, which leaves one index for transparency.
pub struct Palette {
    pub colors: Vec<Rgb>,
    pub indices: HashMap<Rgb, u8>,
}

impl Palette {
    /// Builds a palette by repeatedly splitting the cluster with the largest error. Lossless for up to 255 colours.
    pub fn from_pixels(pixels: impl Iterator<Item = Rgb>) -> Self {
        let mut pixels: Vec<u32> = pixels.map(|[r, g, b]| u32::from_le_bytes([r, g, b, 0])).collect();
        pixels.sort_unstable();
        let bins = pixels.chunk_by(u32::eq).map(|run| {
            let [r, g, b, _] = run[0].to_le_bytes();
            // The square root prevents a large uniform area from taking the palette entries that sparks need.
            HistogramBin {
                rgb: [r, g, b],
                position: Vec3::from([r, g, b].map(f32::from)),
                weight: (run.len() as f32).sqrt(),
            }
        });
        let mut clusters = vec![Cluster::new(bins.collect())];
        while clusters.len() < usize::from(u8::MAX) {
            let get_error = |&index: &usize| clusters[index].error.max_element();
            let split_index = (0..clusters.len())
                .filter(|index| get_error(index) > 0.0)
                .max_by(|a, b| get_error(a).total_cmp(&get_error(b)));
            let Some(split_index) = split_index else { break };
            let halves = clusters.swap_remove(split_index).split_at_center();
            clusters.extend(halves);
        }
        let entries = clusters
            .iter()
            .zip(0..=u8::MAX)
            .flat_map(|(cluster, index)| cluster.bins.iter().map(move |bin| (bin.rgb, index)));
        Self { indices: entries.collect(), colors: clusters.iter().map(Cluster::compute_mean_color).collect() }
    }
}

struct HistogramBin {
    rgb: Rgb,
    position: Vec3,
    weight: f32,
}

/// The colours that map to one palette entry.
struct Cluster {
    bins: Vec<HistogramBin>,
    center: Vec3,
    /// The weighted sum of squared distances from `center`, per axis.
    error: Vec3,
}

impl Cluster {
    fn new(bins: Vec<HistogramBin>) -> Self {
        let center = compute_weighted_mean(&bins, |bin| bin.weight);
        let compute_error =
            || bins.iter().map(|bin| (bin.position - center) * (bin.position - center) * bin.weight).sum();
        Self { error: if bins.len() > 1 { compute_error() } else { Vec3::ZERO }, bins, center }
    }

    fn split_at_center(self) -> [Self; 2] {
        let axis = self.error.max_position();
        let (low, high) = self.bins.into_iter().partition(|bin| bin.position[axis] < self.center[axis]);
        [Self::new(low), Self::new(high)]
    }

    /// Returns the mean colour weighted by pixel count, so that a uniform background keeps its exact colour.
    fn compute_mean_color(&self) -> Rgb {
        compute_weighted_mean(&self.bins, |bin| bin.weight.powi(2)).round().to_array().map(|channel| channel as u8)
    }
}

fn compute_weighted_mean(bins: &[HistogramBin], weight: impl Fn(&HistogramBin) -> f32) -> Vec3 {
    let sum: sparkfield::glam::DVec4 =
        bins.iter().map(|bin| bin.position.extend(1.0).as_dvec4() * f64::from(weight(bin))).sum();
    (sum.truncate() / sum.w.max(1.0)).as_vec3()
}
