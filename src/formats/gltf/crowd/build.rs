//! What a body or a model is fitted to: a crowd's joints, and one of its poses.

use crate::{Recording, Transform};

#[derive(Clone, Copy)]
pub(crate) struct Build<'a> {
    pub names: &'a [String],
    /// Each joint's parent, or −1.
    pub parents: &'a [i32],
    /// The rest pose in model space, if it is known.
    pub rest: Option<&'a [Transform]>,
    /// Any pose that a character had, in model space.
    pub pose: &'a [Transform],
}

impl<'a> Build<'a> {
    pub fn recorded(recording: &'a Recording, pose: &'a [Transform]) -> Self {
        let schema = recording.schema();
        let rest = recording.rigging().rest();
        Self { names: &schema.joints, parents: &schema.parents, rest, pose }
    }
}
