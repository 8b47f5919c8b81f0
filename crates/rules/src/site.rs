//! A line of an author's source, for a report.

use crate::source::Place;
use crate::vm::FRAME_PREFIX;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    /// From the game's folder.
    pub file: String,
    pub line: usize,
    /// The numbered line, and below it one that points into it.
    pub excerpt: String,
}

impl Site {
    /// Splits what a handler threw into its message and the author's line that it came from.
    pub fn in_thrown(thrown: &str) -> (&str, Option<Site>) {
        let Some((message, trace)) = thrown.split_once(FRAME_PREFIX) else { return (thrown, None) };
        let frames = trace.split(FRAME_PREFIX).filter_map(|frame| {
            let (place, _column) = frame.lines().next()?.rsplit_once(':')?;
            let (file, line) = place.rsplit_once(':')?;
            Some((file, line.parse().ok()?))
        });
        let excerpt = trace.rsplit(FRAME_PREFIX).next().and_then(|last| last.split_once('\n'));
        let site = frames.min_by_key(|(file, _)| file.contains("node_modules/")).zip(excerpt);
        let site = site.map(|((file, line), (_, excerpt))| Site {
            file: file.into(),
            line,
            excerpt: excerpt.into(),
        });
        (message, site)
    }
}

impl From<Place> for Site {
    fn from(place: Place) -> Site {
        Site { file: place.file.name.clone(), line: place.line(), excerpt: place.excerpt() }
    }
}
