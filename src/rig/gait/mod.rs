//! What a clip's feet do, and the loops that can be cut from it.

mod contacts;
mod cycle;
mod loops;
mod take;

pub(crate) use contacts::Contacts;
pub(crate) use cycle::{Cycle, Motion};
pub(crate) use loops::Loop;
pub(crate) use take::Take;
