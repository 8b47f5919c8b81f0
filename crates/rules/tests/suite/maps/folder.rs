//! Which files a map may read, and that archives and browsers get them.

use tickroom_rules::Build;

use super::{convert, folder, game, saved_text};
use crate::assert_has;

#[test]
fn an_archive_and_a_page_hold_what_a_map_needs() {
    let levels = [
        ("map: './level.tmx'", &["level.tmx", "terrain.tsx", "terrain.png", "coin.tx"][..]),
        ("map: './my level.gltf', dimensions: 3", &["my level.gltf", "my level.bin"]),
    ];
    for (declarations, needed) in levels {
        let dir = folder(&[("game.ts", &*game(declarations)), ("secret.tsx", "<tileset/>")]);
        let original = Build::load(dir.path()).unwrap();
        drop(dir);
        let unpacked = Build::from_archive(&original.archive()).unwrap();
        assert_eq!(unpacked.page_hash, original.page_hash);
        for name in needed {
            let served = &unpacked.page.get(name).expect(name).body;
            assert_eq!(served[..], std::fs::read(super::saved().join(name)).unwrap());
        }
        assert!(unpacked.page.get("secret.tsx").is_none());
    }
}

#[test]
fn a_map_reads_nothing_outside_the_folder_and_nothing_private() {
    let tileset = saved_text("terrain.tsx");
    let dir = folder(&[("game/.hidden/a.tsx", &tileset), ("game/rules.ts", &tileset)]);
    let (root, game) = (dir.path(), dir.path().join("game"));
    let refusal = |source: &str| {
        let level = saved_text("level.tmx").replace("terrain.tsx", source);
        std::fs::write(game.join("a.tmx"), level).unwrap();
        convert(&game, "a.tmx", 2).unwrap_err()
    };
    for outside in ["../terrain.tsx", root.join("terrain.tsx").to_str().unwrap()] {
        assert_has(&refusal(outside), &["is outside the game's folder"]);
    }
    for private in [".hidden/a.tsx", "rules.ts"] {
        assert_has(&refusal(private), &["is a file that browsers are not given"]);
    }
    assert_has(&convert(&game, "../level.tmx", 2).unwrap_err(), &["is outside the game's folder"]);
    #[cfg(unix)]
    for (link, target, fault) in [
        ("out.tsx", "../terrain.tsx", "is a link that leaves"),
        ("in.tsx", "rules.ts", "browsers are not given"),
    ] {
        std::os::unix::fs::symlink(target, game.join(link)).unwrap();
        assert_has(&refusal(link), &[fault]);
    }
}
