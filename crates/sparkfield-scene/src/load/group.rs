//! Loads a file's sprites, effects and emitters into a [`Group`].

use std::sync::Arc;

use super::context::{LoadContext, create_nesting_error};
use super::files::Referrer;
use super::lint;
use super::ramp_ids::RampMapper;
use crate::animation::{AnimatedSprite, Emitter, Group, Motion, NestedEffect, Timing};
use crate::assets::builtin;
use crate::diagnostics::limits::{MAX_NESTING, MAX_SPRITES};
use crate::diagnostics::{Error, collect_results, join_results};
use crate::format::{EffectDef, SceneFile, SpannedValue, SpriteDef};

impl LoadContext<'_> {
    pub(super) fn load_group(
        &mut self,
        file: &SceneFile,
        root: SpannedValue<'_>,
        ramps: &mut RampMapper<'_>,
    ) -> Result<Group, Error> {
        let iter_emitters = || file.emitter.iter().zip(root.get_or_self("emitter").iter_items());
        // All sprites are loaded before any effect, so that effects are allocated only the remaining ramp ids.
        let sprites = self.load_sprites(&file.sprite, root, f64::INFINITY, ramps);
        let fragment_sprites = collect_results(
            iter_emitters().map(|(def, node)| self.load_sprites(&def.sprite, node, def.lifetime, ramps)),
        );
        let effects = self.load_nested_effects(&file.effect, root, f64::INFINITY);
        let ((sprites, fragment_sprites), effects) = join_results(join_results(sprites, fragment_sprites), effects)?;
        let emitters = collect_results(iter_emitters().zip(fragment_sprites).map(|((def, node), sprites)| {
            self.add_warning(node, lint::check_emitter(def));
            let child_group =
                Group::new(sprites, self.load_nested_effects(&def.effect, node, def.lifetime)?, Vec::new());
            Ok(Emitter::new(def, child_group))
        }))?;

        let group = Group::new(sprites, effects, emitters);
        if group.max_sprite_count <= MAX_SPRITES as f64 {
            return Ok(group);
        }
        let nodes = ["sprite", "effect", "emitter"].into_iter().flat_map(|key| root.get_or_self(key).iter_items());
        let largest_entry =
            group.count_entry_sprites().zip(nodes).max_by(|a, b| a.0.total_cmp(&b.0)).map_or(root, |(_, node)| node);
        let message =
            format!("up to {:.0} sprites would play at once, but the limit is {MAX_SPRITES}", group.max_sprite_count);
        Err(largest_entry.create_error(
            message,
            "use fewer sprites, fragments or overlapping repeats; this entry has the highest count",
        ))
    }

    /// Returns the group of the effect `name`, loading it unless it is cached.
    pub(super) fn load_effect(&mut self, name: &str, referrer: Referrer<'_>) -> Result<Arc<Group>, Error> {
        let path = self.files.find_path(name, referrer, &builtin::EFFECTS)?;
        let canonical_path = self.files.canonicalize_path(&path);
        if let Some(cached) = self.cache.effects.get(&canonical_path) {
            return cached.clone();
        }
        let loaded = self.include_file(&path, referrer, |context, file, root| {
            let scheme = context.load_scheme(file, root)?;
            context.load_group(file, root, &mut RampMapper::for_effect(&scheme)).map(Arc::new)
        });
        self.cache.effects.insert(canonical_path, loaded.clone());
        loaded
    }

    /// `stop_time` is the time at which their group is stopped, for warnings.
    fn load_sprites(
        &mut self,
        defs: &[SpriteDef],
        table: SpannedValue<'_>,
        stop_time: f64,
        ramps: &mut RampMapper<'_>,
    ) -> Result<Vec<AnimatedSprite>, Error> {
        collect_results(defs.iter().zip(table.get_or_self("sprite").iter_items()).map(|(def, node)| {
            let sprite = self.load_sprite(def, node, ramps)?;
            self.add_warning(node, lint::check_sprite(def, &sprite, stop_time));
            Ok(sprite)
        }))
    }

    fn load_nested_effects(
        &mut self,
        defs: &[EffectDef],
        table: SpannedValue<'_>,
        stop_time: f64,
    ) -> Result<Vec<NestedEffect>, Error> {
        collect_results(
            defs.iter()
                .zip(table.get_or_self("effect").iter_items())
                .map(|(def, node)| self.load_nested_effect(def, node, stop_time)),
        )
    }

    fn load_nested_effect(
        &mut self,
        def: &EffectDef,
        node: SpannedValue<'_>,
        stop_time: f64,
    ) -> Result<NestedEffect, Error> {
        let group = self.load_effect(&def.name, Some(node.get_or_self("name")))?;
        if group.nesting_depth >= MAX_NESTING {
            return Err(create_nesting_error(node.get_or_self("name")));
        }
        let (duration, post_stop_duration) =
            (group.duration / def.time_scale, group.post_stop_duration / def.time_scale);
        let effect = NestedEffect {
            timing: Timing::new(def.start, def.end, def.repeat, def.hidden, duration, post_stop_duration),
            group,
            motion: Motion {
                position: (&def.position).into(),
                rotation: (&def.rotation).into(),
                velocity: def.velocity.into(),
                spin: def.spin,
                start: def.start,
            },
            scale: (&def.scale).into(),
            intensity: (&def.intensity).into(),
            time_scale: def.time_scale,
            flip_x: def.flip_x,
            fixed_to_view: def.fixed_to_view,
        };
        self.add_warning(node, lint::check_effect(def, &effect, stop_time));
        Ok(effect)
    }
}
