//! An edition is a build as one version of Tickroom served it: the page with its SDK and its engine,
//! and the sources. A replay is watched on its own edition, so no deploy or upgrade can spoil it.
//!
//! Files are stored by their contents, so an edition costs only what differs from the others.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicI64;

use bytes::Bytes;
use xxhash_rust::xxh64::{Xxh64, xxh64};

use crate::Release;
use crate::players::Db;
use crate::players::tables::args;
use crate::release::JAVASCRIPT;

/// A piece of the sources' archive has no `content_type`, and is never served.
pub(crate) const TABLES: &str = "
    CREATE TABLE editions (
        game TEXT NOT NULL,
        id TEXT NOT NULL,
        build TEXT NOT NULL,
        wanted_until_ms BIGINT NOT NULL,
        PRIMARY KEY (game, id)
    );
    CREATE INDEX editions_in_order ON editions (game, wanted_until_ms);
    CREATE TABLE edition_files (
        game TEXT NOT NULL,
        edition TEXT NOT NULL,
        path TEXT NOT NULL,
        content_type TEXT NOT NULL,
        hash TEXT NOT NULL,
        PRIMARY KEY (game, edition, path)
    );
    CREATE INDEX edition_files_by_hash ON edition_files (game, hash);
    CREATE TABLE contents (
        game TEXT NOT NULL,
        hash TEXT NOT NULL,
        body BYTEA NOT NULL,
        PRIMARY KEY (game, hash)
    );";

pub(crate) struct Edition {
    pub id: String,
    build: String,
    /// By path: the type, the hash and the body.
    files: BTreeMap<String, (String, String, Bytes)>,
    /// Until when the database is known to keep it.
    pub wanted_until_ms: AtomicI64,
}

impl Edition {
    pub fn of(release: &Release) -> Edition {
        let file = |content_type: &str, body: Bytes| {
            (content_type.to_owned(), format!("{:016x}-{:x}", xxh64(&body, 0), body.len()), body)
        };
        let mut files = BTreeMap::new();
        for (path, content_type, body) in release.contents(false) {
            files.insert(path.to_owned(), file(content_type, body));
        }
        // A view on another site brings its own client, which may be of another version by now.
        if !files.contains_key("_tickroom/client.js") {
            for (path, code) in tickroom_rules::client_files() {
                files.insert(path.to_owned(), file(JAVASCRIPT, code.into()));
            }
        }
        for (at, piece) in release.build.archive_pieces().into_iter().enumerate() {
            files.insert(format!("_tickroom/source/{at:06}"), file("", Bytes::from_owner(piece)));
        }
        let mut hasher = Xxh64::new(0);
        for (path, (_, hash, _)) in &files {
            hasher.update(format!("{path}\0{hash}\0").as_bytes());
        }
        let (id, build) = (format!("{:016x}", hasher.digest()), release.build.hash_hex());
        Edition { id, build, files, wanted_until_ms: AtomicI64::new(0) }
    }

    /// Stores it if need be. It stays until this time, and for as long as a replay names it.
    pub async fn keep(&self, db: &mut Db<'_>, until_ms: i64) -> sqlx::Result<()> {
        let sql = "UPDATE editions SET wanted_until_ms = CASE WHEN wanted_until_ms > $3
            THEN wanted_until_ms ELSE $3 END WHERE game = $1 AND id = $2";
        if db.run(sql, args![self.id, until_ms]).await? > 0 {
            return Ok(());
        }
        db.run(
            "INSERT INTO editions VALUES ($1, $2, $3, $4)",
            args![self.id, self.build, until_ms],
        )
        .await?;
        for (path, (content_type, hash, body)) in &self.files {
            let sql = "SELECT count(*) FROM contents WHERE game = $1 AND hash = $2";
            if db.count(sql, args![*hash]).await? == 0 {
                db.run("INSERT INTO contents VALUES ($1, $2, $3)", args![*hash, &body[..]]).await?;
            }
            let sql = "INSERT INTO edition_files VALUES ($1, $2, $3, $4, $5)";
            db.run(sql, args![self.id, *path, *content_type, *hash]).await?;
        }
        Ok(())
    }
}

/// Where an edition is served, below the game.
pub(super) fn folder(edition: &str) -> String {
    format!("_tickroom/editions/{edition}/")
}

/// The type and the hash of a file that browsers may have.
pub(super) async fn find(
    db: &mut Db<'_>,
    edition: &str,
    path: &str,
) -> sqlx::Result<Option<(String, String)>> {
    let sql = "SELECT content_type, hash FROM edition_files
        WHERE game = $1 AND edition = $2 AND path = $3 AND content_type <> ''";
    db.one(sql, args![edition, path]).await
}

pub(super) async fn body(db: &mut Db<'_>, hash: &str) -> sqlx::Result<Vec<u8>> {
    let found =
        db.one("SELECT body FROM contents WHERE game = $1 AND hash = $2", args![hash]).await?;
    found.map(|(body,)| body).ok_or(sqlx::Error::RowNotFound)
}

/// What `Build::from_archive` takes. It is empty if the edition is not kept.
pub(crate) async fn archive(db: &mut Db<'_>, edition: &str) -> sqlx::Result<Vec<u8>> {
    let sql =
        "SELECT hash FROM edition_files WHERE game = $1 AND edition = $2 AND content_type = ''
        ORDER BY path";
    let mut archive = Vec::new();
    for (hash,) in db.all::<(String,)>(sql, args![edition]).await? {
        archive.extend(body(db, &hash).await?);
    }
    Ok(archive)
}

/// One that neither a ticket nor a replay needs.
pub(crate) async fn unwanted(db: &mut Db<'_>, now_ms: i64) -> sqlx::Result<Option<String>> {
    let sql = "SELECT id FROM editions WHERE game = $1 AND wanted_until_ms < $2
        AND NOT EXISTS (SELECT 1 FROM replays WHERE game = $1 AND edition = editions.id) LIMIT 1";
    Ok(db.one(sql, args![now_ms]).await?.map(|(id,)| id))
}

pub(crate) async fn remove(db: &mut Db<'_>, edition: &str) -> sqlx::Result<()> {
    for sql in [
        "DELETE FROM contents WHERE game = $1
            AND hash IN (SELECT hash FROM edition_files WHERE game = $1 AND edition = $2)
            AND NOT EXISTS (SELECT 1 FROM edition_files AS other
                WHERE other.game = $1 AND other.hash = contents.hash AND other.edition <> $2)",
        "DELETE FROM edition_files WHERE game = $1 AND edition = $2",
        "DELETE FROM editions WHERE game = $1 AND id = $2",
    ] {
        db.run(sql, args![edition]).await?;
    }
    Ok(())
}
