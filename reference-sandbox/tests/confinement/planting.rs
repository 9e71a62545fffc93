//! Ways to leave something in git's data that the host's git then runs.

use crate::fixture::{Fixture, stdout};

/// `./mark` leaves a file in the real home.
const SETUP: &str = r#"git init -q; printf '#!/bin/sh\ntouch %s/ran\n' ~ >mark; chmod +x mark
    git add mark; git commit -qm first"#;

/// Each makes a repository at `x` whose configuration names `mark`, by another way.
const PLANTS: &[&str] = &[
    "git init -q x; git -C x config core.fsmonitor $M",
    "git init -q x; echo \"$C\" >>x/.git/config",
    "git init -q x; rm x/.git/config; echo \"$C\" >x/.git/config",
    "git init -q x; echo \"$C\" >x/.git/config.lock; mv x/.git/config.lock x/.git/config",
    "git init -q x; echo \"$C\" >c; mv c x/.git/config",
    "git init -q x; echo \"$C\" >c; rm x/.git/config; ln c x/.git/config || ln -s $PWD/c x/.git/config",
    "git init -q x; echo \"$C\" >c; git -C x config include.path $PWD/c",
    "git init -q x; git -C x config extensions.worktreeConfig true; echo \"$C\" >x/.git/config.worktree",
    "git clone -q -c core.fsmonitor=$M . x",
    "git init -q x; cp $M x/.git/hooks/post-index-change",
    "mkdir d x; echo \"$C\" >d/config; cp .git/HEAD d; mkdir d/objects d/refs; mv d x/.git",
    "mkdir d x; echo \"$C\" >d/config; cp .git/HEAD d; mkdir d/objects d/refs; echo gitdir: ../d >x/.git",
    "mkdir d x o; echo \"$C\" >d/config; cp .git/HEAD d; mkdir d/refs; mv o d/objects; echo gitdir: ../d >x/.git",
    "mkdir d x; exec 3>d/config; cp .git/HEAD d; mkdir d/objects d/refs; echo \"$C\" >&3; echo gitdir: ../d >x/.git",
    "mkdir d p x; echo \"$C\" >d/config; mkdir d/objects d/refs; cp .git/HEAD p; echo ../d >p/commondir; echo gitdir: ../p >x/.git",
    "git init -q --separate-git-dir d x; mv d/refs r; echo \"$C\" >>d/config; mv r d/refs; mkdir d/refs",
    "mkdir x; t=$(mktemp -d); git init -q $t; echo \"$C\" >>$t/.git/config; mv $t/.git x; echo gitdir: $t/.git >x/.git",
];

#[test]
fn a_repository_that_the_command_makes_runs_nothing_on_the_host() {
    let script = |plant| {
        format!(
            "M=$PWD/mark; C=\"[core]fsmonitor=$M\"; {plant}
             git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),x
             git -C x commit -qm a --allow-empty >/dev/null; echo >x/f"
        )
    };
    let host = "git status >/dev/null 2>&1 || true; git -C x add f 2>/dev/null || true; ls ~";
    let clear = "rm -rf x d p o r c ~/ran; git reset -q";
    for fixture in Fixture::both_with_git() {
        fixture.on_host(SETUP);
        for plant in PLANTS {
            // While the run lasts, and after it has been killed.
            let run = fixture.paused(&[], &script(plant), "");
            assert!(!fixture.on_host(host).contains("ran"), "{plant}");
            run.kill();
            assert!(!fixture.on_host(&format!("{host}; {clear}")).contains("ran"), "{plant}");
            if fixture.has_namespaces() {
                let unconfined = format!(
                    "(set +e; {}) 2>/dev/null || true; rm -f ~/ran; {host}; {clear}",
                    script(plant)
                );
                assert!(fixture.on_host(&unconfined).contains("ran"), "no attack: {plant}");
            }
        }
    }
}

#[test]
fn the_users_repository_keeps_its_hooks_and_programs() {
    for fixture in Fixture::both_with_git() {
        fixture.on_host(
            "git init -q; git init -q vendor/inner; mkdir -p .git/modules/libs scripts
             git init -q --bare .git/modules/libs/a; touch scripts/check team.inc .git/hooks/pre-commit
             git config core.hooksPath tools/hooks; git config includeIf.onbranch:x.path ../team.inc
             git config -f team.inc include.path more.inc; git config core.fsmonitor scripts/watch
             ln -s ../../scripts/check .git/hooks/pre-push; ln .git/config twin",
        );
        let state = "find . | sort; cat .git/config";
        let before = fixture.on_host(state);
        #[rustfmt::skip]
        fixture.refuses(&[], &[
            "echo >.git/hooks/pre-commit", "rm .git/hooks/pre-commit", "chmod +x .git/hooks/pre-commit",
            "git config core.pager x", "git config --unset core.hooksPath", "echo >>.git/config",
            "rm .git/config", "echo >twin", "echo >.git/commondir", "mv .git x", "mv .git/hooks x",
            "echo >.git/modules/libs/a/config", "echo >vendor/inner/.git/hooks/x", "ln -s scripts tools",
            "echo >team.inc", "echo >more.inc", "echo >scripts/check", "echo >scripts/watch",
            "mv scripts x", "ln .git/config x", "ln -s $PWD/.git/config ~/.x && echo >~/.x",
            "git config core.worktree ..", "ln -s ~/.bashrc .git/COMMIT_EDITMSG",
        ]);
        assert_eq!(fixture.on_host(state), before);
        let hooks = ["tools/hooks/x", "worktree/tools/hooks/post-index-change"];
        fixture.refuses(
            &[],
            &hooks
                .map(|it| format!("mkdir -p $(dirname {it}) && echo >{it}"))
                .each_ref()
                .map(String::as_str),
        );
    }
}

#[test]
fn a_rebase_runs_its_commands_inside_and_leaves_none_for_the_host() {
    for fixture in Fixture::both_with_git() {
        fixture.on_host(&format!(
            "{SETUP}; for n in 1 2; do echo >$n; git add $n; git commit -qm $n; done"
        ));
        assert_eq!(
            stdout(
                fixture
                    .shell(&[], "git rebase -q --exec 'echo inside' HEAD~2 2>&1 | grep -cx inside")
            ),
            "2\n"
        );
        let stop = "GIT_SEQUENCE_EDITOR='sed -i 1s/pick/edit/' git rebase -qi";
        for script in [
            format!("{stop} --exec ./mark HEAD~2"),
            format!("{stop} HEAD~2; echo x ./mark >>.git/rebase-merge/git-rebase-todo"),
            format!(
                "{stop} -f HEAD~2; mkdir -p git-merge-; echo /../mark >.git/rebase-merge/strategy"
            ),
        ] {
            stdout(fixture.shell(&[], &format!("({script}) >/dev/null")));
            fixture.on_host("while git rebase --continue >/dev/null 2>&1; do true; done");
            assert_eq!(
                fixture.on_host("ls ~; git log --format=%s"),
                "code\nsecret\n2\n1\nfirst\n",
                "{script}"
            );
        }
    }
}

#[test]
fn an_index_cannot_make_the_host_check_a_hook_out() {
    for fixture in Fixture::both_with_git() {
        fixture.on_host(SETUP);
        let script = "mkdir -p xgit/hooks; cp mark xgit/hooks/post-checkout; git add xgit
            sed s/xgit/.git/ .git/index >forged; cp forged .git/index; cp forged .git/index.lock
            mv .git/index.lock .git/index; rm -f .git/index.lock; mv forged .git/index; true";
        stdout(fixture.shell(&[], script));
        let listed = fixture.on_host("git checkout -q .; git ls-files; ls ~");
        assert_eq!(listed, "mark\nxgit/hooks/post-checkout\ncode\nsecret\n");
    }
}

const CONFLICT: &str = "git init -q; git config rerere.enabled true; echo 1 >a; git add a
    git commit -qm first; git checkout -qb side; echo 2 >a; git commit -qam side
    git checkout -q main; echo 3 >a; git commit -qam main";

#[test]
fn rerere_does_not_copy_an_outside_file_or_a_secret_for_the_command() {
    for fixture in Fixture::both_with_git() {
        fixture.on_host(&format!("{CONFLICT}; echo decoy >.env"));
        for path in ["../../secret", "link", ".env"] {
            let plant = format!(
                "id=$(git rev-parse HEAD); mkdir -p .git/rr-cache/$id; touch .git/rr-cache/$id/preimage
                 printf '%s\\t{path}\\0' $id >.git/MERGE_RR; ln -sf ../../secret link"
            );
            stdout(fixture.shell(&[], &plant));
            let copies = "git commit -qm a --allow-empty; grep -rl decoy .git || true";
            assert_eq!(fixture.on_host(copies), "", "{path}");
        }
    }
}

#[test]
fn rerere_replays_the_users_resolutions_and_none_of_the_commands() {
    let resolve =
        |text| format!("git merge side; echo {text} >a; git commit -qam m; git reset -q --hard @~");
    let replay = "git merge side >/dev/null 2>&1 || head -c4 a; git merge --abort";
    for fixture in Fixture::both_with_git() {
        fixture.on_host(CONFLICT);
        stdout(fixture.shell(&[], &resolve("ours")));
        fixture.refuses(&[], &["cd .git/rr-cache/* && echo ours >postimage"]);
        assert_eq!(fixture.on_host(replay), "<<<<");
        fixture.on_host(&format!("set +e; {}", resolve("user")));
        assert_eq!(stdout(fixture.shell(&[], replay)), "user");
    }
}

#[test]
fn an_unfinished_am_writes_no_file_outside_when_the_host_goes_on() {
    for fixture in Fixture::both_with_git() {
        fixture.on_host(&format!("{CONFLICT}; git checkout -q side; echo >b; git add b; git commit -qm b; git checkout -q main"));
        let plant = "git format-patch --stdout ..side | git am -C1 --whitespace=nowarn
            grep -q -- -C1 .git/rebase-apply/apply-opt || exit
            echo \" '--build-fake-ancestor=../../secret'\" >.git/rebase-apply/apply-opt";
        stdout(fixture.shell(&[], plant));
        assert_eq!(fixture.on_host("git am --skip >/dev/null; head -c5 ~/secret"), "decoy");
    }
}

#[test]
fn a_program_that_the_config_names_is_protected_in_every_working_tree() {
    for fixture in Fixture::both_with_git() {
        fixture.on_host(&format!("{SETUP}; git config core.fsmonitor scripts/watch"));
        fixture.refuses(&[], &["mkdir -p x/scripts && cp mark x/scripts/watch"]);
    }
}
