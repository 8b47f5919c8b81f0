//! Why a build failed: the cause, the place and the remedy.

use std::fmt::{self, Display};
use std::sync::Arc;

use miette::{Diagnostic, LabeledSpan, NamedSource, SourceCode};
use oxc_diagnostics::Diagnostics;
use oxc_span::Span;

use crate::source::{Place, SourceFile};

pub(crate) type Result<T> = std::result::Result<T, BuildError>;

/// A fault in a game's files. `Display` gives the cause alone; see [`BuildError::render_plain`].
#[derive(Debug)]
pub struct BuildError {
    message: String,
    remedy: Option<String>,
    site: Option<Box<Site>>,
}

#[derive(Debug)]
struct Site {
    place: Place,
    source: NamedSource<String>,
}

impl BuildError {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), remedy: None, site: None }
    }

    pub(crate) fn at(mut self, place: Place) -> Self {
        let source = NamedSource::new(&place.file.name, place.file.text.clone());
        self.site = Some(Box::new(Site { place, source }));
        self
    }

    pub(crate) fn remedy(mut self, remedy: impl Into<String>) -> Self {
        self.remedy = Some(remedy.into());
        self
    }

    /// Fails with the first error that oxc reported, if any. Later ones tend to follow from it.
    pub(crate) fn from_oxc(file: &Arc<SourceFile>, diagnostics: &Diagnostics) -> Result<()> {
        let Some(first) = diagnostics.errors().next() else { return Ok(()) };
        let label = first.labels.iter().find(|label| label.primary()).or(first.labels.last());
        let span = label.map_or(Span::empty(0), |label| label.span());
        let mut error = Self::new(first.message.as_ref()).at(file.place(span));
        error.remedy = first.help.as_deref().map(str::to_owned);
        Err(error)
    }

    /// The place, cause, excerpt and remedy as plain text, for a log or a page.
    pub fn render_plain(&self) -> String {
        let mut text = match &self.site {
            Some(site) => format!("{}: {}\n{}", site.place, self.message, site.place.excerpt()),
            None => self.message.clone(),
        };
        if let Some(remedy) = &self.remedy {
            text += &format!("\nhelp: {remedy}");
        }
        text
    }
}

impl Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for BuildError {}

impl Diagnostic for BuildError {
    fn help(&self) -> Option<Box<dyn Display + '_>> {
        Some(Box::new(self.remedy.as_ref()?))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(&self.site.as_ref()?.source)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        let place = &self.site.as_ref()?.place;
        Some(Box::new(std::iter::once(LabeledSpan::underline(place.start..place.end))))
    }
}
