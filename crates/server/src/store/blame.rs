//! Remembers which rooms were running code when the process died.
//!
//! The file `running` is mapped into memory, so marking a room is one store and no system call,
//! and the mark outlives the process however it ends. It is a row of cells, each with one number:
//! first the run that is going on (zero after a clean stop), then each worker's room (or zero).
#![allow(unsafe_code)]

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use memmap2::MmapRaw;

use super::StoreError;
use super::folder::unusable;

/// Wide enough that no two workers write to one cache line.
const CELL_BYTES: usize = 128;

pub(crate) struct Markers {
    map: Arc<MmapRaw>,
    /// The cells as the last run left them.
    found: Vec<i64>,
}

impl Markers {
    pub fn open(folder: &Path, workers: usize) -> Result<Markers, StoreError> {
        let open = || -> io::Result<Markers> {
            let path = folder.join("running");
            let mut file = File::options().create(true).read(true).append(true).open(&path)?;
            let bytes = fs::read(&path)?;
            // Real zeros, not a hole: on a full disk, the first store to a hole kills the process.
            file.write_all(&vec![0; ((workers + 1) * CELL_BYTES).saturating_sub(bytes.len())])?;

            let cells = bytes.chunks(CELL_BYTES).filter_map(|cell| cell.first_chunk());
            let found = cells.map(|cell| i64::from_ne_bytes(*cell)).collect();
            let map = MmapRaw::map_raw(&File::options().read(true).write(true).open(&path)?)?;
            Ok(Markers { map: Arc::new(map), found })
        };
        open().map_err(|error| unusable(folder, error))
    }

    /// The instances of the rooms that were running code when the last run died. `None` if it
    /// stopped cleanly, or if the file is of another run.
    pub(super) fn suspects(&self, is_last: impl Fn(i64) -> bool) -> Option<Vec<i64>> {
        let (&run, rooms) = self.found.split_first()?;
        let marked = rooms.iter().copied().filter(|instance| *instance != 0);
        (run != 0 && is_last(run)).then(|| marked.collect())
    }

    pub(super) fn begin_run(&self, run: i64) {
        for index in 1..self.map.len() / CELL_BYTES {
            self.cell(index).set(0);
        }
        self.cell(0).set(run);
    }

    pub fn end_run(&self) {
        self.cell(0).set(0);
    }

    pub fn of_worker(&self, index: usize) -> Marker {
        self.cell(index + 1)
    }

    fn cell(&self, index: usize) -> Marker {
        assert!((index + 1) * CELL_BYTES <= self.map.len(), "the file has a cell for each worker");
        Marker { map: Arc::clone(&self.map), offset: index * CELL_BYTES }
    }
}

pub(crate) struct Marker {
    map: Arc<MmapRaw>,
    offset: usize,
}

impl Marker {
    /// Runs a room's code, with that room to blame if the process dies meanwhile.
    pub fn around<T>(&self, instance: i64, code: impl FnOnce() -> T) -> T {
        /// Clears the mark after a panic too.
        struct Marked<'a>(&'a Marker);
        impl Drop for Marked<'_> {
            fn drop(&mut self) {
                self.0.set(0);
            }
        }

        self.set(instance);
        let _marked = Marked(self);
        code()
    }

    fn set(&self, value: i64) {
        // SAFETY: `Markers::cell` checked that the cell lies in the map, which `self` keeps alive.
        // Maps start on a page, so the cell is aligned. This is the only access to it: the
        // folder's lock keeps other servers out.
        let cell = unsafe { AtomicI64::from_ptr(self.map.as_mut_ptr().add(self.offset).cast()) };
        cell.store(value, Ordering::SeqCst);
    }
}
