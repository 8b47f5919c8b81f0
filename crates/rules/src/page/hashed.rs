//! Gives what a page loads an address with its hash in it, such as `view.5f1c0e9ab3d27764.ts`.
//!
//! Only the HTML is rewritten: its tags name the hashed addresses, and an import map leads every
//! import to one. So a script keeps its bytes and its folder, a change to one file changes no other's
//! address, and a module is one instance however it is reached. The client looks its Wasm up there too.

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::{Map, Value};
use xxhash_rust::xxh64::xxh64;

use super::html::{self, Tag};
use super::modules::relative_url;
use super::{path_of, resolve};
use crate::lists;

const HASH_DIGITS: usize = 16;

type Bodies<'a> = BTreeMap<&'a str, &'a [u8]>;

#[derive(Default)]
pub struct Hashed {
    paths: BTreeMap<String, String>,
    pages: BTreeMap<String, String>,
}

impl Hashed {
    /// Takes the path and the body of everything that is served.
    pub fn new<'a>(files: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Hashed {
        let (files, mut hashed) = (Bodies::from_iter(files), Hashed::default());
        for (&name, body) in files.iter().filter(|(name, _)| name.ends_with(".html")) {
            let Ok(text) = str::from_utf8(body) else { continue };
            let mut document = Document { name, files: &files, paths: &mut hashed.paths };
            hashed.pages.extend(document.rewrite(text).map(|html| (name.to_owned(), html)));
        }
        hashed
    }

    /// The hashed path of a file, if some page names it by one.
    pub fn path_of(&self, path: &str) -> Option<&str> {
        self.paths.get(path).map(String::as_str)
    }

    /// The HTML to serve in place of a page's own.
    pub fn page(&self, path: &str) -> Option<&str> {
        self.pages.get(path).map(String::as_str)
    }

    /// The path that a hashed one was made from.
    pub fn plain_path(hashed: &str) -> Option<String> {
        let (rest, extension) = hashed.rsplit_once('.')?;
        let (stem, hash) = rest.rsplit_once('.')?;
        let is_hash = hash.len() == HASH_DIGITS && hash.bytes().all(|it| it.is_ascii_hexdigit());
        is_hash.then(|| format!("{stem}.{extension}"))
    }
}

struct Document<'a> {
    name: &'a str,
    files: &'a Bodies<'a>,
    paths: &'a mut BTreeMap<String, String>,
}

impl Document<'_> {
    /// `None` for a page whose addresses start elsewhere, or whose policy may forbid an import map.
    fn rewrite(&mut self, text: &str) -> Option<String> {
        let tags = html::tags(text);
        let has_policy = |tag: &Tag| tag.has("http-equiv", "content-security-policy");
        if tags
            .iter()
            .any(|tag| has_policy(tag) || (tag.name == "base" && tag.get("href").is_some()))
        {
            return None;
        }
        let mut own_maps = tags.iter().filter(|tag| tag.is_script("importmap"));
        let own_map = own_maps.next();
        let mut map = match own_map {
            Some(_) if own_maps.next().is_some() => return None,
            Some(tag) => serde_json::from_str(&text[tag.text.clone()]).ok()?,
            None => Map::new(),
        };

        let mut edits: Vec<(Range<usize>, String)> = Vec::new();
        let mut unhashed = Vec::new();
        if tags.iter().any(|tag| tag.is_script("module")) {
            unhashed = self.extend(&mut map)?;
            let json = Value::Object(map).to_string().replace('<', "\\u003c");
            let first =
                tags.iter().find(|it| it.name == "script" || it.has("rel", "modulepreload"))?;
            edits.push(match own_map {
                Some(tag) => (tag.text.clone(), json),
                None => (
                    first.span.start..first.span.start,
                    format!("<script type=\"importmap\">{json}</script>"),
                ),
            });
        }
        for tag in &tags {
            let is_loaded =
                ["stylesheet", "icon", "modulepreload"].iter().any(|it| tag.has("rel", it));
            let attribute = match tag.name.as_str() {
                "script" | "img" => "src",
                "link" if is_loaded => "href",
                _ => continue,
            };
            if let Some(address) = tag.get(attribute).and_then(|it| self.address(it, &unhashed)) {
                edits.push((tag.span.clone(), tag.with(attribute, &address)));
            }
        }
        Some(html::edited(text, edits))
    }

    /// Adds every script to an import map, and leads the author's entries to hashed addresses too.
    /// An entry for a whole folder cannot be, so those folders are left alone, and are returned.
    fn extend(&mut self, map: &mut Map<String, Value>) -> Option<Vec<String>> {
        let folders = targets(map).into_iter().filter(|target| target.ends_with('/'));
        let folders = Vec::from_iter(folders.filter_map(|target| resolve(self.name, target)));
        for target in targets(map) {
            if let Some(address) = self.address(target, &folders) {
                *target = address;
            }
        }
        let imports = map.entry("imports").or_insert(Map::new().into()).as_object_mut()?;
        let is_code = |path: &str| {
            let extension = path.rsplit('.').next().unwrap_or_default();
            lists("ts tsx mts js mjs jsx wasm", extension)
        };
        for path in self.files.keys().filter(|path| is_code(path)) {
            let plain = relative_url(self.name, path);
            if let Some(address) = self.address(&plain, &folders) {
                imports.entry(plain).or_insert(address.into());
            }
        }
        Some(folders)
    }

    /// The hashed form of an address in this page, if it is that of a file outside `unhashed`.
    fn address(&mut self, address: &str, unhashed: &[String]) -> Option<String> {
        let path = resolve(self.name, address)?;
        let body = self.files.get(path.as_str())?;
        let (stem, extension) = path.rsplit_once('.').filter(|(_, last)| !last.contains('/'))?;
        if extension == "html" || unhashed.iter().any(|folder| path.starts_with(folder)) {
            return None;
        }
        let hashed = self.paths.entry(path.clone());
        let hashed = hashed
            .or_insert_with(|| format!("{stem}.{:0HASH_DIGITS$x}.{extension}", xxh64(body, 0)));
        Some(relative_url(self.name, hashed) + &address[path_of(address).len()..])
    }
}

/// The addresses in an import map's `imports` and `scopes`.
fn targets(map: &mut Map<String, Value>) -> Vec<&mut String> {
    let tables = map.iter_mut().filter(|(key, _)| *key != "integrity");
    let (mut pending, mut found) = (Vec::from_iter(tables.map(|(_, table)| table)), Vec::new());
    while let Some(value) = pending.pop() {
        match value {
            Value::String(target) => found.push(target),
            Value::Object(table) => pending.extend(table.values_mut()),
            _ => {}
        }
    }
    found
}
