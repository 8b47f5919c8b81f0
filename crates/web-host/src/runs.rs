//! The exports that drive a [`Solo`].

use tickroom_engine::Runner;
use tickroom_room::replay::{Replay, Touch};
use tickroom_room::{Refusal, Solo, View};

use crate::buffers::{BYTES_OUT, NUMBERS, NUMBERS_OUT};
use crate::given::{self, read_options, refuse, time};
use crate::hosting::HostRunner;
use crate::script::PageRunner;
use crate::stage::{Stage, drawing, with_stage};

fn with_run<T: Default>(act: impl FnOnce(&mut Solo) -> T) -> T {
    with_stage(|stage| stage.run.as_mut().map(act).unwrap_or_default())
}

/// Takes the seed and the options in the numbers. Zero, with a refusal, on failure.
#[unsafe(no_mangle)]
extern "C" fn start() -> u32 {
    with_stage(|Stage { schema, run, showing, .. }| {
        let mut seed = [0; 32];
        let options = NUMBERS.with_borrow(|numbers| {
            let mut stream = &numbers[..];
            seed.fill_with(|| stream.split_off_first().map_or(0, |byte| *byte as u8));
            read_options(schema, &mut stream)
        });
        let options = options.map_err(|error| Refusal::BadOptions.worded(error.to_string()));
        let runners: [Box<dyn Runner>; 2] = [Box::new(HostRunner), Box::new(PageRunner)];
        match options.and_then(|options| Solo::new(schema.clone(), runners, seed, options)) {
            Ok(solo) => {
                (*run, *showing) = (Some(solo), None);
                1
            }
            Err(refusal) => refuse(&refusal, &refusal.to_string()),
        }
    })
}

#[unsafe(no_mangle)]
extern "C" fn advance(ms: f64) {
    with_run(|run| run.advance(time(ms)));
}

#[unsafe(no_mangle)]
extern "C" fn settle() {
    with_run(Solo::settle);
}

/// Takes the controls in the numbers.
#[unsafe(no_mangle)]
extern "C" fn set_input() {
    with_run(|run| NUMBERS.with_borrow(|values| run.set_input(values)));
}

#[unsafe(no_mangle)]
extern "C" fn release_controls() {
    with_run(Solo::release_controls);
}

#[unsafe(no_mangle)]
extern "C" fn command(command: u32) -> u32 {
    with_stage(|Stage { schema, run, .. }| {
        given::command(schema, command, |args| run.as_mut()?.command(command as u16, args))
    })
}

#[unsafe(no_mangle)]
extern "C" fn point(x: f64, y: f64, touch: u32) {
    with_run(|run| run.point([x, y], Touch::numbered(touch).unwrap_or_default()));
}

/// Leaves what to draw in the numbers. With `whole`, that is all of a run that has settled.
#[unsafe(no_mangle)]
extern "C" fn draw_run(whole: u32) {
    with_stage(|Stage { schema, run, .. }| {
        let Some(run) = run else { return };
        drawing(schema, |drawing| {
            if whole == 0 {
                run.draw(drawing);
            } else {
                run.replica().world().entities().for_each(|entity| drawing.enter(entity));
            }
            drawing.end(run.replica());
        });
    });
}

/// Once the run has ended, leaves its score in the numbers and returns 1; or 2 if that is final.
#[unsafe(no_mangle)]
extern "C" fn outcome() -> u32 {
    with_run(|run| {
        let Some(ending) = run.ending() else { return 0 };
        NUMBERS_OUT.set(vec![ending.readings[0]]);
        1 + u32::from(run.has_settled())
    })
}

/// Leaves the run's file in the bytes, and returns its length.
#[unsafe(no_mangle)]
extern "C" fn serialize() -> usize {
    let file = with_stage(|Stage { build, run, .. }| {
        run.as_ref()
            .map(|run| Replay { build: *build, ..run.replay() }.encode())
            .unwrap_or_default()
    });
    let length = file.len();
    BYTES_OUT.set(file);
    length
}

/// Leaves a message of chat in the bytes, and returns its length.
#[unsafe(no_mangle)]
extern "C" fn take_talk() -> usize {
    BYTES_OUT.with_borrow_mut(|bytes| {
        bytes.clear();
        with_run(|run| run.poll_talk(bytes));
        bytes.len()
    })
}
