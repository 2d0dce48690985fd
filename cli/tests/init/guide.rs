//! Follows docs/guide.md: writes its files, applies its changes and runs its commands.

use itertools::Itertools;

use crate::{Desk, assert_has};

#[test]
fn the_guide_does_what_it_says() {
    let desk = Desk::new();
    desk.write_crate(".", "bank", "", "");
    let mut commands = 0;
    for block in include_str!("../../../docs/guide.md").split("```").skip(1).step_by(2) {
        let (heading, text) = block.split_once('\n').unwrap();
        match heading.split_once(" file=") {
            Some(("diff", file)) => {
                let side = |left_out| {
                    text.lines().filter(|it| !it.starts_with(left_out)).map(|it| &it[1..]).join("\n")
                };
                let (before, old) = (desk.read(file), side('+'));
                assert_has(&before, &[&old]);
                desk.write(file, &before.replace(&old, &side('-')));
            }
            Some((_, file)) => desk.write(file, text),
            None => {
                for session in text.split("$ ").skip(1) {
                    commands += 1;
                    run(&desk, session);
                }
            }
        }
    }
    assert!(commands > 5);
}

/// A command, and lines that it prints.
fn run(desk: &Desk, session: &str) {
    let (command, shown) = session.split_once('\n').unwrap();
    match command.strip_prefix("rm -r ") {
        Some(folder) => std::fs::remove_dir_all(desk.path(folder)).unwrap(),
        None => {
            let status = i32::from(shown.starts_with("error:"));
            let printed = desk.adtfuzz("", command.strip_prefix("adtfuzz ").unwrap(), status);
            assert_has(&printed, &shown.lines().collect_vec());
        }
    }
}
