//! A path is judged as its client would read it.

use std::os::unix::fs::symlink;

use super::Effect::{Blocked, Runs};
use super::*;

fn project() -> HookFixture {
    let fixture = with_coding_profile();
    for file in ["shop/.gemini/settings.json", "shop/src/app.py", "shop/@types/.gemini/notes.md"] {
        save(&fixture.0, file, "old");
    }
    fixture
}

fn effect(fixture: &HookFixture, client: &str, tool: &str, input: Value) -> Effect {
    let mut event = before("s", tool, input);
    event["cwd"] = json!(fixture.0.path("shop"));
    fixture.send(client, event).effect(client)
}

#[test]
fn gemini_drops_an_at_sign_and_decodes_percent_signs() {
    let fixture = project();
    for (path, expected) in [
        ("@.gemini/settings.json", Blocked),
        ("@/.gemini/settings.json", Blocked),
        ("%2egemini/settings.json", Blocked),
        ("@src%2f..%2f.gemini/settings%252ejson", Blocked),
        (".gem\0ini/settings.json", Blocked),
        ("@src/new.py", Runs),
        ("@types/100%.ts", Runs),
    ] {
        let input = json!({"file_path": path, "content": "{}"});
        assert_eq!(effect(&fixture, "gemini", "write_file", input), expected, "{path}");
    }
}

#[test]
fn geminis_replace_finds_a_file_by_the_end_of_its_path() {
    let fixture = project();
    for (path, old, expected) in [
        ("settings.json", "old", Blocked),
        ("@ini/settings.json", "old", Blocked),
        ("app.py", "old", Runs),
        ("settings.json", "", Runs),
    ] {
        let input = json!({"file_path": path, "old_string": old, "new_string": "new"});
        assert_eq!(effect(&fixture, "gemini", "replace", input), expected, "{path}");
    }
    fixture.0.write("shop/settings.json", "old");
    let input = json!({"file_path": "settings.json", "old_string": "old", "new_string": "new"});
    assert_eq!(effect(&fixture, "gemini", "replace", input), Runs);
}

#[test]
fn dots_may_be_removed_before_links_are_followed_and_a_tilde_may_be_a_name() {
    let fixture = project();
    symlink("../@types/.gemini", fixture.0.path("shop/src/link")).unwrap();
    symlink(".gemini", fixture.0.path("shop/~")).unwrap();
    symlink("../.gemini", fixture.0.path("shop/src/kept")).unwrap();
    for (path, expected) in [
        ("src/link/../kept/settings.json", Blocked),
        ("~/settings.json", Blocked),
        ("src/link/../app.py", Runs),
    ] {
        let input = json!({"filePath": path, "oldString": "old", "newString": "new"});
        assert_eq!(effect(&fixture, "opencode", "edit", input), expected, "{path}");
    }
}
