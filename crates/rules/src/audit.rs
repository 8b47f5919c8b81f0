//! What `tickroom check` needs of a build: runners whose every write the engine sees, and the
//! author's line for a handler.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use oxc_sourcemap::SourceMap;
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
        let native = Arc::new(self.native.for_audit());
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

    /// Where a place in one of the page's modules, counted from 1, came from.
    pub fn site_in_page(&self, path: &str, line: u32, column: u32) -> Option<Site> {
        let printed = str::from_utf8(&self.page.get(path)?.body).ok()?;
        let (_, map) = printed.rsplit_once("//# sourceMappingURL=")?;
        let json = BASE64_STANDARD.decode(map.split_once("base64,")?.1.trim()).ok()?;
        let map = SourceMap::from_json_string(str::from_utf8(&json).ok()?).ok()?;
        let place = (line.checked_sub(1)?, column.checked_sub(1)?);
        let before = map.get_tokens().filter(|it| (it.get_dst_line(), it.get_dst_col()) <= place);
        let token = before.last()?;
        let file = SourceFile::new(path, map.get_source_content(token.get_source_id()?)?);
        Some(file.place_at(token.get_src_line() as usize, token.get_src_col() as usize).into())
    }

    /// The path from the game's folder of each file that it was built from.
    pub fn source_names(&self) -> impl Iterator<Item = &str> {
        self.sources.files.keys().map(String::as_str)
    }
}
