//! The bulk calls, their handles and the tables that the bindings share. It is only ever added to.

#![allow(clippy::type_complexity)]

use std::path::Path;

use afterswing::CharacterId as Id;
use afterswing::settings::{Channel, RetargetSettings};
use afterswing::*;

const _: fn(&mut Crowd, &[Id], usize, &[f32], &[[f32; 3]]) -> Result<()> = Crowd::send_signals;
const _: fn(&mut Crowd, &[Id], usize, &[f32]) -> Result<()> = Crowd::hold_signals;
const _: fn(&mut Crowd, &[Id]) -> Result<()> = Crowd::report_collisions;
const _: fn(&mut Crowd, &[Id], ActionMark) -> Result<()> = Crowd::mark_actions;
const _: fn(&mut Crowd, &[Id], usize, &[Option<f64>], &[f32]) -> Result<()> =
    Crowd::set_authored_stages;
const _: fn(&Crowd, &[Id], usize) -> Result<Vec<Phase>> = Crowd::phases;
const _: fn(&mut Crowd, &[Id], usize, &[f32]) -> Result<()> = Crowd::set_responses_by_handle;
const _: fn(&Crowd, &[Id], usize) -> Result<Vec<f32>> = Crowd::responses;
const _: fn(&mut Crowd, &[Id], usize, &[bool]) -> Result<()> = Crowd::set_modules_enabled_by_handle;
const _: fn(&Crowd, &[Id], usize) -> Result<Vec<bool>> = Crowd::modules_enabled;
const _: fn(&mut Crowd, &[Id], usize, &[f64]) -> Result<()> = Crowd::play_montages;
const _: fn(&mut Crowd, &[Id]) -> Result<()> = Crowd::stop_montages;
const _: fn(&mut Crowd, &[Id], &[Option<usize>]) -> Result<()> = Crowd::set_items_by_handle;
const _: fn(&mut Crowd, &[Id], &[Transform]) -> Result<()> = Crowd::set_overlay_poses;
const _: fn(&mut Crowd, &[Id], usize) -> Result<Vec<PresentationRequest>> =
    Crowd::play_presentations;
const _: fn(&mut Crowd, &[Id]) -> Result<()> = Crowd::stop_presentations;
const _: fn(&mut Crowd, &[Id]) -> Result<Vec<Root>> = Crowd::consume_root_motions;
const _: fn(&mut Crowd, &[Id], SourceId, &[Source]) -> Result<()> = Crowd::add_sources;
const _: fn(&mut Crowd, &[Id], SourceId) -> Result<()> = Crowd::remove_sources;
const _: fn(&mut Crowd, &[Id], SourceId, &[[f64; 3]]) -> Result<()> = Crowd::set_source_targets;
const _: fn(&mut Crowd, &[Id], &[Option<f64>]) -> Result<()> = Crowd::set_translation_scales;
const _: fn(&mut Crowd, &[Id], usize) -> Result<()> = Crowd::add_tag_by_handle;
const _: fn(&mut Crowd, &[Id], usize) -> Result<()> = Crowd::remove_tag_by_handle;
const _: fn(&Crowd, &[Id], usize) -> Result<Vec<u32>> = Crowd::tag_counts;
const _: fn(&mut Crowd, &[Id], &TagSource) -> Result<()> = Crowd::bind_tags_to;
const _: fn(&mut Crowd, &[Id]) -> Result<()> = Crowd::unbind_tags_of_many;
const _: fn(&mut Crowd, &[Id], &[Option<f64>]) -> Result<()> = Crowd::set_controller_pitches;
const _: fn(&mut Crowd, &[Id], &[bool]) -> Result<()> = Crowd::set_warps_enabled;
const _: fn(&mut Crowd, &[Id]) -> Result<()> = Crowd::reset_warps;
const _: fn(&mut Crowd, &[Id], &[Option<[[f64; 3]; 2]>]) -> Result<()> =
    Crowd::set_warp_velocities_of_many;
const _: fn(&Crowd, Id) -> Result<f64> = Crowd::speed;
const _: fn(&Crowd, NameList, &str) -> Result<usize> = Crowd::find;
const _: fn(&Crowd, NameList) -> Vec<&str> = |crowd, list| crowd.names(list).collect();
const _: fn(&mut Owner, &Crowd, u64) -> Result<()> = Owner::begin_input;
const _: fn(&mut Owner, &Crowd) -> Result<()> = Owner::end_input;
const _: fn(
    &[&'static str],
    Option<&Path>,
    &ImportOptions,
    &ArrayOptions,
    &RetargetSettings,
) -> Result<(Asset, Vec<JointMap>)> = Asset::load_all_retargeted;

const _: fn(&Schema, Channel) -> Vec<usize> = Schema::shape;
const _: fn(Channel) -> &'static str = Channel::dtype;
const _: &[Channel] = Channel::ALL;
const _: &[(&str, Flags)] = Flags::ALL;
const _: &[Detail] = &Detail::ALL;
const _: &[ActionMark] = ActionMark::ALL;
const _: &[NameList] = NameList::ALL;
const _: [NameList; 8] = {
    use NameList::*;
    [Signals, Modules, Regions, Montages, Tags, Items, Properties, AgentTypes]
};
