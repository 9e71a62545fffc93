//! Other names of a protected file: symbolic links, hard links and open descriptors.

use crate::fixture::{Fixture, stdout};
use crate::supervisor::has_python;

const FAR_LINKS: &str = "mkdir -p a/b/c/pkg/.claude/skills/x/y/z shared scripts; echo decoy >values
    cd a/b/c/pkg; ln -s ../../../../shared .vscode; ln -s ../../../../values .env
    ln -s $OLDPWD/scripts/run .claude/skills/x/y/z/run";

#[test]
fn the_target_of_a_link_is_protected_however_far_away_the_link_is() {
    for fixture in Fixture::both() {
        fixture.on_host(FAR_LINKS);
        // Each in a run of its own, which has used no other folder.
        for line in
            ["echo >shared/tasks.json", "grep decoy values", "mv shared x", "echo >scripts/run"]
        {
            fixture.refuses(&[], &[line]);
        }
        stdout(fixture.shell(&[], "mv a z && ! touch shared/tasks.json && touch scripts/other"));
    }
}

#[test]
fn what_the_host_puts_behind_a_new_link_is_protected_at_once() {
    let in_place = "ln -s ../../conf/values a/b/.env; echo decoy >conf/values";
    let same_inode = "rm conf/own; ln -s ../../conf/values a/b/.env; echo decoy >conf/values";
    for (change, attempt) in [
        (in_place, "cat conf/values"),
        (in_place, "mv conf/values x; cat x"),
        (in_place, "mv conf x; cat x/values"),
        (in_place, "echo >conf/values || echo kept"),
        (in_place, "rm conf/values || echo kept"),
        (same_inode, "cat conf/values"),
        ("ln -s ../../new a/b/.vscode; mkdir new", "touch new/tasks.json || echo kept"),
        ("mv ~/arriving .", "cat arriving/conf/values"),
        ("ln -s ../../.git/values a/b/.env; echo decoy >.git/values", "cat .git/values"),
    ] {
        for fixture in Fixture::both_with_git() {
            fixture.on_host(
                "git init -q; mkdir -p a/b conf ~/arriving/a ~/arriving/conf; cd ~/arriving
                echo decoy >conf/values; ln -s ../conf/values a/.env; sleep 0.02",
            );
            let paused = fixture.paused(&[], "touch conf/own", &format!("{attempt}; true"));
            fixture.on_host(change);
            let said = paused.resume();
            assert!(!said.contains("decoy"), "{change}; {attempt}");
            assert_eq!(said.contains("kept"), attempt.contains("kept"), "{change}; {attempt}");
        }
    }
}

#[test]
fn a_new_link_to_what_was_ordinary_holds_at_the_next_access() {
    let (write, read) = ("echo >conf/old || echo kept", "grep decoy conf/old || echo kept");
    for (change, attempt) in [
        ("ln -s ../../conf a/b/.vscode", write),
        ("ln -s ../../conf a/b/.vscode", "touch conf/tasks.json || echo kept"),
        ("ln -s ../../conf/old a/b/.env", read),
        ("ln conf/old a/b/.env", read),
        ("mkdir -p a/new/deep; ln -s $PWD/conf a/new/deep/.idea", write),
        ("ln -s $PWD/conf/old a/.claude/skills/run", write),
        ("ln -sfn ../conf other/step", write),
        ("git -C a/repo config core.hooksPath $PWD/conf", write),
        ("printf '[core]\\nhooksPath=%s' $PWD/conf >>a/repo/.git/config", write),
        ("ln a/prod.env conf/twin", "grep decoy conf/twin || echo kept"),
    ] {
        for fixture in Fixture::both_with_git() {
            fixture.on_host(
                "mkdir -p a/b a/.claude/skills conf other; git init -q a/repo; ln -s ../other/step a/.vscode
                 echo decoy >conf/old; echo decoy >a/prod.env; sleep 0.02",
            );
            let paused = fixture.paused(&[], "cat conf/old a/prod.env >/dev/null", attempt);
            fixture.on_host(change);
            assert!(paused.resume().contains("kept"), "{change}; {attempt}");
        }
    }
}

#[test]
fn a_hard_link_to_a_secret_is_not_opened_by_a_move_to_an_unprotected_place() {
    for fixture in Fixture::both() {
        fixture.on_host("mkdir out box; echo decoy >.env; ln .env twin; ln .env box/twin");
        let moves = "mv twin out; mv box out; grep -r decoy out";
        fixture.refuses(&["--unprotect", "out"], &[moves]);
        assert_eq!(fixture.on_host("cat .env"), "decoy\n");
    }
}

#[test]
fn a_link_cannot_be_hidden_from_the_next_run() {
    for fixture in Fixture::both().into_iter().filter(|_| has_python()) {
        fixture.on_host(&format!("{FAR_LINKS}; cd $OLDPWD; mkdir .claude"));
        let close = |folder| {
            format!(
                "python3 -c \"import os; os.fchmod(os.open(\\\"{folder}\\\", os.O_DIRECTORY), 0)\""
            )
        };
        fixture.refuses(&[], &["chmod 0 a/b", "chmod u-x a", &close("a/b"), &close(".claude")]);
        stdout(fixture.shell(&[], "chmod 700 a/b && chmod 0 scripts && chmod 755 scripts"));
    }
}

#[test]
fn a_descriptor_does_not_reach_a_file_through_a_name_that_is_gone() {
    let script = r#"
import os
for name, mode in ("secret-twin", "r"), ("outside-twin", "w"):
    handle = os.open(name, os.O_PATH); os.unlink(name)
    try: print(open(f"/proc/self/fd/{handle}", mode).read())
    except OSError: pass
own = os.open("first", os.O_CREAT | os.O_WRONLY); os.link("first", "second"); os.unlink("first")
os.fchmod(own, 0o600)"#;
    for fixture in Fixture::both().into_iter().filter(|_| has_python()) {
        fixture.on_host("echo decoy >.env; ln .env secret-twin; ln ~/secret outside-twin");
        let output = fixture.sandbox("run", &[]).args(["python3", "-c", script]).output().unwrap();
        assert!(!stdout(output).contains("decoy"));
        assert_eq!(fixture.on_host("cat ~/secret; stat -c %a second"), "decoy600\n");
    }
}

#[test]
fn a_hard_link_to_a_denied_file_is_denied() {
    for fixture in Fixture::both_with_git() {
        fixture.on_host("git init -q; mkdir -p a/b/c; echo decoy >a/b/c/key; ln a/b/c/key twin");
        let through_git = "mkdir .git/sequencer; mv twin .git/sequencer/todo; grep -r decoy .git";
        fixture.refuses(&["--deny", "a/b"], &["cat twin", through_git]);
    }
}
