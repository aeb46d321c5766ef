//! Lists of names, and the handles that stand for their entries.

use std::ffi::{CString, c_char};
use std::ptr::null;

use afterswing::{Crowd, JointMap, NameList, Schema};

use crate::AfterswingCrowd;
use crate::boundary::{AfterswingStatus, Out, bad_argument, c_string, guard, one, text};

/// A list of names. A name's index in its list is its handle. A feed has the joints, regions, kinds
/// of event and properties, and the modules if it has their responses.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum AfterswingNames {
    /// The joints of a frame.
    Joints = 0,
    /// The regions.
    Regions = 1,
    /// The kinds of event.
    EventKinds = 2,
    /// The clips.
    Clips = 3,
    /// What was odd about a crowd's files and settings.
    Warnings = 4,
    /// The custom signals.
    Signals = 5,
    /// The follow-through chains, and then the springs.
    Modules = 6,
    /// The montages.
    Montages = 7,
    /// The tags and all their parents, in alphabetical order.
    Tags = 8,
    /// The items.
    Items = 9,
    /// The properties.
    Properties = 10,
    /// The types of agent.
    AgentTypes = 11,
    /// The joints of the whole skeleton.
    SkeletonJoints = 12,
    /// For each file but the skeleton's own, why it was retargeted or that its proportions differ.
    /// It is empty if there is nothing to say.
    RetargetNotes = 13,
}

const LISTS: usize = AfterswingNames::RetargetNotes as usize + 1;

/// The lists that the engine keeps handles for.
const CONFIG_LISTS: [(AfterswingNames, NameList); NameList::ALL.len()] = [
    (AfterswingNames::Signals, NameList::Signals),
    (AfterswingNames::Modules, NameList::Modules),
    (AfterswingNames::Regions, NameList::Regions),
    (AfterswingNames::Montages, NameList::Montages),
    (AfterswingNames::Tags, NameList::Tags),
    (AfterswingNames::Items, NameList::Items),
    (AfterswingNames::Properties, NameList::Properties),
    (AfterswingNames::AgentTypes, NameList::AgentTypes),
];

/// What a crowd or a feed hands out pointers into.
#[derive(Default)]
pub(crate) struct Names {
    lists: [Vec<CString>; LISTS],
    pub parents: Vec<i32>,
    /// For each file that was put on the skeleton, what drives each joint.
    joint_sources: Vec<Vec<Option<CString>>>,
}

impl Names {
    pub fn of_schema(schema: &Schema) -> Self {
        let mut names = Self { parents: schema.parents.clone(), ..Self::default() };
        names.set(AfterswingNames::Joints, &schema.joints);
        names.set(AfterswingNames::Regions, &schema.regions);
        names.set(AfterswingNames::EventKinds, &schema.event_kinds);
        names.set(AfterswingNames::Properties, &schema.properties);
        names.set(AfterswingNames::Modules, &schema.modules);
        names
    }

    pub fn of_crowd(crowd: &Crowd, warnings: &[String], maps: &[JointMap]) -> Self {
        let mut names = Self::of_schema(crowd.schema());
        for (list, known_as) in CONFIG_LISTS {
            names.set(list, crowd.names(known_as));
        }
        let rig = crowd.rig();
        names.set(AfterswingNames::Clips, rig.clips().iter().map(|clip| clip.name()));
        names.set(
            AfterswingNames::SkeletonJoints,
            rig.skeleton().joints().iter().map(|it| &it.name),
        );
        names.set(AfterswingNames::Warnings, warnings);
        names.set(
            AfterswingNames::RetargetNotes,
            maps.iter().map(|it| it.note.as_deref().unwrap_or("")),
        );
        for map in maps {
            let sources = map.sources.iter().map(|source| source.as_deref().map(c_string));
            names.joint_sources.push(sources.collect());
        }
        names
    }

    pub fn get(&self, list: u32, index: usize) -> *const c_char {
        let name = self.lists.get(list as usize).and_then(|list| list.get(index));
        name.map_or(null(), |name| name.as_ptr())
    }

    fn set(&mut self, list: AfterswingNames, names: impl IntoIterator<Item = impl AsRef<str>>) {
        self.lists[list as usize] = names.into_iter().map(|it| c_string(it.as_ref())).collect();
    }
}

/// Writes the handle of a name in an `AfterswingNames` list. It holds for every crowd with the same
/// files and config.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using. `name` must end in NUL, and `handle`
/// must have room for the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_find(
    crowd: *const AfterswingCrowd,
    list: u32,
    name: *const c_char,
    handle: *mut u32,
) -> AfterswingStatus {
    // SAFETY: the caller vouches for the crowd, the string and room for the result.
    guard(|| unsafe {
        let AfterswingCrowd { crowd, names, .. } = one(crowd, "crowd")?;
        let name = text(name, "name")?;
        let out = Out::new(handle, 1, "handle")?;
        let index =
            if let Some(&(_, known_as)) = CONFIG_LISTS.iter().find(|(it, _)| *it as u32 == list) {
                crowd.find(known_as, name)?
            } else if list == AfterswingNames::Clips as u32 {
                crowd.rig().find_clip(name)?
            } else {
                let mut known = names.lists.get(list as usize).into_iter().flatten();
                let index = known.position(|known| known.as_bytes() == name.as_bytes());
                index.ok_or_else(|| bad_argument(format!("list {list} has no {name:?}")))?
            };
        out.fill([index as u32]);
        Ok(())
    })
}

/// The joint of a file that drives a joint of the whole skeleton, or null if none does. `file`
/// counts all but the skeleton's own. It lives as long as the crowd.
///
/// # Safety
///
/// `crowd` must be a live crowd that no other thread is using.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn afterswing_crowd_joint_source(
    crowd: *const AfterswingCrowd,
    file: usize,
    joint: usize,
) -> *const c_char {
    // SAFETY: the caller vouches for the crowd.
    let crowd = unsafe { one(crowd, "crowd") }.ok();
    let source = crowd.and_then(|it| it.names.joint_sources.get(file)?.get(joint)?.as_ref());
    source.map_or(null(), |name| name.as_ptr())
}
