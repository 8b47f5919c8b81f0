//! A build's machine code is given back with it. This has a process to itself, since it reads the
//! whole process's memory map.
#![cfg(target_os = "linux")]

use std::path::Path;

use tickroom_rules::Build;

/// Those that belong to no file.
fn executable_bytes() -> u64 {
    let size = |line: &str| {
        let [range, "r-xp" | "rwxp", _, _, "0", ..] = Vec::from_iter(line.split(' '))[..] else {
            return None;
        };
        let (start, end) = range.split_once('-')?;
        Some(u64::from_str_radix(end, 16).ok()? - u64::from_str_radix(start, 16).ok()?)
    };
    std::fs::read_to_string("/proc/self/maps").unwrap().lines().filter_map(size).sum()
}

#[test]
fn machine_code_lasts_as_long_as_its_build_or_a_room_of_it() {
    let before = executable_bytes();
    let game = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/coins");
    let build = Build::load(&game).unwrap();
    let (runner, loaded) = (build.runner(), executable_bytes());
    assert!(loaded > before);

    drop(build);
    assert_eq!(executable_bytes(), loaded);
    drop(runner);
    assert_eq!(executable_bytes(), before);
}
