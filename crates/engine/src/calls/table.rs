//! The table of engine calls. A build hands scripts these names with their numbers.
//!
//! A call takes up to nine numbers and returns one. A vector is three numbers, and an absent entity
//! is 0. Values of other types travel in the two streams (see `Context`).

macro_rules! calls {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Op {
            $($(#[$doc])* $name,)*
        }

        impl Op {
            /// Indexed by the call's number.
            pub const ALL: &[Op] = &[$(Op::$name,)*];
        }
    };
}

calls! {
    /// `(function, a, b)`. It is number 0 so that it works before a script has this table.
    Math,
    /// `(count)`: appends the start of `io` to the script's stream.
    Push,
    /// Fills `io` with more of the engine's stream.
    Pull,
    /// Returns the units that this handler's calls have cost.
    Units,
    /// `(on)`: while it is on, calls cost nothing.
    Waive,
    Random,

    /// `(list, item)`: the next field call applies one level further into the entity's lists.
    Enter,
    /// `(id, word)`
    Get,
    /// `(id, word, value)`
    Set,
    /// `(id, word, x, y)`
    SetVector,
    /// `(id, word, vector)`
    SetVector3,
    /// `(id, word, words, list, lists)`: streams out a field.
    Read,
    /// `(id, word, words, list, lists)`: stores a streamed field.
    Write,
    /// `(id, list)`. It costs nothing, so that a script may remember the answer or not.
    Length,
    /// `(id, list, at, remove)`: replaces items with the streamed ones.
    Splice,
    /// `(id, list)`: the position of a streamed key in a map, or -1 less where it would go.
    Find,

    /// `(id)`: the kind of a living entity, or -1.
    KindOf,
    /// `(index)`: the id of an occupied seat.
    SeatAt,
    /// Streams out the occupied seats' ids and returns their number.
    Seats,
    /// `(kind)`: streams out ids and returns their number, as do `Near` and `InBox`.
    All,
    /// `(kind, at, radius)`
    Near,
    /// `(kind, at, within, except)`
    Nearest,
    /// `(kind, min, max)`
    InBox,
    /// `(from, direction, distance)`: 1 for a hit, with its point, normal, distance, entity and
    /// region (or -1) streamed out. It takes a streamed filter, if there is one: whether to hit the
    /// map, whether solids, whether a tick is given, the tick, a list of kinds, then ids to pass.
    Ray,
    /// `(id, path)`: as `Ray`.
    Sweep,
    /// `(zone, at)`: 1 if the zone holds the point.
    InZone,

    /// `(id, tick)`: streams out the position and heading that it had then.
    PoseAt,

    /// `(kind, at, owner)`: the new id.
    Spawn,
    /// `(seat's id, kind, at)`: the new body's id.
    Embody,
    /// `(id)`
    Despawn,
    /// `(id, at)`
    Place,
    /// `(id, path)`: the number of contacts. If there are any, it streams out which is the ground
    /// (or -1), then each one's point, normal, speed and entity.
    Slide,

    /// `(target, event)`, with a streamed payload.
    Send,
    /// `(target, event, seconds)`, with a streamed payload: the timer's number.
    After,
    /// `(event, kind, at, radius)`, with a streamed payload.
    SendArea,
    /// `(timer)`: 1 if it was waiting.
    Cancel,
    /// With streamed ids of seats or of what they own: who the next effect is for.
    Address,
    /// `(effect, has a place, at, range or -1)`, with a streamed payload.
    Emit,

    StartRound,
    OpenLobby,
    /// `(ranked)`: if so, with a streamed list of seat and rank.
    Finish,
    /// With a streamed reason.
    Refuse,
    /// `(command)`, with streamed arguments: a bot's command.
    Command,
    /// With streamed input: a bot's input for this tick.
    Steer,

    /// With streamed numbers: what a `view`, a `floor` or a `chat` rule has returned.
    Yield,
    /// With a streamed name: 1 if the stored room had that kind or field.
    FormerHas,
    /// With a streamed kind: streams out its stored entities' ids and returns their number.
    FormerAll,
    /// `(id)`, with a streamed field: streams out its stored value.
    FormerGet,
    /// With a streamed name: its stored values may go.
    FormerDrop,

    /// `(id, sort, goal, cell or 0, a kind to pass through or 0)`, with more such kinds streamed. By
    /// its sort, the goal is a point (0) or starts with an id (1). Returns the number of points, and
    /// streams out the distance, whether it reaches the goal, and the points.
    Route,
    /// As `Route`, and the goal may start with a kind (2). Returns 1 if there is a goal, and streams
    /// out the direction, the distance and whether it reaches the goal.
    Flow,
}
