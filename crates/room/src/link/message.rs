//! What nodes say to each other. Both ends are of one build, so there are no versions.

use serde::{Deserialize, Serialize};
use tickroom_engine::Seat;

use crate::PlayerId;

/// One page's visit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct NodeId(pub u64);

/// A node's case for being the host. The greater wins, and between equals the lowest id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Claim {
    pub is_live: bool,
    /// False for a parked tab.
    pub is_joined: bool,
    pub epoch: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Beat {
    pub claim: Option<Claim>,
    pub is_parked: bool,
    /// Whether it follows some other node.
    pub is_led: bool,
    /// From a host, or from one that has just resigned: who is to take over, in order.
    pub heirs: Vec<NodeId>,
    pub roster: Vec<(Seat, PlayerId)>,
}

/// A socket is a replica's connection to a host. Its number is its own node's, and only rises.
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Message<'m> {
    Beat(Beat),
    Checkpoint(&'m [u8]),
    Hello(u32, &'m [u8]),
    ToHost(u32, &'m [u8]),
    HangUp(u32),
    FromHost(u32, &'m [u8]),
    Shut(u32),
}

#[derive(Debug, PartialEq, Eq)]
pub enum Output {
    Send(NodeId, Vec<u8>),
    /// These three are the socket that this node's own replica has dialled.
    Opened,
    Received(Vec<u8>),
    Closed,
}

impl Message<'_> {
    pub fn to(&self, node: NodeId) -> Output {
        Output::Send(node, postcard::to_allocvec(self).expect("it has only sized collections"))
    }
}
