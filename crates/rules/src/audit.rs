//! What `tickroom check` needs of a build: runners whose every write the engine sees, and the
//! author's line for a handler.

use std::sync::Arc;

use tickroom_engine::Runner;

use crate::native::{Native, Tiered};
use crate::source::SourceFile;
use crate::vm::{Image, Interpreter};
use crate::{Build, Site, declaration_site};

/// A build's handlers, compiled so that they round no value themselves.
pub struct Auditable {
    native: Arc<Native>,
    image: Arc<Image>,
}

impl Auditable {
    /// It reaches the same states as the build's own, for the same work units.
    pub fn runner(&self) -> Box<dyn Runner> {
        let interpreter = Interpreter::new(Arc::clone(&self.image));
        Box::new(Tiered { native: Arc::clone(&self.native), interpreter })
    }
}

impl Build {
    /// The compiler recurses, so call this on a thread with [`Build::STACK_BYTES`].
    pub fn auditable(&self) -> Auditable {
        let native = Arc::new(self.native.for_audit(&self.shapes));
        Auditable { native, image: Arc::clone(&self.image) }
    }

    /// Where the handler with this key path, such as `rules.kinds.tank.tick`, is written.
    pub fn site_of(&self, handler: &str) -> Option<Site> {
        let (module, path) = handler.split_once('.')?;
        let name = format!("{module}.ts");
        let bytes = self.sources.files.get(self.sources.links.get(&name).unwrap_or(&name))?;
        let file = SourceFile::new(name, &String::from_utf8_lossy(bytes));
        let path = Vec::from_iter(path.split('.').map(str::to_owned));
        Some(declaration_site::in_module(&file, None, &path).into())
    }

    /// The path from the game's folder of each file that it was built from.
    pub fn source_names(&self) -> impl Iterator<Item = &str> {
        self.sources.files.keys().map(String::as_str)
    }
}
