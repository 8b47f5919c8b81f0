//! `dev --lan`, in a network namespace of its own, which nothing else can reach.

use std::process::Command;

use crate::support::{Running, Scratch};

fn dev_on(addresses: &[&str], scratch: &Scratch) -> Running {
    let setup =
        String::from_iter(addresses.iter().map(|it| format!("ip address add {it} dev lo && ")));
    let script =
        format!("PATH=$PATH:/sbin; ip link set lo up && {setup}exec \"$0\" dev dots --lan");
    let mut command = Command::new("unshare");
    command.args(["-rn", "sh", "-c", &script, env!("CARGO_BIN_EXE_tickroom")]);
    Running::start(command.current_dir(scratch.path("")))
}

/// Reads the lines as a camera would on a dark terminal.
fn scan(lines: &[Vec<char>]) -> String {
    const SCALE: usize = 4;
    let is_dark = |x: usize, y: usize| {
        let half = ['▀', '▄'][y / SCALE % 2];
        ![half, '█'].contains(&lines[y / SCALE / 2][x / SCALE])
    };
    let mut picture = rqrr::PreparedImage::prepare_from_bitmap(
        lines[0].len() * SCALE,
        lines.len() * 2 * SCALE,
        is_dark,
    );
    picture.detect_grids()[0].decode().unwrap().1
}

#[test]
fn the_qr_code_leads_to_the_game_on_the_home_network_and_the_console_stays_local() {
    let scratch = Scratch::with_games(&["dots"]);
    let dev = dev_on(&["10.8.0.2/24", "192.168.7.2/24"], &scratch);
    assert!(dev.stdout.next_with("console ").starts_with("console http://127.0.0.1:"));
    assert_eq!(dev.stdout.next_with("network"), "on your network: http://192.168.7.2:7420/dots/");
    assert!(dev.stdout.next_with("another").ends_with("http://10.8.0.2:7420/dots/"));

    let next_line = || Vec::from_iter(dev.stdout.next_with("").chars());
    let mut lines = vec![next_line()];
    while lines.len() * 2 < lines[0].len() {
        lines.push(next_line());
    }
    assert_eq!(scan(&lines), "http://192.168.7.2:7420/dots/");
}

#[test]
fn with_no_network_it_says_so() {
    let scratch = Scratch::with_games(&["dots"]);
    dev_on(&[], &scratch).stderr.next_with("on no network");
}
