//! The bounds on what one room may hold and do. `docs/rules.md` lists them for authors.

/// Work units that the rules of one tick may use, steps aside.
pub const TICK_UNITS: u32 = 4_000_000;
/// Work units after which one handler is stopped.
pub const HANDLER_UNITS: u32 = TICK_UNITS / 4;
/// Work units after which one step is stopped. Steps do not draw on the tick's.
pub const STEP_UNITS: u32 = HANDLER_UNITS / 4;
/// Work units for the `migrate` handler, which may have a whole room to rewrite.
pub const MIGRATE_UNITS: u32 = 100_000_000;
/// Work units for a board's `verify` function, which may have a whole game to play again.
pub const VERIFY_UNITS: u32 = 100_000_000;
/// How long after its round a solo run may go on, for the points that are still in flight.
pub const SETTLE_SECONDS: u32 = 10;
/// How far along a chain of events the seat whose command began it pays for them.
pub const SPONSORED_LINKS: u8 = 8;
/// The numbers, characters and lists in all of a room's entities and waiting events.
pub const STATE_VALUES: usize = 8_000_000;
/// Of a map's walls and zones together. Each triangle and each edge of an outline is one.
pub const MAP_PIECES: usize = 500_000;
pub const REGIONS: usize = 32;
/// Work units after which the search for one route gives up.
pub const ROUTE_UNITS: u32 = HANDLER_UNITS / 4;
/// Work units after which one flow field spreads no further.
pub const FLOW_UNITS: u32 = HANDLER_UNITS / 2;
/// The flow fields that one tick may use.
pub const FLOW_FIELDS: usize = 32;
pub const FLOW_GOALS: usize = 256;
/// The narrowest and the widest spacing, in metres, that a search for a way may ask for.
pub const CELLS: (f64, f64) = (0.125, 64.0);
pub const SEATS: u16 = 4096;
/// A room with more seats than this sends each player a part of its roster and its results.
pub const WHOLE_ROSTER: u16 = 128;
/// The best so many seats are in every part.
pub const LEADERS: usize = 16;
/// Joins and leaves. Any more wait their turn, so that a rush of them does not lengthen a tick.
pub const SEAT_CHANGES_PER_SECOND: u32 = 2000;
pub const ENTITIES: u32 = 100_000;
/// Events and timers that are waiting to be delivered.
pub const QUEUED_EVENTS: usize = 100_000;
pub const EFFECTS_PER_TICK: usize = 4096;
pub const LIST_ITEMS: u32 = 1_000_000;
pub const TEXT_CHARS: u32 = 65_536;
pub const MAP_KEY_CHARS: u32 = 64;
pub const NAME_CHARS: u32 = 24;
/// The longest reason that a refused command's sender is given.
pub const REASON_CHARS: usize = 256;
pub const LOG_LINES_PER_TICK: usize = 64;
/// The largest magnitude of a position in metres, or of a velocity in metres a second.
pub const COORDINATE: f64 = 1_000_000.0;

/// How long a body with its own timeline waits for its player's input.
pub const LATE_STEP_SECONDS: u32 = 2;

/// Of a chat message, and of an owner's announcement.
pub const CHAT_CHARS: u32 = 200;
pub const VOTE_SECONDS: u32 = 15;
/// From the start of a player's vote until they may call another.
pub const CALL_GAP_SECONDS: u32 = 30;

/// The JSON of what an AI sees.
pub const VIEW_BYTES: usize = 2048;
pub const VIEW_GAP_SECONDS: u32 = 2;
pub const GOAL_GAP_SECONDS: u32 = 3;
pub const GOAL_SECONDS: u32 = 45;
/// How long a goal that answers an ask lasts.
pub const CARRIED_GOAL_SECONDS: u32 = 60;
pub const LINE_GAP_SECONDS: u32 = 4;
pub const LINES_PER_MINUTE: u32 = 8;
/// How long an AI has to answer an ask.
pub const ANSWER_SECONDS: u32 = 4;
pub const ASK_GAP_SECONDS: u32 = 1;
/// The valid asks that one seat offers.
pub const ASK_BUTTONS: u32 = 64;
