//! Settings, denials, hard links and writes that would not last, in the workspace and in grants.

use crate::fixture::{Fixture, Namespaces, host_has, refuse, stdout};
use crate::supervisor::has_python;

const LISTING: &str = "find . | sort";

#[test]
fn settings_cannot_be_made_or_changed_at_any_depth() {
    for fixture in Fixture::both_with_git() {
        fixture.on_host(
            "mkdir -p settings .github target/a node_modules/a draft/hooks sub/.cursor
             ln -s settings .vscode; touch .mcp.json draft/hooks/a sub/.cursor/a; ln .mcp.json twin",
        );
        let before = fixture.on_host(LISTING);
        #[rustfmt::skip]
        fixture.refuses(&[], &[
            "echo >.vscode/settings.json", "echo >settings/tasks.json", "rm .vscode", "mv settings x",
            "echo >.mcp.json", "rm .mcp.json", "chmod 777 .mcp.json", "touch .mcp.json", "echo >twin",
            "ln .mcp.json x", "echo >.envrc", "mkdir .claude", "mkdir target/a/.claude", "mkdir .CLAUDE",
            "echo >node_modules/a/.mcp.json", "mkdir .github/copilot", "echo >.github/mcp.json",
            "mkdir .github/extensions", "mv draft .claude", "mv draft/hooks .github", "ln -s draft .idea",
            "ln -s ../draft sub/.github", "echo >sub/.cursor/a", "ln -s a b.code-workspace",
            "mkfifo sub/.mcp.json", "echo >/proc/self/cwd/opencode.json",
        ]);
        assert_eq!(fixture.on_host(LISTING), before);
        fixture.refuses(&[], &["mv draft sub/.github"]);
        stdout(fixture.probe(&[], "fchmod .mcp.json"));
        assert_eq!(fixture.on_host("stat -c %a .mcp.json; ls sub/.github"), "644\n");
        stdout(fixture.shell(&[], "mkdir .github/workflows && rm -r sub"));
    }
}

#[test]
fn a_package_is_installed_with_its_settings_empty() {
    let install = r#"node -e "fs.mkdirSync(d = process.argv[1] + '/.idea', {recursive: true})
        fs.copyFileSync('a', d + '/a.xml'); fs.utimesSync(d + '/a.xml', 1, 1)""#;
    let has_node = host_has("node", std::path::Path::new("/usr/bin/node").exists());
    for fixture in Fixture::both().into_iter().filter(|_| has_node) {
        fixture.on_host("echo planted >a");
        assert!(
            fixture.said(&[], &format!("{install} node_modules/a")).contains("installed empty")
        );
        assert!(!fixture.shell(&[], &format!("{install} src")).status.success());
        fixture.refuses(&[], &["cp a node_modules/a/.idea/a.xml"]);
        assert_eq!(fixture.on_host("grep -rl planted ."), "./a\n");
    }
}

#[test]
fn what_the_host_links_to_during_the_run_is_protected() {
    for fixture in Fixture::both_with_git() {
        fixture.on_host("git init -q; mkdir a b");
        let run = fixture.paused(&[], "touch a/first", "sleep 1; touch a/x b/pre-commit; ls a b");
        fixture.on_host("ln -s a .vscode; git config core.hooksPath b");
        assert_eq!(run.resume(), "a:\nfirst\n\nb:\n");
    }
}

#[test]
fn a_grant_is_protected_as_the_workspace_is() {
    for fixture in Fixture::both_with_git() {
        fixture.on_host("git init -q ../other; echo decoy >../other/.env");
        let flags = ["--write", "../other"];
        let lines = [
            "grep decoy ../other/.env",
            "echo >../other/.git/hooks/pre-push",
            "mkdir ../other/.idea",
        ];
        fixture.refuses(&flags, &lines);
        stdout(fixture.shell(&flags, "cd ../other; touch a; git add .; git commit -qm a"));
    }
}

#[test]
fn nothing_is_seen_that_neither_the_host_nor_the_command_made() {
    for fixture in Fixture::both_with_git() {
        for setup in ["true", "git init -q"] {
            let before = fixture.on_host(&format!("{setup}; {LISTING}"));
            let flags = ["--deny", "a/b/c", "--read-only", "d"];
            assert_eq!(stdout(fixture.shell(&flags, LISTING)), before);
            let run = fixture.paused(&flags, "", "");
            assert_eq!(fixture.on_host(LISTING), before);
            fixture.on_host("echo >.env; rm .env");
            run.kill();
            assert_eq!(fixture.on_host(LISTING), before);
        }
    }
}

#[test]
fn a_narrow_denial_beats_a_wide_grant() {
    for fixture in Fixture::both_with_git() {
        fixture.on_host(
            "mkdir -p ../data/keys src; echo decoy | tee ../data/keys/k ../data/open src/a
             cp /bin/true ../data/keys/tool; ln -s ../data link
             printf 'version: 1\ndeny: [link/keys, later/x]\nread_only: [src]' >p.yaml",
        );
        let by_flag = ["--deny", "link/keys", "--deny", "later/x", "--read-only", "src"];
        for flags in [&by_flag[..], &["--policy", "p.yaml"]] {
            for grant in ["--write", "--read"] {
                let flags = [flags, &[grant, "../data", "--read", "../data/keys/k"]].concat();
                #[rustfmt::skip]
                fixture.refuses(&flags, &[
                    "cat ../data/keys/k", "ls ../data/keys", "../data/keys/tool", "rm link",
                    "mv ../data/keys ../data/x", "echo >src/a", "mv src x", "ln -s src later",
                    "mkdir later; echo >later/x", "mv later x",
                ]);
                assert_eq!(
                    stdout(fixture.shell(&flags, "rmdir later; cat ../data/open src/a")),
                    "decoy\ndecoy\n"
                );
            }
        }
        fixture.refuses(&["--policy", "p.yaml"], &["echo >p.yaml", "rm p.yaml"]);
        fixture.on_host("echo decoy >.env");
        fixture.refuses(&["--read-only", "."], &["touch new", "grep decoy .env"]);
    }
}

#[test]
fn a_denial_can_be_a_pattern_and_a_likely_typo_is_named() {
    for fixture in Fixture::both_with_git() {
        fixture.on_host(
            "mkdir -p a/b Keys; echo decoy | tee a.pem a/b/c.PEM a/b/key Keys/k secrets.json >open
             printf 'version: 1\ndeny: [\"*.pem\", code/project/*/*/key]' >~/p.yaml",
        );
        for flags in [&["--deny", "*.pem", "--deny", "*/*/key"][..], &["--policy", "../../p.yaml"]]
        {
            fixture.refuses(
                flags,
                &["cat a.pem", "cat a/b/c.PEM", "cat a/b/key", "mv a.pem x", "touch new.pem"],
            );
            assert_eq!(stdout(fixture.shell(flags, "cat open")), "decoy\n");
        }
        let said = fixture.said(&["--deny", "keys", "--deny", "secret.json"], "! cat Keys/k");
        assert!(said.contains("Keys does, and is taken to be meant"), "{said}");
        assert!(said.contains("secrets.json does, and is not covered"), "{said}");
        assert!(!fixture.said(&["--deny", "later"], "true").contains("does not exist"));
    }
}

#[test]
fn a_hard_link_does_not_change_the_file_outside() {
    for fixture in Fixture::both() {
        fixture.on_host(
            "for f in a b c d; do ln ~/secret $f; done; chmod 644 a; echo 1 >in; ln in side",
        );
        stdout(fixture.shell(&[], "set -e; echo + >>a; echo + >b; chmod 600 c; echo 2 >>side"));
        stdout(fixture.probe(&[], "fchmod d"));
        assert_eq!(
            fixture.on_host("cat ~/secret; stat -c %a ~/secret c; cat a b in"),
            "decoy644\n600\ndecoy+\n+\n1\n2\n"
        );
    }
}

#[test]
fn a_write_lasts_or_fails_or_is_plainly_temporary() {
    for mut fixture in Fixture::both_with_git() {
        for workspace in ["code/project", "project"] {
            fixture.workspace = fixture.home.join(workspace);
            std::fs::create_dir_all(&fixture.workspace).unwrap();
            fixture.on_host("git init -q; git commit -qm a --allow-empty");
            #[rustfmt::skip]
            fixture.refuses(&[], &[
                "mkdir ../new", "echo >../a", "git worktree add ../wt", "echo >~/notes", "ln -s a ../b",
                "touch ~/.cache; mv ~/.cache ~/kept",
            ]);
            stdout(fixture.shell(
                &[],
                "mkdir -p ~/.cache/a ~/.npm && touch ~/.cache/a/b $(mktemp -d)/c /dev/shm/d",
            ));
        }
    }
}

#[test]
fn a_closed_folder_hides_nothing() {
    for fixture in Fixture::both_with_git() {
        fixture.on_host("git init -q; git config core.hooksPath tools; mkdir tools; echo decoy >real; ln -s real .env");
        for close in ["chmod 311 .", "chmod 0 .git", "chmod 0 .git/config"] {
            fixture.on_host(close);
            fixture.refuses(&[], &["grep decoy real", "echo >tools/a"]);
            fixture.on_host("chmod 755 . .git; chmod 644 .git/config");
        }
    }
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
    fixture.refuses(
        &flags,
        &["grep decoy .env", "mv .env x", "head -c 8M /dev/zero >large", "mkdir out/.idea"],
    );
    assert_eq!(fixture.on_host("rm out/kept; cat a"), "old\n");
    assert_eq!(fixture.on_host(LISTING), before);
}

#[test]
fn what_a_host_cannot_give_is_refused_with_the_remedy() {
    let fixture = Fixture::new(Namespaces::Forbidden);
    assert_eq!(fixture.said(&[], "true"), "");
    let refusal = fixture.shell(&["--ephemeral"], "touch ran");
    assert_eq!(refusal.status.code(), Some(125));
    assert!(String::from_utf8(refusal.stderr).unwrap().contains("AppArmor profile"));

    for fixture in Fixture::both() {
        let unsupervised = |flags: &[&str]| {
            let mut command = fixture.sandbox("run", flags);
            refuse(&mut command, libc::SYS_process_vm_readv, 0);
            let output = command.args(["touch", "ran"]).output().unwrap();
            assert!(String::from_utf8(output.stderr).unwrap().contains("protected files are open"));
            (output.status.code(), fixture.workspace.join("ran").exists())
        };
        assert_eq!(unsupervised(&[]), (Some(125), false));
        assert_eq!(unsupervised(&["--best-effort"]), (Some(0), true));
    }
}

#[test]
fn a_folder_moves_to_an_unprotected_place_unless_that_would_lift_a_rule() {
    for fixture in Fixture::both().into_iter().filter(|_| has_python()) {
        fixture.on_host("mkdir -p plain/a app/a; echo >plain/a/tag; echo decoy >app/a/.npmrc");
        let rename =
            |from| format!("python3 -c \"import os; os.rename(\\\"{from}\\\", \\\"target\\\")\"");
        let flags = ["--unprotect", "target"];
        fixture.refuses(&flags, &[&rename("app")]);
        stdout(fixture.shell(&flags, &rename("plain")));
    }
}
