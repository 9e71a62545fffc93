//! Denied and read-only paths inside the workspace, and `--ephemeral`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};

use crate::fixture::{Fixture, Namespaces, stdout};
use crate::started;

const LISTING: &str = "find . | sort";

/// Lets a script that waits in `read` go on, and returns the rest of its output.
fn finish(mut child: Child) -> String {
    child.stdin.take().unwrap().write_all(b"go\n").unwrap();
    stdout(child.wait_with_output().unwrap())
}

#[test]
fn env_files_cannot_be_read_by_any_name() {
    let Some(fixture) = Fixture::with_git() else { return };
    fixture.on_host(
        "mkdir -p a/b node_modules v/.env; for f in .env a/b/.env.local real .env.example; do echo decoy >$f; done
         ln .env node_modules/hard; ln -s .env soft; ln -s ../real a/.env; touch v/.env/pyvenv.cfg",
    );
    #[rustfmt::skip]
    fixture.refuses(&["--read", ".env", "--write", "."], &[
        "cat .env", "cat a/b/.env.local", "cat soft", "cat node_modules/hard", "cat a/.env",
        "cat real", "cat /proc/self/cwd/.env", "cat /proc/1/root/$PWD/.env", "chmod 644 .env",
        "ln .env new", "mv .env new", "rm a/.env", "mv a node_modules", "mv a/b a/c",
        "cat /.sandbox/*/.env",
    ]);
    let allowed = "cat .env.example v/.env/pyvenv.cfg && touch a/b/x && ln a/b/x y";
    assert_eq!(stdout(fixture.shell(&[], allowed)), "decoy\n");
    assert_eq!(stdout(fixture.shell(&["--unprotect", ".env"], "cat .env")), "decoy\n");
}

#[test]
fn what_the_host_runs_or_trusts_cannot_be_changed_or_made() {
    let Some(fixture) = Fixture::with_git() else { return };
    fixture.on_host(
        "git init -q; git init -q vendor/inner; mkdir -p .git/modules/libs scripts settings
         git init -q --bare .git/modules/libs/a; touch scripts/check team.inc
         git config core.hooksPath tools/hooks; git config includeIf.onbranch:x.path ../team.inc
         git config -f team.inc include.path more.inc
         ln -s ../../scripts/check .git/hooks/pre-push; ln -s settings .vscode; ln .git/config twin",
    );
    let before = fixture.on_host(LISTING);
    #[rustfmt::skip]
    fixture.refuses(&[], &[
        "echo >.git/hooks/pre-commit", "git config a.b c", "echo >>.git/config", "echo >twin",
        "echo >.git/config.worktree", "echo >.git/commondir", "rm .git/commondir", "mv .git x",
        "mv .git/hooks x", "echo >.git/modules/libs/a/config", "mv .git/modules .git/x",
        "echo >vendor/inner/.git/hooks/x", "mv vendor x", "echo >tools/hooks/x", "mv tools x",
        "echo >team.inc", "echo >more.inc", "echo >scripts/check", "echo >.vscode/settings.json",
        "rm .vscode", "mv settings x", "echo >.mcp.json", "rmdir .envrc", "echo >.claude/x",
        "echo >.github/hooks/x", "mv .github x", "ln .git/config x",
        "ln -s $PWD/.git/config /tmp/x && echo >/tmp/x",
    ]);
    assert_eq!(fixture.on_host(LISTING), before);
    stdout(fixture.shell(&[], "mkdir .github/workflows && touch scripts/other"));
    assert_eq!(fixture.on_host("ls .github; find . -perm -1000"), "workflows\n");
}

#[test]
fn a_narrow_denial_beats_a_wide_grant() {
    let Some(fixture) = Fixture::with_git() else { return };
    fixture.on_host(
        "mkdir -p ../data/keys src; echo decoy | tee ../data/keys/k ../data/open src/a
         printf 'version: 1\ndeny: [../data/keys, later/x]\nread_only: [src]' >p.yaml",
    );
    let by_flag = ["--deny", "../data/keys", "--deny", "later/x", "--read-only", "src"];
    for flags in [&by_flag[..], &["--policy", "p.yaml"]] {
        let flags = [flags, &["--write", "../data", "--read", "../data/keys/k"]].concat();
        let lines =
            ["cat ../data/keys/k", "mv ../data/keys ../data/x", "echo >src/a", "echo >later/x"];
        fixture.refuses(&flags, &lines);
        assert_eq!(stdout(fixture.shell(&flags, "cat ../data/open src/a")), "decoy\ndecoy\n");
    }
    fixture.refuses(&["--policy", "p.yaml"], &["echo >p.yaml"]);
    fixture.refuses(&["--read-only", "."], &["touch new"]);
    assert_eq!(fixture.on_host("ls -A"), "p.yaml\nsrc\n");
}

#[test]
fn placeholders_stay_while_any_run_needs_them() {
    let Some(fixture) = Fixture::with_git() else { return };
    let script = "head -n1; read go; mkdir -p .vscode/x 2>/dev/null || echo held";
    let (first, second) = (started(&fixture, script), started(&fixture, script));
    assert_eq!(finish(first), "held\n");
    assert_eq!(fixture.on_host("ls -d .vscode"), ".vscode\n");
    assert_eq!(finish(second), "held\n");
    assert_eq!(fixture.on_host("ls -A"), "");
}

#[test]
fn the_next_run_clears_up_after_a_killed_one_and_git_sees_nothing_meanwhile() {
    let Some(fixture) = Fixture::with_git() else { return };
    fixture.on_host("git init -q; mkdir .idea");
    let before = fixture.on_host(LISTING);
    let mut command = fixture.sandbox("run", &["--deny", "a/b/c"]);
    command.args(["sh", "-c", "echo; sleep 60"]).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap()).lines();
    output.next().unwrap().unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(output.next().is_none());
    assert_ne!(fixture.on_host(LISTING), before);
    assert_eq!(fixture.on_host("git status --porcelain"), "");
    // The keeper may still be on its way out, with the locks.
    fixture.on_host("flock .vscode true");
    stdout(fixture.shell(&[], "true"));
    assert_eq!(fixture.on_host(LISTING), before);
}

#[test]
fn a_file_that_the_host_replaces_is_protected_again() {
    let Some(fixture) = Fixture::with_git() else { return };
    fixture.on_host("git init -q; echo old >.env");
    let script = "echo >&2 ready; read go; cat .env; echo >>.git/config; touch .vscode/x; true";
    let mut command = fixture.sandbox("run", &[]);
    command.args(["sh", "-c", script]).stdin(Stdio::piped());
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut said = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    said.find(|line| line == "ready").unwrap();
    let config = fixture
        .on_host("echo decoy >new; mv new .env; git config a.b c; rmdir .vscode; cat .git/config");
    assert_eq!(said.by_ref().filter(|line| line.contains("from outside")).take(3).count(), 3);
    assert_eq!(finish(child), "");
    assert_eq!(fixture.on_host("cat .git/config; ls -A"), config + ".env\n.git\n");
}

#[test]
fn a_closed_folder_hides_nothing_from_the_next_run() {
    let Some(fixture) = Fixture::with_git() else { return };
    fixture.on_host("mkdir a; echo decoy >a/.env");
    for (close, attempt) in [
        ("chmod 0 a", "chmod 755 a; cat a/.env"),
        ("chmod 311 .", "cat a/.env"),
        ("chmod 555 .", "chmod 755 .; mkdir -p .vscode/x"),
    ] {
        fixture.on_host(close);
        let output = fixture.shell(&[], attempt);
        fixture.on_host("chmod 755 . a");
        assert!(!output.status.success(), "{close}: {output:?}");
    }
}

#[test]
fn a_workspace_made_to_look_like_a_placeholder_is_not_removed() {
    let Some(fixture) = Fixture::with_git() else { return };
    stdout(fixture.shell(&[], "chmod 1745 ."));
    stdout(fixture.shell(&[], "true"));
    assert_eq!(fixture.on_host("stat -c %a ."), "1745\n");
}

#[test]
fn a_repository_that_the_command_starts_in_a_subfolder_is_named() {
    let Some(fixture) = Fixture::with_git() else { return };
    let said = |script| String::from_utf8(fixture.shell(&[], script).stderr).unwrap();
    assert!(
        said("git init -q sub").contains("may run or trust: sub/.git/config, sub/.git/hooks\n")
    );
    assert!(!said("touch sub/a").contains("may run or trust"));
    assert!(said("mkdir objects refs; touch HEAD config").contains("may run or trust: config\n"));
}

#[test]
fn ephemeral_changes_are_thrown_away_and_bounded() {
    let Some(fixture) = Fixture::with_git() else { return };
    fixture.on_host("git init -q; mkdir out; echo old >a; echo decoy >.env");
    let before = fixture.on_host(LISTING);
    let flags = ["--ephemeral", "--scratch", "4M", "--write", "out"];
    let script =
        "echo new >a && git add . && git commit -qm a && git show HEAD:a && touch out/kept";
    assert_eq!(stdout(fixture.shell(&flags, script)), "new\n");
    fixture.refuses(&flags, &["cat .env", "head -c 8M /dev/zero >large"]);
    assert_eq!(fixture.on_host("rm out/kept; cat a"), "old\n");
    assert_eq!(fixture.on_host(LISTING), before);
}

#[test]
fn without_namespaces_a_default_is_a_warning_and_a_flag_is_refused() {
    let fixture = Fixture::new(Namespaces::Forbidden);
    let said = String::from_utf8(fixture.shell(&[], "true").stderr).unwrap();
    assert!(said.contains("protected files are open"), "{said}");
    for flags in [&["--deny", "a"][..], &["--read-only", "a"], &["--ephemeral"]] {
        assert_eq!(fixture.shell(flags, "touch ran").status.code(), Some(125), "{flags:?}");
    }
    assert_eq!(std::fs::read_dir(&fixture.workspace).unwrap().count(), 0);
}
