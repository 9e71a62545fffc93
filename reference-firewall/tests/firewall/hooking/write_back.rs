//! What the screen took out of a file is not lost when the agent writes the file back.

use super::Effect::{Blocked, Runs};
use super::losses::Project;
use super::*;
use crate::write_back::screened_files;

#[test]
fn no_way_of_writing_takes_an_edit_to_the_disk() {
    let project = Project::new();
    for original in screened_files() {
        project.0.0.write("project/app.conf", &original);
        let (_, shown) = project.attempt("s", "cat app.conf");
        assert!(shown.contains("[firewall"), "{shown}");
        let marked = shown.replace("port: 80", "port: 81");
        let dropped = Vec::from_iter(marked.lines().filter(|it| !it.contains("[fw-"))).join("\n");
        for (session, text) in [("s", &marked), ("a later one", &marked), ("s", &dropped)] {
            let added = text.replace('\n', "\n+");
            let patch = format!("*** Begin Patch\n*** Add File: app.conf\n+{added}\n*** End Patch");
            for (tool, input) in [
                ("Write", json!({"file_path": "app.conf", "content": text})),
                ("Bash", json!({"command": format!("cat > app.conf <<'END'\n{text}\nEND")})),
                ("apply_patch", json!({"command": patch})),
                ("mcp__files__write_file", json!({"path": "app.conf", "content": text})),
            ] {
                let response = project.send("claude", before(session, tool, input));
                assert_eq!(response.effect("claude"), Blocked, "{tool}: {text}");
                response.mentions("edit only the lines");
            }
        }
        let edit =
            json!({"file_path": "app.conf", "old_string": "port: 80", "new_string": "port: 81"});
        assert_eq!(project.send("claude", before("s", "Edit", edit)).effect("claude"), Runs);
        assert_eq!(project.attempt("s", "sed -i /^port/s/80/81/ app.conf").0, Runs);
        assert_eq!(project.0.0.read("project/app.conf"), original.replace("port: 80", "port: 81"));
    }
}

#[test]
fn a_file_that_mentions_or_quotes_a_marker_can_be_written() {
    let project = Project::new();
    project.0.0.write("project/app.conf", &screened_files()[0]);
    let (_, shown) = project.attempt("s", "cat app.conf");
    project.0.0.write("project/transcript.md", &shown);
    for (path, text) in [
        ("transcript.md", &*shown),
        ("new.rs", include_str!("../../../crates/detect/src/screen/text.rs")),
    ] {
        let write =
            before("s", "Write", json!({"file_path": path, "content": format!("{text}\nmore")}));
        assert_eq!(project.send("claude", write).effect("claude"), Runs, "{path}");
    }
}
