//! Every command, on a game that was saved on Windows and has come through a Mac.

use std::fs;

use crate::support::{Player, Scratch, get, get_text};

const GAMES: &str = "Mes jeux d'e\u{301}te\u{301} 100% #1";
const GAME: &str = "Mes jeux d'e\u{301}te\u{301} 100% #1/Cafe\u{301} cre\u{300}me";

fn saved() -> Scratch {
    let scratch = Scratch::with_games(&[GAME]);
    scratch.write(&format!("{GAME}/index.html"), "<script type=module src='vue é.ts'></script>\n");
    scratch.write(&format!("{GAME}/vue e\u{301}.ts"), "console.log('first');\n");
    for file in fs::read_dir(scratch.path(GAME)).unwrap().map(|entry| entry.unwrap().path()) {
        let text = fs::read_to_string(&file).unwrap().replace('\n', "\r\n");
        fs::write(file, format!("\u{feff}{text}")).unwrap();
    }
    scratch
}

#[test]
fn it_is_built_exported_served_deployed_and_backed_up() {
    let scratch = saved();
    assert!(
        scratch
            .run(&["build", GAME, "--out", "bâti 1"])
            .succeeded()
            .starts_with("Café crème builds")
    );
    scratch.run(&["export", GAME, "--out", "publié 1"]).succeeded();
    assert!(scratch.read("publié 1/vue é.ts.js").contains("first"));

    let (server, url) = scratch.host("serve", GAMES);
    assert!(url.ends_with("/Caf%C3%A9%20cr%C3%A8me/"), "{url}");
    let _player = Player::join(&url);
    assert_eq!(get(&format!("{}vue%20e%CC%81.ts", url.replace("%C3%A9", "e%CC%81"))).0, 200);

    server.stderr.next_with("listening on");
    scratch.write(&format!("{GAME}/vue e\u{301}.ts"), "console.log('second');");
    scratch.run(&["deploy", GAME]).succeeded();
    assert!(get_text(&format!("{url}vue%20%C3%A9.ts")).contains("second"));
    scratch.run(&["deploy", GAMES, "--rollback", "--game", "Cafe\u{301} cre\u{300}me"]).succeeded();
    assert!(get_text(&format!("{url}vue%20%C3%A9.ts")).contains("first"));
    scratch.run(&["backup", GAMES, "--out", "copie d'été"]).succeeded();
}

#[test]
fn dev_sees_its_saves_and_names_their_mistakes() {
    let scratch = saved();
    let (dev, url) = scratch.host("dev", GAME);
    let _player = Player::join(&url);
    scratch.write(&format!("{GAME}/vue e\u{301}.ts"), "\u{feff}// é\r\nconst = 1;\r\n");
    dev.stderr.next_with("vue é.ts:2:7");
}
