//! What the user is told of refusals: at the end, in the log, and on a terminal.

use std::fs;

use crate::fixture::Fixture;
use crate::network::{stderr, with_programs};

#[test]
fn a_failed_command_is_told_the_flags_for_the_paths_that_the_host_has() {
    for fixture in Fixture::both() {
        let (home, log) = (fixture.home.display(), fixture.home.join("log"));
        fixture.on_host("mkdir ../../data; touch '../../data/a b'");
        let script = format!("cat '{home}/data/a b' {home}/absent; echo >{home}/data/new");
        let flags = ["--log", log.to_str().unwrap()];
        let remedies = format!("refused: --read '{home}/data/a b'");
        let failed = fixture.shell(&flags, &script);
        assert!(stderr(&failed).contains(&remedies), "{failed:?}");
        assert!(!stderr(&failed).contains("--read {home}/absent"), "{failed:?}");
        assert!(fs::read_to_string(&log).unwrap().contains("data/a b; allow it with --read"));
        let read_only = fixture.shell(&["--read", "../../data"], &script);
        assert!(
            stderr(&read_only).ends_with(&format!("refused: --write {home}/data\n")),
            "{read_only:?}"
        );
        assert!(!fixture.said(&[], &format!("({script}); true")).contains("--read"));
    }
}

#[test]
fn nothing_is_written_over_a_full_screen_program() {
    for fixture in with_programs(&["script"]) {
        fs::write(fixture.workspace.join(".env"), "A=b").unwrap();
        let inner = "stty raw; cat .env; stty sane; echo last";
        let line = format!("{} run -- sh -c '{inner}'", env!("CARGO_BIN_EXE_mcpeval-sandbox"));
        let screen = fixture.on_host(&format!("script -qec \"{line}\" /dev/null"));
        let (during, after) = screen.split_once("last").unwrap();
        assert!(!during.contains("warning") && after.contains("--unprotect .env"), "{screen}");
        let log = fixture.on_host("cat ~/.local/state/mcpeval-sandbox/refusals.log");
        assert!(log.contains("--unprotect .env"), "{log}");
    }
}
