//! Checkouts that touch a protected file: no wrong commit, and no edit hidden from git.

use crate::fixture::{Fixture, stdout};

/// `side` changes, adds and removes both protected and ordinary files. `plain` changes only `a`.
const BRANCHES: &str =
    "git init -q; mkdir .vscode gone; echo old | tee a gone/b >.vscode/settings.json
    ln -s a link; chmod +x gone/b; git add .; git commit -qm first
    git checkout -qb plain; echo plain >a; git commit -qam plain
    git checkout -qb side main; git rm -qr gone link; mkdir .claude new
    echo new | tee a new/c .claude/a .env.test >.vscode/settings.json
    ln -s a .claude/link; git add .; git commit -qm second; git checkout -q main";

const STATE: &str =
    "git status; git log --format=%s; git ls-files -sv; cat .git/config .git/info/exclude
    find . -name .git -prune -o -printf '%p %m %l\n' | sort; grep -r . --exclude-dir=.git | sort";

const EDIT_IS_SEEN: &str = "mkdir -p .vscode; echo mine >>.vscode/settings.json
    git commit -qam mine; git show --format= --name-only";

#[test]
fn a_checkout_that_would_change_a_protected_file_is_refused_and_changes_nothing() {
    for (before, way) in [
        ("true", "git checkout -q side"),
        (
            "true",
            "git -c checkout.workers=2 -c checkout.thresholdForParallelism=1 checkout -q side",
        ),
        ("true", "git merge -q side"),
        ("echo unsaved >a", "git reset -q --hard side"),
        ("true", "git cherry-pick side"),
        ("true", "git checkout -q side -- .vscode a"),
        ("git commit -qm own --allow-empty", "git rebase -q side"),
        ("echo own >.vscode/settings.json; git commit -qam own", "git merge -q side"),
        ("git checkout -q side", "git checkout -q main"),
        ("true", "git rm -q a .vscode/settings.json"),
    ] {
        for fixture in Fixture::both_with_git() {
            let state = fixture.on_host(&format!("{BRANCHES}; {before}; {STATE}"));
            let said = fixture.said(&[], &format!("! {way}"));
            assert!(said.contains("--unprotect"), "{way}: {said}");
            assert_eq!(fixture.on_host(STATE), state, "{way}");
            let seen = fixture.on_host(&format!("git checkout -q a; {EDIT_IS_SEEN}"));
            assert_eq!(seen, ".vscode/settings.json\n", "{way}");
        }
    }
}

#[test]
fn settings_that_one_run_commits_are_not_checked_out_by_the_next() {
    for fixture in Fixture::both_with_git() {
        fixture.on_host(BRANCHES);
        let commit = "blob=$(echo planted | git hash-object -w --stdin)
            git update-index --cacheinfo 100644,$blob,.vscode/settings.json; git commit -qm a";
        stdout(fixture.shell(&[], commit));
        fixture.shell(
            &[],
            "git checkout .; git reset --hard; git worktree add tree; git clone . copy",
        );
        assert_eq!(fixture.on_host("grep -rl planted --exclude-dir=.git || ls copy/a"), "copy/a\n");
    }
}

#[test]
fn git_works_as_outside_where_the_tracked_settings_stay_the_same() {
    let work = "set -e; git checkout -qb work; echo 1 >f; git add f; git commit -qm work
        git rebase -q plain; git worktree add -q tree main; git clone -q . copy; git reset -q --hard
        git -C tree status -s; git -C copy status -s";
    for (inside, outside) in Fixture::both_with_git().into_iter().zip(Fixture::both_with_git()) {
        inside.on_host(BRANCHES);
        assert_eq!(inside.said(&[], work), "");
        outside.on_host(&format!("{BRANCHES}; {work}"));
        let state = format!("{STATE} | grep -v gitdir; git -C tree ls-files -v");
        assert_eq!(inside.on_host(&state), outside.on_host(&state));
        stdout(inside.shell(&[], "git worktree remove tree && rm -rf copy"));
    }
}

#[test]
fn a_stash_leaves_the_users_edit_of_a_protected_file_in_place_and_in_sight() {
    for fixture in Fixture::both_with_git() {
        fixture.on_host(&format!("{BRANCHES}; echo mine | tee gone/b >.vscode/settings.json"));
        stdout(fixture.shell(&[], "git stash -q && git checkout -q plain"));
        assert_eq!(fixture.on_host("git status -s"), " M .vscode/settings.json\n");
        stdout(fixture.shell(&[], "git stash pop -q"));
        assert_eq!(
            fixture.on_host("git status -s; cat gone/b .vscode/*"),
            " M .vscode/settings.json\n M gone/b\nmine\nmine\n"
        );
    }
}

#[test]
fn a_new_working_tree_leaves_other_settings_out_as_a_sparse_checkout() {
    for way in ["git clone -qb side . tree", "git worktree add -q tree side"] {
        for fixture in Fixture::both_with_git() {
            fixture.on_host(BRANCHES);
            assert!(fixture.said(&[], way).contains("git sparse-checkout disable"), "{way}");
            let commit =
                "cd tree; echo >>a; git add -A; git commit -qam b; git show --format= --name-only";
            assert_eq!(stdout(fixture.shell(&[], commit)), "a\n", "{way}");
            fixture.refuses(&[], &["git -C tree sparse-checkout disable"]);
            assert_eq!(fixture.on_host(&format!("{commit}; ls -A")), "a\n.git\na\nnew\n", "{way}");
            assert!(!fixture.on_host("git status").contains("sparse"), "{way}");
            let seen = fixture.on_host(&format!("cd tree; {EDIT_IS_SEEN}"));
            assert_eq!(seen, ".vscode/settings.json\n", "{way}");
            let take = "cd tree; git sparse-checkout disable; cat .claude/a; git status -s";
            assert_eq!(fixture.on_host(take), "new\n", "{way}");
        }
    }
}

#[test]
fn undoing_a_checkout_plants_nothing_and_copies_no_secret() {
    let script = r#"
import os
lock = os.open(".git/index.lock", os.O_CREAT | os.O_EXCL | os.O_WRONLY)
os.write(lock, open(".git/index", "rb").read())
os.unlink("d/config"); os.unlink("twin"); os.unlink("a")
os.system("mkdir d/objects d/refs")
open(".env", "w")
os.rename(".git/index.lock", ".git/index")"#;
    for fixture in Fixture::both_with_git().into_iter().filter(|_| crate::supervisor::has_python())
    {
        fixture.on_host(&format!(
            "{BRANCHES}; mkdir d; echo '[core]pager=x' >d/config; echo decoy >.env; ln .env twin"
        ));
        fixture.sandbox("run", &[]).args(["python3", "-c", script]).output().unwrap();
        assert_eq!(fixture.on_host("ls . d"), ".:\na\nd\ngone\nlink\n\nd:\nobjects\nrefs\n");
    }
}
