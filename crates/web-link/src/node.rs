//! The exports that drive a [`Node`]. Times are milliseconds, and a node's id is a whole number.

use std::cell::RefCell;

use tickroom_engine::{Runner, Schema};
use tickroom_room::link::{Node, NodeId, Output};

use crate::buffers::{BYTES, BYTES_OUT, NUMBERS, NUMBERS_OUT};
use crate::given::time;
use crate::hosting::HostRunner;

thread_local! {
    static NODE: RefCell<Option<Node>> = const { RefCell::new(None) };
}

fn with_node<T>(act: impl FnOnce(&mut Node) -> T) -> T {
    NODE.with_borrow_mut(|node| act(node.as_mut().expect("`node_start` is called first")))
}

fn node_id(id: f64) -> NodeId {
    NodeId(id as u64)
}

/// Takes the build's hash and a host's schema in the bytes, and a seed in the numbers. Zero if the
/// bytes are anything else.
#[unsafe(no_mangle)]
extern "C" fn node_start(now: f64, id: f64, is_founder: u32) -> u32 {
    let schema = BYTES.with_borrow(|bytes| Schema::from_host_bytes(bytes.get(8..)?).ok());
    let Some(schema) = schema else { return 0 };
    let seed = NUMBERS.with_borrow(|seed| std::array::from_fn(|at| seed[at] as u8));
    let make_runner = Box::new(|| Box::new(HostRunner) as Box<dyn Runner>);
    let node =
        Node::new((schema.into(), make_runner), (node_id(id), seed), is_founder != 0, time(now));
    NODE.set(Some(node));
    1
}

/// Takes in the bytes what `node_checkpoint` gave an earlier page, or nothing.
#[unsafe(no_mangle)]
extern "C" fn node_recall() {
    with_node(|node| node.recall(BYTES.take()));
}

/// Leaves it in the bytes, and returns its length.
#[unsafe(no_mangle)]
extern "C" fn node_checkpoint() -> usize {
    BYTES_OUT.set(with_node(|node| node.checkpoint()).unwrap_or_default());
    BYTES_OUT.with_borrow(Vec::len)
}

#[unsafe(no_mangle)]
extern "C" fn node_nobody_there(now: f64) {
    with_node(|node| node.handle_nobody_there(time(now)));
}

#[unsafe(no_mangle)]
extern "C" fn node_link(now: f64, id: f64) {
    with_node(|node| node.handle_link(time(now), node_id(id)));
}

#[unsafe(no_mangle)]
extern "C" fn node_unlink(now: f64, id: f64) {
    with_node(|node| node.handle_unlink(time(now), node_id(id)));
}

#[unsafe(no_mangle)]
extern "C" fn node_set_backed_up(id: f64, is_backed_up: u32) {
    with_node(|node| node.set_backed_up(node_id(id), is_backed_up != 0));
}

/// Takes another node's message in the bytes.
#[unsafe(no_mangle)]
extern "C" fn node_receive(now: f64, from: f64) {
    with_node(|node| {
        BYTES.with_borrow(|bytes| node.handle_message(time(now), node_id(from), bytes))
    });
}

#[unsafe(no_mangle)]
extern "C" fn node_dial() {
    with_node(Node::dial);
}

#[unsafe(no_mangle)]
extern "C" fn node_hang_up() {
    with_node(Node::hang_up);
}

/// Takes the replica's message in the bytes.
#[unsafe(no_mangle)]
extern "C" fn node_send() {
    with_node(|node| BYTES.with_borrow(|bytes| node.send(bytes)));
}

/// Returns when to be called again at the latest.
#[unsafe(no_mangle)]
extern "C" fn node_update(now: f64, is_parked: u32) -> f64 {
    with_node(|node| {
        node.set_parked(is_parked != 0);
        node.update(time(now)).as_ms()
    })
}

/// The host's id, or -1.
#[unsafe(no_mangle)]
extern "C" fn node_host() -> f64 {
    with_node(|node| node.host().map_or(-1.0, |host| host.0 as f64))
}

/// Leaves an output's sort and addressee in the numbers and its message in the bytes, and returns
/// that message's length. -1 if there is none.
#[unsafe(no_mangle)]
extern "C" fn node_poll(now: f64) -> isize {
    let (sort, to, bytes) = match with_node(|node| node.poll_output(time(now))) {
        None => return -1,
        Some(Output::Send(to, bytes)) => (0.0, to.0, bytes),
        Some(Output::Opened) => (1.0, 0, Vec::new()),
        Some(Output::Received(bytes)) => (2.0, 0, bytes),
        Some(Output::Closed) => (3.0, 0, Vec::new()),
    };
    let length = bytes.len() as isize;
    NUMBERS_OUT.set(vec![sort, to as f64]);
    BYTES_OUT.set(bytes);
    length
}
