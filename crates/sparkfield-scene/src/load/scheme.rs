//! Loads a file's scheme: a base (a built-in, another file, a palette or a LUT), extended by the file's own ramps.

use sparkfield::{Child, Color, Gradient, Ramp, Scheme};

use super::context::LoadContext;
use super::images::load_palette;
use super::lint;
use super::ramp_ids::resolve_ramp_id;
use crate::assets::builtin;
use crate::diagnostics::{Error, collect_results};
use crate::format::{RampDef, SceneFile, SpannedValue};
use crate::import::Palette;

impl LoadContext<'_> {
    pub(super) fn load_scheme(&mut self, file: &SceneFile, root: SpannedValue<'_>) -> Result<Scheme, Error> {
        let mut scheme = self.load_base_scheme(file, root.get_or_self("particles"))?;
        if scheme.ramps.is_empty() && file.ramp.is_empty() {
            return Ok(Scheme::default());
        }
        let defs: Vec<(&RampDef, SpannedValue<'_>)> =
            file.ramp.iter().zip(root.get_or_self("ramp").iter_items()).collect();
        let ramp_ids = assign_ramp_ids(&defs, &scheme)?;
        let own_ramps = collect_results(
            defs.iter().zip(ramp_ids).map(|(&(def, node), red)| Ok(Ramp { red, ..self.load_ramp(def, node)? })),
        )?;

        let find_replacement = |old: &Ramp| own_ramps.iter().find(|new| !new.name.is_empty() && new.name == old.name);
        let id_changes: Vec<(u8, u8)> =
            scheme.ramps.iter().filter_map(|old| Some((old.red, find_replacement(old)?.red))).collect();
        scheme.ramps.retain(|old| find_replacement(old).is_none() && own_ramps.iter().all(|new| new.red != old.red));
        for child in scheme.ramps.iter_mut().filter_map(|ramp| ramp.child.as_mut()) {
            child.red = id_changes.iter().find(|(from, _)| *from == child.red).map_or(child.red, |(_, to)| *to);
        }
        let base_ramp_count = scheme.ramps.len();
        scheme.ramps.extend(own_ramps);

        // Children are resolved last, because they may refer to any ramp by name.
        if let Some(physics) = file.particles.physics.as_ref() {
            let child = resolve_child(physics, &scheme, root.get_or_self("particles").get_or_self("physics"))?;
            scheme.ramps[..base_ramp_count].iter_mut().for_each(|ramp| ramp.child = child);
        }
        let children = collect_results(defs.iter().map(|&(def, node)| resolve_child(def, &scheme, node)))?;
        for ((ramp, child), (_, node)) in scheme.ramps[base_ramp_count..].iter_mut().zip(children).zip(defs) {
            ramp.child = child;
            self.add_warning(node, lint::check_ramp(ramp));
        }
        Ok(scheme)
    }

    /// Returns the ramps of `particles.scheme` or `particles.lut`. The result is empty if neither is set.
    fn load_base_scheme(&mut self, file: &SceneFile, node: SpannedValue<'_>) -> Result<Scheme, Error> {
        let particles = &file.particles;
        let physics = self.load_ramp(&particles.physics.clone().unwrap_or_default(), node.get_or_self("physics"))?;
        if let Some(node) = node.get("physics") {
            for warning in lint::IGNORED_PHYSICS_KEYS {
                self.add_warning(node, node.get(warning.0).map(|_| warning));
            }
            self.add_warning(node, lint::check_physics(&physics));
        }
        let scheme = match (&particles.scheme, &particles.lut) {
            (Some(_), Some(_)) => {
                return Err(node
                    .get_or_self("lut")
                    .create_error("`scheme` and `lut` are mutually exclusive", "remove one of them"));
            }
            (None, Some(lut)) => {
                return Ok(Scheme::from_lut(&self.load_first_frame(lut, node.get_or_self("lut"))?, &physics));
            }
            (None, None) => Scheme { ramps: Vec::new() },
            (Some(name), None) => {
                let node = node.get_or_self("scheme");
                let path = self.files.find_path(name, Some(node), &builtin::SCHEMES)?;
                if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
                    return Ok(distribute_palette(&load_palette(self.files, &path, Some(node))?, &physics));
                }
                self.include_file(&path, Some(node), |context, file, root| {
                    if file.ramp.is_empty() && file.particles.scheme.is_none() && file.particles.lut.is_none() {
                        return Err(node.create_error(
                            format!("`{name}` has no ramps"),
                            "specify a file that contains a [[ramp]]",
                        ));
                    }
                    context.load_scheme(file, root)
                })?
            }
        };
        match node.get("physics") {
            Some(node) => {
                Err(node.create_error("`physics` does not apply to this scheme", "it applies to a `lut` or a palette"))
            }
            None => Ok(scheme),
        }
    }
}

/// Returns the id of each ramp: its `red`, else the id of the base ramp with the same name, else the highest free id.
fn assign_ramp_ids(defs: &[(&RampDef, SpannedValue<'_>)], base: &Scheme) -> Result<Vec<u8>, Error> {
    if let Some((_, node)) = defs.get(255) {
        return Err(node.create_error(
            format!("this file has {} ramps, but the limit is 255", defs.len()),
            "remove or merge ramps",
        ));
    }
    collect_results(defs.iter().enumerate().map(|(index, (def, node))| {
        let mut earlier = defs[..index].iter().map(|(other, _)| other);
        if !def.name.is_empty() && earlier.clone().any(|other| other.name == def.name) {
            return Err(node
                .get_or_self("name")
                .create_error(format!("two ramps are named `{}`", def.name), "rename one"));
        }
        match def.red.filter(|_| earlier.any(|other| other.red == def.red)) {
            Some(red) => Err(node
                .get_or_self("red")
                .create_error(format!("two ramps have `red = {red}`"), "give each ramp a unique `red`")),
            None => Ok(()),
        }
    }))?;
    let mut ramp_ids: Vec<Option<u8>> = defs.iter().map(|(def, _)| def.red).collect();
    for (index, (def, _)) in defs.iter().enumerate().filter(|(_, (def, _))| def.red.is_none()) {
        let mut free_ids = (1..=255).rev().filter(|&ramp_id| !ramp_ids.contains(&Some(ramp_id)));
        let find_base_ramp = |ramp_id: &u8| base.ramps.iter().find(|ramp| ramp.red == *ramp_id);
        let has_same_name =
            |ramp_id: &u8| !def.name.is_empty() && find_base_ramp(ramp_id).is_some_and(|ramp| ramp.name == def.name);
        let is_unused = |ramp_id: &u8| find_base_ramp(ramp_id).is_none();
        ramp_ids[index] = free_ids
            .clone()
            .find(has_same_name)
            .or_else(|| free_ids.clone().find(is_unused))
            .or_else(|| free_ids.next());
    }
    Ok(ramp_ids.into_iter().flatten().collect())
}

fn resolve_child(def: &RampDef, scheme: &Scheme, node: SpannedValue<'_>) -> Result<Option<Child>, Error> {
    let Some((child, ramp)) = def.child.as_ref().and_then(|child| Some((child, child.ramp.as_ref()?))) else {
        return Ok(None);
    };
    let red = resolve_ramp_id(ramp, scheme, node.get_or_self("child").get_or_self("ramp"))?;
    Ok(Some(Child { red, count: child.count, on: child.on.into() }))
}

/// Creates a single-colour ramp for each colour of `palette`, with ids spaced evenly from 1 to 255.
fn distribute_palette(palette: &Palette, physics: &Ramp) -> Scheme {
    let ramp_count = match palette {
        Palette::Colors(colors) => colors.len().min(255),
        Palette::Gradient(_) => 255,
    };
    let sample_color = |fraction: f32| -> Color {
        match palette {
            Palette::Colors(colors) => colors[(fraction * (colors.len() - 1) as f32).round() as usize],
            Palette::Gradient(gradient) => gradient.sample_color(fraction),
        }
    };
    let create_ramp = |index: usize| {
        let fraction = if ramp_count == 1 { 1.0 } else { index as f32 / (ramp_count - 1) as f32 };
        let red = 1 + (254.0 * fraction).round() as u8;
        Ramp { name: red.to_string(), red, colors: Gradient::even(&[sample_color(fraction)]), ..physics.clone() }
    };
    Scheme { ramps: (0..ramp_count).map(create_ramp).collect() }
}
