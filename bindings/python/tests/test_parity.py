"""Each of Rust's public calls is in both bindings, or is listed here with the reason why not."""

import fnmatch
import functools
import re
from pathlib import Path

import afterswing as aw
import pytest

ROOT = Path(__file__).parents[3]
HEADER = re.sub(r"//.*", "", (ROOT / "bindings/c/include/afterswing.h").read_text())

#: Calls that neither binding has, by reason.
RUST_ONLY = {
    "Settings cross as TOML or dicts": "settings::* Config::preset Config::validate",
    "A binding's rig comes from files": "Joint::* Skeleton::new Skeleton::facing Clip::new"
    " Rig::new Rig::cuts Rig::rows_per_frame Asset::from_bytes Asset::from_positions",
    "These read or build plain numbers": "Root::* Transform::* Flags::* CharacterId::*_bits Unit::*"
    " Channel::* Frame::checksum Frame::schema FeedSlice::* FeedFrame::number",
    "These serve the benchmarks": "Director::standard Director::casting Director::teleports"
    " Director::step Crowd::bytes_per_character Simd::available Simd::widest",
    "A binding binds a source directly, with no lookup": "Crowd::set_tag_lookup Crowd::bind_tags",
    "Python spreads an evaluation with Dask": "merge Dataset::shard",
}

#: Calls that Python has and C does not, by reason.
NOT_IN_C = {
    "Files and datasets are a tool's work, and the command line does it": "bake Baked::*"
    " BakeOptions::* Asset::save* Asset::check_output Asset::append* Asset::format Clip::fps"
    " Clip::frames Clip::origin Clip::is_placeholder clean Dataset::* DatasetFile::* Evaluator::*"
    " Results::* Recording::*",
    "A server has its agents live, and calls follow": "Trajectories::* TrajectoryPlayer::*",
    "C reads whole copies of a feed's frames": "FeedReader::view_* FeedReader::slots FeedView::*",
    "C asks for each tag's count": "Crowd::tags",
    "A C frame has its own sizes": "Schema::shape",
}

#: A call is bound under its own name, or under its bulk form's. These are the others, each with
#: what stands for it in Python and in C. A C name is a function less its prefix, or a field.
BOUND_AS = {
    "Agent::at": ("Crowd.follow", "Agent.position"),
    "Agent::on_ground Agent::heading Agent::velocity Agent::scale Agent::seed": (
        "Crowd.follow",
        "crowd_follow",
    ),
    "Agent::of_type": ("Crowd.follow", "Agent.agent_type"),
    "Play::*": ("Crowd.play", "default_play"),
    "Spawn::*": ("Crowd.spawn", "default_spawn"),
    "Source::constant Source::radial Source::move_to Source::jump Source::lasting": (
        "Crowd.add_sources",
        "Source.kind",
    ),
    "Plane::*": ("Ground.plane", "ground_plane"),
    "HeightField::new": ("Ground.height_field", "ground_height_field"),
    "MeshGround::new": ("Ground.mesh", "ground_mesh"),
    "GroundAsset::load": ("Ground.load", "ground_load"),
    "Asset::load* Asset::rig": ("load", "CrowdOptions.files"),
    "Asset::append_with": ("Asset.append", None),
    "Asset::save* Asset::check_output Baked::* BakeOptions::*": ("bake.out", None),
    "Config::load Config::from_toml": ("Crowd.config", "CrowdOptions.config_text"),
    "Config::to_toml": ("Crowd.config", "crowd_config"),
    "Config::guess": ("Asset.guess_config", "CrowdOptions.config_path"),
    "standard_rig standard_config": ("standard_config", "crowd_new"),
    "Director::plain Director::populate": ("Crowd.populate", "crowd_populate"),
    "Crowd::rig Rig::clips Rig::skeleton Rig::find_clip Clip::name": (
        "Crowd.clip_names",
        "crowd_name",
    ),
    "Skeleton::joints Skeleton::find": ("Asset.joints", "crowd_name"),
    "Clip::duration": ("Clip.duration", "crowd_clip_duration"),
    "Clip::origin Clip::is_placeholder": ("Clip.local", None),
    "Crowd::warnings Rig::warnings": ("Asset.warnings", "crowd_name"),
    "Crowd::names Crowd::schema": ("Crowd.names", "crowd_name"),
    "Schema::shape": ("Crowd.channel", None),
    "Crowd::len Crowd::is_empty Crowd::capacity Crowd::steps": ("Crowd.__len__", "crowd_state"),
    "Crowd::simd Simd::name": ("Crowd.simd", "crowd_set_simd"),
    "CharacterId::row": ("Crowd.rows", "row"),
    "Crowd::frame Crowd::previous_frame Crowd::pose Frame::*": ("Crowd.channel", "crowd_frame"),
    "Crowd::events Crowd::events_dropped": ("Crowd.events", "Frame.events"),
    "Crowd::advance_with Recorder::create Recorder::record Recorder::check_room": (
        "Recorder",
        "crowd_start_recorder",
    ),
    "Recorder::finish": ("Recorder.finish", "crowd_finish_recorder"),
    "Recorder::discard": ("Recorder.discard", "crowd_discard_recorder"),
    "Recorder::name_agents": ("Recorder.name_agents", "crowd_name_agents"),
    "Crowd::advance_against": ("MOVE", "crowd_advance_against"),
    "Crowd::agent": ("Crowd.agents", "crowd_agents"),
    "Crowd::gait_warnings": ("Crowd.gait_warnings", "crowd_gait_notes"),
    "Crowd::speed": ("Crowd.playing", "Playing.speed"),
    "Crowd::root": ("Crowd.root", "crowd_roots"),
    "Crowd::property": ("Crowd.properties", "crowd_properties"),
    "Crowd::bind_tags_to": ("Crowd.bind_tags", "crowd_bind_tags"),
    "Crowd::view_pitch": ("Crowd.view_pitches", "crowd_view_pitches"),
    "Owner::*input": ("Owner.input", "owner_begin_input"),
    "MovementState::*": ("MovementState.step", "movement_state_read"),
    "FeedReader::open": ("open_feed", "feed_open"),
    "FeedReader::read_* FeedReader::view_* FeedFrame::*": ("Feed.latest", "feed_read"),
    "FeedReader::schema FeedReader::has FeedReader::slots": ("Feed.schema", "feed_name"),
    "FeedReader::published FeedReader::missed FeedReader::writer WriterState::name": (
        "Feed.writer",
        "feed_state",
    ),
    "FeedView::*": ("FeedFrame.is_whole", None),
    "Recording::*": ("open_recording", None),
    "Dataset::* DatasetFile::* Evaluator::* Results::*": ("evaluate", None),
    "Trajectories::open*": ("open_trajectories", None),
}


def is_namesake(owner, path):
    """Whether a type is a private one of that file or of its folder, with a public one's name."""
    texts = [it.read_text() for it in [path, path.with_name("mod.rs")] if it.exists()]
    return re.search(rf"^(pub\(.*\) )?(struct|enum) {owner}\b", "".join(texts), re.M) is not None


@functools.cache
def rust_calls():
    """Each public call, with its doc comment."""
    exported = set()
    for module in ["lib.rs", "eval/mod.rs", "scene/mod.rs", "settings/mod.rs"]:
        text = (ROOT / "src" / module).read_text()
        uses = " ".join(re.findall(r"^pub use ([^;]*);", text, re.M))
        exported |= set(re.findall(r"\w+", uses) + re.findall(r"^pub fn (\w+)", text, re.M))
    exported.add("Config")
    function = r"((?:^ *(?:///|#\[).*\n)*)^%spub (?:const )?fn (\w+)"
    calls = {}
    for path in ROOT.glob("src/**/*.rs"):
        text = path.read_text()
        for doc, name in re.findall(function % "", text, re.M):
            if name in exported:
                calls[name] = doc
        for owner, block in re.findall(
            r"^impl(?:<.*?>)? (\w+)(?:<.*>)? \{\n((?:.*\n)*?)\}", text, re.M
        ):
            is_setting = path.parent.name == "settings" and owner not in ("Config", "Channel")
            if owner in exported and not is_namesake(owner, path):
                for doc, name in re.findall(function % "    ", block, re.M):
                    calls[f"{'settings::' if is_setting else ''}{owner}::{name}"] = doc
    return {call: doc for call, doc in calls.items() if "#[doc(hidden)]" not in doc}


def is_among(call, patterns):
    return any(fnmatch.fnmatchcase(call, it) for it in " ".join(patterns).split())


def forms_of(call):
    """A call, its plural, and the bulk forms whose doc comments open with it."""
    opening = f"/// [`{call}`] for many"
    bulk = [it for it, doc in rust_calls().items() if doc.lstrip().startswith(opening)]
    return [call, f"{call}s", *bulk]


def short(call):
    return re.sub(r"(_to|_from|_of)?_many$|_by_handle$", "", call)


def is_in_python(name):
    owner, _, member = name.rpartition(".")
    if not owner:
        return member in aw.__all__
    if owner not in aw.__all__:
        return False
    kind = getattr(aw, owner)
    code = getattr(kind, "__code__", None)
    if code is None and hasattr(kind, member):
        return True
    # It may be a function's argument, or an attribute that a constructor sets.
    if code is not None:
        return member in code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    source = Path(aw.__file__).with_name(kind.__module__.split(".")[1] + ".py").read_text()
    return re.search(rf"^ +(self\.)?{member}: ", source, re.M) is not None


def is_in_c(name):
    struct, _, field = name.rpartition(".")
    if not struct:
        return f"afterswing_{name}(" in HEADER
    body = re.search(rf"typedef struct Afterswing{struct} \{{(.*?)\}}", HEADER, re.S)
    return body is not None and re.search(rf"\b{field}(\[\d\])?;", body[1]) is not None


def is_bound(call, language):
    for pattern, names in BOUND_AS.items():
        if is_among(call, [pattern]):
            name = names[language == "c"]
            return name is not None and (is_in_c if language == "c" else is_in_python)(name)
    for form in map(short, forms_of(call)):
        owner, _, name = form.rpartition("::")
        prefix = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", owner).lower()
        if language == "c":
            found = is_in_c(f"{prefix}_{name}".lstrip("_")) or is_in_c(f"{owner}.{name}")
        else:
            found = is_in_python(f"{owner}.{name}".lstrip(".")) or (
                name == "new" and is_in_python(owner)
            )
        if found:
            return True
    return False


@pytest.mark.parametrize("language", ["python", "c"])
def test_each_call_is_bound_or_has_a_reason(language):
    excused = [*RUST_ONLY.values(), *(NOT_IN_C.values() if language == "c" else [])]
    needed = [call for call in rust_calls() if not is_among(call, excused)]
    assert {"Crowd::follow", "Crowd::snapshot", "Owner::correct", "export"} <= set(needed)
    assert sorted(call for call in needed if not is_bound(call, language)) == []


def test_the_lists_name_only_calls_that_exist():
    patterns = " ".join([*RUST_ONLY.values(), *NOT_IN_C.values(), *BOUND_AS]).split()
    assert [it for it in patterns if not fnmatch.filter(rust_calls(), it)] == []
