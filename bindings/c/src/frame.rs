//! The engine's plain data, under C names.

use afterswing::{Event, Frame};
use bytemuck::{Pod, Zeroable};

/// A joint's transform: in model space in a frame, and relative to its parent in a pushed pose.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct AfterswingTransform {
    /// The joint's position, in metres.
    pub position: [f32; 3],
    /// The joint's scale, which is the same on all axes.
    pub scale: f32,
    /// The joint's rotation, as a quaternion x y z w.
    pub rotation: [f32; 4],
}

/// A character's place in the world.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct AfterswingRoot {
    /// The root's position in world space, in metres.
    pub position: [f64; 3],
    /// The root's rotation in world space, as a quaternion x y z w.
    pub rotation: [f64; 4],
}

/// A signal, a region's entry into a stage, a clip's end or a footstep.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct AfterswingEvent {
    /// The number of the step in which the event happened.
    pub step: u64,
    /// The id of the event's character.
    pub id: u64,
    /// The event's kind, as an index into the names of event kinds.
    pub kind: u32,
    /// The event's region, as an index into the names of regions, or -1 for the whole character.
    pub region: i32,
    /// The event's size, 0 to 1.
    pub magnitude: f32,
    /// The event's direction: a unit vector in world axes, or zero.
    pub direction: [f32; 3],
}

/// One step's arrays, row after row. An array that is not published is null.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AfterswingFrame {
    /// The step's number, counted from 0.
    pub step: u64,
    /// The time at the step's end, in seconds.
    pub time: f64,
    /// The number of rows. An empty one is all zeros.
    pub capacity: usize,
    /// The number of joints in a row.
    pub joints: usize,
    /// The number of regions in a row.
    pub regions: usize,
    /// Each joint in model space, with the character's scale.
    pub poses: *const AfterswingTransform,
    /// Each row's place in the world.
    pub roots: *const AfterswingRoot,
    /// Who holds each row.
    pub ids: *const u64,
    /// Each row's `AfterswingFlag` bits.
    pub flags: *const u16,
    /// Each region's action energy, 0 to 1.
    pub energies: *const f32,
    /// Each region's `AfterswingStage`.
    pub stages: *const u8,
    /// Each joint's row-major 3x4 skinning matrix.
    pub skinning: *const f32,
    /// What was raised since the frame before; for a crowd, in its latest step or advance.
    pub events: *const AfterswingEvent,
    /// The number of entries in `events`.
    pub event_count: usize,
    /// How many more events there was no room for.
    pub events_dropped: u64,
    /// The number of properties in a row.
    pub property_count: usize,
    /// Each `[[property]]`'s value. A bool is 0 or 1.
    pub properties: *const f32,
    /// Each region's preparation energy, 0 to 1.
    pub preparations: *const f32,
    /// Each region's trend of action energy, per second.
    pub trends: *const f32,
    /// The number of modules in a row of `responses`.
    pub modules: usize,
    /// Each module's response weight, 0 to 1.
    pub responses: *const f32,
    /// Zero, and room for later versions.
    pub reserved: [u64; 2],
}

impl AfterswingFrame {
    pub(crate) fn of(frame: &Frame, events: &[Event], events_dropped: u64) -> Self {
        fn start<T: Pod>(values: &[impl Pod]) -> *const T {
            if values.is_empty() { std::ptr::null() } else { bytemuck::cast_slice(values).as_ptr() }
        }
        let schema = frame.schema();
        Self {
            step: frame.step(),
            time: frame.time(),
            capacity: schema.characters,
            joints: schema.joints.len(),
            regions: schema.regions.len(),
            poses: start(frame.poses()),
            roots: start(frame.roots()),
            ids: start(frame.ids()),
            flags: start(frame.flags()),
            energies: start(frame.energies()),
            stages: start(frame.stages()),
            skinning: start(frame.skinning()),
            events: start(events),
            event_count: events.len(),
            events_dropped,
            property_count: schema.properties.len(),
            properties: start(frame.properties()),
            preparations: start(frame.preparations()),
            trends: start(frame.trends()),
            modules: schema.modules.len(),
            responses: start(frame.responses()),
            reserved: [0; 2],
        }
    }
}
