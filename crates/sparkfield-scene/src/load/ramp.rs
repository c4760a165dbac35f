//! Converts a `[[ramp]]` to the library's [`Ramp`].

use sparkfield::{Color, ColorStop, Flipbook, Gradient, Look, Ramp};

use super::clips::ChannelUsage;
use super::context::LoadContext;
use super::images::load_palette;
use crate::assets::resolve_reference;
use crate::diagnostics::{Error, join_results};
use crate::format::{ColorsDef, LookName, RampDef, Sizes, SpannedValue, StopDef};
use crate::import::Palette;

impl LoadContext<'_> {
    /// Loads `def`, except for `red` and `child`, which depend on the whole scheme.
    pub(super) fn load_ramp(&mut self, def: &RampDef, node: SpannedValue<'_>) -> Result<Ramp, Error> {
        let (colors, look) =
            join_results(self.load_colors(def, node.get_or_self("colors")), self.load_look(def, node))?;
        Ok(Ramp {
            name: def.name.clone(),
            private: def.private,
            colors,
            look,
            size: match &def.size {
                Sizes::Constant(size) => vec![*size],
                Sizes::OverLifetime(sizes) => sizes.clone(),
            },
            jitter: def.jitter.to_parameters(),
            ..def.to_parameters()
        })
    }

    fn load_colors(&mut self, def: &RampDef, node: SpannedValue<'_>) -> Result<Gradient, Error> {
        let create_even_gradient =
            |colors: &[Color]| if def.hard { Gradient::steps(colors) } else { Gradient::even(colors) };
        let name = match &def.colors {
            None => return Ok(create_even_gradient(&[Color::WHITE])),
            Some(ColorsDef::List(stops)) => return create_gradient(stops, def.hard, node),
            Some(ColorsDef::Named(name)) => name,
        };
        if let Some(color) = node.parse_color_or_file(name)? {
            return Ok(create_even_gradient(&[color]));
        }
        Ok(match load_palette(self.files, &resolve_reference(node.get_file(), name), Some(node))? {
            Palette::Colors(colors) => create_even_gradient(&colors),
            Palette::Gradient(gradient) => Gradient { hard: def.hard || gradient.hard, ..gradient },
        })
    }

    fn load_look(&mut self, def: &RampDef, node: SpannedValue<'_>) -> Result<Look, Error> {
        Ok(match def.look {
            LookName::Point => Look::Point,
            LookName::Pixel => Look::Pixel,
            LookName::Disc => Look::Disc { additive: def.additive },
            LookName::Streak => Look::Streak { seconds: def.streak },
            LookName::Quad => {
                let create_missing_error = || {
                    node.get_or_self("look")
                        .create_error("`look = \"quad\"` requires an `image`", "add `image = \"file.png\"`")
                };
                let image = def.image.as_ref().ok_or_else(create_missing_error)?;
                let clip = self.load_clip(image, ChannelUsage::Raw, node.get_or_self("image"))?;
                let (frames, looping) = (clip.frames.to_vec(), clip.looping);
                let fps = image.to_detailed().fps.unwrap_or(0.0);
                Look::Quad(Flipbook { frames, fps, looping, additive: def.additive, spin: def.spin, align: def.align })
            }
        })
    }
}

/// Creates the gradient of `defs`. As in CSS, stops without a position are spaced evenly between their neighbours.
fn create_gradient(defs: &[StopDef], hard: bool, node: SpannedValue<'_>) -> Result<Gradient, Error> {
    let mut anchors = Vec::new();
    for ((index, def), node) in defs.iter().enumerate().zip(node.iter_items()) {
        match *def {
            StopDef::At(position, _)
                if anchors.last().is_some_and(|&(_, previous_position)| position < previous_position) =>
            {
                return Err(node.create_error(
                    format!("colour stop position {position} is less than that of the previous stop"),
                    "sort the colours by lifetime fraction",
                ));
            }
            StopDef::At(position, _) => anchors.push((index, position)),
            StopDef::Even(_) if index == 0 => anchors.push((0, 0.0)),
            StopDef::Even(_) => {}
        }
    }
    // The last colour of a hard gradient needs an interval of its own.
    anchors.push((defs.len() - usize::from(!hard), 1.0));
    let create_stop = |(index, def): (usize, &StopDef)| {
        let next_anchor = anchors.partition_point(|&(anchor_index, _)| anchor_index < index);
        let position = match (anchors[next_anchor.saturating_sub(1)], anchors[next_anchor]) {
            (_, (to_index, to)) if to_index == index => to,
            ((from_index, from), (to_index, to)) => {
                from + (to - from) * (index - from_index) as f32 / (to_index - from_index) as f32
            }
        };
        let (StopDef::Even(color) | StopDef::At(_, color)) = def;
        ColorStop { position, color: color.to_color() }
    };
    Ok(Gradient { stops: defs.iter().enumerate().map(create_stop).collect(), hard })
}
