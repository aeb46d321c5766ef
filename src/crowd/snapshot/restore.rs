//! Turning a snapshot into live state. All of it is checked before any of the crowd changes.

use std::collections::HashMap;
use std::sync::Weak;

use afterswing_kernels::{Column, LANES};

use super::columns::Transposer;
use super::format::{self, Contents, Origin, Refusal, Section, Snapshot, damaged, disagreement};
use super::{retuned, v1};
use crate::crowd::characters::Character;
use crate::crowd::clock::Clock;
use crate::crowd::engine::Crowd;
use crate::crowd::output::Event;
use crate::crowd::roster::Roster;
use crate::crowd::spawn::Detail;
use crate::crowd::stage::StageInfo;
use crate::crowd::tag_source::Bindings;
use crate::settings::Config;
use crate::{CharacterId, Error, Result};

/// A section's values, and the stage's column for each float of a character's that is still in use.
struct Values<'a> {
    bytes: &'a [u8],
    targets: Vec<Option<usize>>,
}

impl Crowd {
    /// Goes back to a snapshot. In the release that made it, the same calls then give the same bits
    /// as they did before.
    ///
    /// Frames are not part of a snapshot, so [`Crowd::frame`] is `None` until the next is
    /// published, and [`Crowd::previous_frame`] until the one after.
    ///
    /// # Errors
    ///
    /// [`Error::Snapshot`] if it is damaged, comes from a newer release, or was made by a crowd
    /// with another rig, capacity or settings. Only `[output]` may differ.
    pub fn restore(&mut self, snapshot: &[u8]) -> Result<()> {
        let (version, body) = format::open(snapshot).map_err(Error::Snapshot)?;
        self.restore_body(version, body).map_err(Error::Snapshot)
    }

    fn restore_body(&mut self, version: u32, body: &[u8]) -> Result<(), Refusal> {
        let Snapshot { contents, sections } = if version == 1 {
            let old = v1::Snapshot::read(body)?;
            self.check_origin(&old.origin())?;
            old.upgrade(self.rig.skeleton(), &in_frames(&self.config)).ok_or_else(disagreement)?
        } else {
            let snapshot = Snapshot::read(body)?;
            self.check_origin(&snapshot.contents.origin)?;
            snapshot
        };
        let clock = Clock::restore(&contents.clock).ok_or_else(disagreement)?;
        if sections.iter().any(|section| section.name == "follow" && !section.records.is_empty()) {
            self.learn_gaits().map_err(|error| error.to_string())?;
        }
        let mut roster = self.open_roster(&contents).ok_or_else(disagreement)?;
        let slots = self.stages.slots();
        let mut values = slots.map(|_| None);
        for section in &sections {
            let index = find_stage(&slots, section)?;
            self.restore_records(section, &mut roster)?;
            values[index] = match_values(slots[index], section, &roster, clock.steps)?;
        }

        let rows_used = std::mem::replace(&mut self.roster, roster).rows_used();
        self.clock = clock;
        for (index, values) in values.into_iter().enumerate() {
            self.stages.slots_mut()[index].restarts = values.is_none();
            self.fill_columns(index, values);
        }
        self.restore_output(&contents, rows_used);
        self.restore_holders();
        self.recall_agents();
        // Stamping one that has no new sample changes nothing.
        self.has_unstamped_movement = true;
        self.has_unstamped_overlays = true;
        self.has_labels = contents.characters.iter().any(|character| character.label.is_some());
        Ok(())
    }

    fn check_origin(&self, origin: &Origin) -> Result<(), Refusal> {
        if origin.rig != self.rig.fingerprint() {
            return Err("it was made with another skeleton or other clips".to_owned());
        }
        if origin.capacity != self.capacity() {
            return Err(format!(
                "it was made with a capacity of {}, not {}",
                origin.capacity,
                self.capacity()
            ));
        }
        let theirs = Config::from_toml(&origin.config).map_err(|error| error.to_string())?;
        let mut theirs = in_frames(&theirs).to_table();
        let mut ours = in_frames(&self.config).to_table();
        if retuned::predates_strokes(&origin.config, &self.config) {
            retuned::remove_retuned_keys(&mut theirs);
            retuned::remove_retuned_keys(&mut ours);
        }
        // Retargeting acts on the clips, which are compared above, and the others on no state.
        let is_free = |table: &str| ["retarget", "output", "eval"].contains(&table);
        let mut tables = ours.keys().filter(|table| !is_free(table));
        match tables.find(|&table| theirs.get(table) != ours.get(table)) {
            Some(table) => Err(format!("it was made with other `{table}` settings")),
            None => Ok(()),
        }
    }

    /// Seats the characters in row order. A checksum shows only that nothing changed since it was
    /// made, so every record is checked to be one that a step could run.
    fn open_roster(&self, contents: &Contents) -> Option<Roster> {
        let Contents { characters, next_ids, .. } = contents;
        let is_sound = characters.len() + next_ids.len() <= self.capacity()
            && characters.is_sorted_by_key(|record| CharacterId::from_bits(record.id).row())
            && contents.events_dropped < 1 << 62;
        if !is_sound {
            return None;
        }
        let next_ids = Vec::from_iter(next_ids.iter().copied().map(CharacterId::from_bits));
        let characters = characters.iter().map(|record| {
            Some((Character::restore(record, &self.rig)?, Detail::restore(record.detail)))
        });
        Roster::restore(characters, &next_ids, self.stages.common_columns)
    }

    fn restore_records(&self, section: &Section, roster: &mut Roster) -> Result<(), Refusal> {
        let mut rest = &section.records[..];
        while !rest.is_empty() {
            let (row, record): (u32, _) = postcard::take_from_bytes(rest).map_err(damaged)?;
            let seat = roster.seat_in_row(row as usize).ok_or_else(disagreement)?;
            let tables = &mut roster.block_mut(seat).tables;
            rest = self
                .stages
                .restore(&section.name, record, tables, seat.lane())
                .ok_or_else(disagreement)?;
        }
        Ok(())
    }

    /// Writes the stage of that `index` into every block, or clears it there if it has no values.
    fn fill_columns(&mut self, index: usize, values: Option<Values>) {
        let slot = self.stages.slots()[index];
        if slot.layout.columns() == 0 {
            return;
        }
        let Some(Values { bytes, targets }) = values else {
            // The common columns of a new roster are clear already.
            if slot.is_full {
                for block in 0..self.roster.tiers[Detail::Full as usize].blocks.len() {
                    slot.of_mut(self.state.block_mut(block)).fill(Column::default());
                }
            }
            return;
        };
        let width = targets.len() * size_of::<f32>();
        if slot.is_full {
            let mut transposer = Transposer::new(self.simd.1, targets.len());
            for (block, values) in bytes.chunks(LANES * width).enumerate() {
                transposer.write_block(values, &targets, slot.of_mut(self.state.block_mut(block)));
            }
            return;
        }
        // Row order runs through all levels of detail, so these go one at a time.
        let seats = Vec::from_iter(self.roster.seats());
        for ((_, seat), values) in seats.into_iter().zip(bytes.chunks(width)) {
            let columns = slot.of_mut(&mut self.roster.block_mut(seat).common);
            for (&value, &target) in values.as_chunks().0.iter().zip(&targets) {
                if let Some(target) = target {
                    columns[target].0[seat.lane()] = f32::from_le_bytes(value);
                }
            }
        }
    }

    /// `rows_used` is how many rows had had a holder before.
    fn restore_output(&mut self, contents: &Contents, rows_used: usize) {
        self.events.clear();
        self.events_dropped = 0;
        let waiting = contents.events.chunks_exact(size_of::<Event>());
        let waiting: Vec<Event> = waiting.map(bytemuck::pod_read_unaligned).collect();
        self.publisher.forget_frames();
        self.publisher.add_events(&waiting, contents.events_dropped);
        for row in
            self.roster.next_ids().map(CharacterId::row).chain(self.roster.rows_used()..rows_used)
        {
            self.publisher.vacate(row);
        }
        for (id, _) in self.roster.seats() {
            self.publisher.occupy(id.row());
        }
        self.republish_sleepers();
    }

    /// Works out the properties, and makes each bound character look for its source in the next tick.
    fn restore_holders(&mut self) {
        self.publisher.properties.fill(0.0);
        let Bindings { lookup, given, .. } = std::mem::take(&mut self.bindings);
        self.bindings = Bindings { lookup, given, ..Bindings::default() };
        for block in self.roster.blocks_mut() {
            for (lane, holder) in block.tables.items.iter_mut() {
                let id = block.characters.ids[lane];
                holder.write_properties(
                    &self.stages.items.plan,
                    self.publisher.properties_of(id.row()),
                );
                if let Some(step) = holder.next_lookup {
                    self.bindings.due.push_back((step, id));
                    self.bindings.bound.insert(id, (Weak::new(), self.bindings.listener(id)));
                }
            }
        }
    }
}

/// The index of a section's stage. An older section must have been upgraded by now.
fn find_stage(slots: &[&StageInfo], section: &Section) -> Result<usize, Refusal> {
    let Section { name, version, .. } = section;
    let index = slots.iter().position(|slot| slot.name == name);
    let index = index
        .ok_or_else(|| format!("it has a section {name:?}, which this build does not know"))?;
    let known = slots[index].version;
    if *version == known {
        Ok(index)
    } else {
        Err(format!("its section {name:?} has version {version}, and this build reads {known}"))
    }
}

/// Finds each of a stage's entries in its section. `None` if one is missing, so that the stage must
/// start anew. Entries that the stage no longer has are passed over.
fn match_values<'a>(
    slot: &StageInfo,
    section: &'a Section,
    roster: &Roster,
    step: u64,
) -> Result<Option<Values<'a>>, Refusal> {
    let mut starts = HashMap::new();
    let mut floats = 0u64;
    for entry in &section.entries {
        starts.insert((entry.name.as_str(), entry.key, entry.floats as usize), floats as usize);
        floats += u64::from(entry.floats);
    }
    let count = if floats == 0 {
        0
    } else {
        roster.seats().filter(|(_, seat)| slot.runs_at(seat.detail)).count()
    };
    if floats.checked_mul((count * size_of::<f32>()) as u64) != Some(section.values.len() as u64) {
        return Err(disagreement());
    }
    // With no characters, nothing has vouched for the number of floats.
    if count == 0 {
        let is_whole = floats > 0 || slot.layout.columns() == 0;
        let targets = vec![None; slot.layout.columns()];
        return Ok(is_whole.then_some(Values { bytes: &[], targets }));
    }
    let mut targets = vec![None; floats as usize];
    let mut columns = Vec::new();
    for entry in slot.layout.entries() {
        let Some(&start) = starts.get(&(entry.name, entry.key, entry.columns())) else {
            return Ok(None);
        };
        columns.clear();
        entry.stored_columns(step, &mut columns);
        for (target, &column) in targets[start..].iter_mut().zip(&columns) {
            *target = Some(column);
        }
    }
    Ok(Some(Values { bytes: &section.values, targets }))
}

/// `config`, with each trail in frames that can be. Either way of stating one gives the same state.
fn in_frames(config: &Config) -> Config {
    let mut config = config.clone();
    for chain in &mut config.follow_through {
        chain.prefer_frames(config.simulation.fixed_rate_hz);
    }
    config
}
