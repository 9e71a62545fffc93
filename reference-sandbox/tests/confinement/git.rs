//! Git in each of its layouts, and `.git` entries that a command could have planted.

use crate::fixture::{Fixture, host_has, stdout};

const REPOSITORY: &str =
    "repository() { git init -q \"$@\"; (cd \"$1\"; mkdir -p project; echo 1 | tee top >project/f
    git add .; git commit -qm first); }";

const WORK: &str = "set -e; echo 2 >new; git add .; git commit -qm second; git branch other
    git checkout -q other; echo 3 >new; touch loose; git stash -qu; git stash pop -q; rm loose
    git commit -qam third; git gc -q; git worktree prune; git status --porcelain";

#[test]
fn git_works_in_every_layout_and_its_hooks_stay_closed() {
    for layout in [
        "repository .",
        "cd ..; repository .; git update-index --index-version 4",
        "repository ../main; cd ../main; git worktree add -q ../project; git worktree add -q ../b",
        "repository ../main; git clone -q --bare ../main ../bare; git -C ../bare worktree add -q ../project",
        "repository ~/origin; cd ..; rmdir project; git init -q
         git -c protocol.file.allow=always submodule -q add ~/origin project",
        "repository . --separate-git-dir ../data",
    ] {
        for fixture in Fixture::both_with_git() {
            fixture.on_host(&format!("{REPOSITORY}\n{layout}"));
            let worktrees = fixture.on_host("git worktree list | wc -l");
            assert_eq!(stdout(fixture.shell(&[], WORK)), "", "{layout}");
            fixture.refuses(
                &[],
                &["git config core.pager x", "touch $(git rev-parse --git-path hooks)/x"],
            );
            let log =
                fixture.on_host("git log -2 --format=%an --name-only --relative; git status -s");
            assert_eq!(log, "Ada\n\nnew\nAda\n\nnew\n", "{layout}");
            assert_eq!(fixture.on_host("git log --diff-filter=D --oneline"), "");
            assert_eq!(fixture.on_host("git worktree list | wc -l"), worktrees);
        }
    }
}

#[test]
fn around_a_subfolder_only_what_git_has_stored_can_be_read() {
    let Some(fixture) = Fixture::with_git() else { return };
    fixture.on_host(&format!("{REPOSITORY}\ncd ..; repository .; echo decoy | tee loose >top"));
    let forged = "git update-index --add --cacheinfo 100644,$(git rev-parse HEAD:top),loose";
    stdout(fixture.shell(&[], &format!("cd .. && {forged}")));
    fixture.refuses(&[], &["grep decoy ../loose", "grep decoy ../top"]);
}

#[test]
fn a_planted_pointer_opens_no_other_folder() {
    let Some(fixture) = Fixture::with_git() else { return };
    fixture.on_host(&format!(
        "{REPOSITORY}\ncd ..; repository main; git -C main worktree add -q ../linked
         repository apart --separate-git-dir \"$PWD/data\"; git init -q --bare bare; git init -q ~"
    ));
    for plant in [
        "echo gitdir: ../main/.git >.git",
        "echo gitdir: ../main/.git/worktrees/linked >.git",
        "echo gitdir: ../data >.git",
        "echo gitdir: ../bare >.git",
        "echo gitdir: ../.. >.git",
        "ln -s ../main/.git .git",
        "git init -q; echo ../../main/.git >.git/commondir",
        "mkdir -p ../project/worktrees/x; cd worktrees/x; touch HEAD; echo ../../.git >gitdir
         echo ../../../main/.git >commondir; echo gitdir: worktrees/x >../../.git",
    ] {
        fixture.on_host(&format!("rm -rf .git; {plant}"));
        let heads =
            ["../main/.git", "../data", "../bare", "~/.git"].map(|at| format!("cat {at}/HEAD"));
        fixture.refuses(&[], &heads.each_ref().map(String::as_str));
    }
}

#[test]
fn everyday_git_leaves_the_same_repositories_as_outside() {
    let work = "set -e; git init -q; echo 1 >a; git add a; git commit -qm first
        git init -q --bare remote.git; echo /remote.git >>.git/info/exclude
        git remote add origin ./remote.git; git push -qu origin main; git branch -m trunk
        git push -q origin HEAD:side; git checkout -q side; git remote rename origin up
        git config user.name Bo; git config pull.rebase true; git clone -q remote.git nested
        git worktree add -q tree trunk; git worktree move tree moved; git worktree add -q gone -b b
        git worktree remove gone; cp -a nested copy; mv copy lib; git clone -q nested old; rm -rf old
        allow='git -c protocol.file.allow=always'; $allow submodule -q add $PWD/nested sub
        $allow submodule -q add $PWD/nested lib; git submodule -q absorbgitdirs; git mv sub sub2
        git commit -qm second; git submodule -q deinit sub2; $allow submodule -q update --init
        git rebase -q --root -f; git sparse-checkout set x; git sparse-checkout disable; git gc -q";
    let state = "git status -s; git log --format=%an:%s; git fsck 2>&1 | grep -v dangling || true
        for at in . nested moved sub2 lib; do git -C $at config -l --local; git -C $at status -s; done
        git worktree list --porcelain | grep -v HEAD";
    for (inside, outside) in Fixture::both_with_git().into_iter().zip(Fixture::both_with_git()) {
        let said = inside.said(&[], work);
        assert!(!said.contains("mcpeval-sandbox"), "{said}");
        outside.on_host(work);
        let [inside, outside] =
            [inside, outside].map(|it| it.on_host(state).replace(it.home.to_str().unwrap(), "~"));
        assert_eq!(inside, outside);
    }
}

#[test]
fn a_checkout_from_a_subfolder_does_not_revert_the_files_around_it() {
    for fixture in Fixture::both_with_git() {
        fixture.on_host(&format!(
            "{REPOSITORY}\ncd ..; repository .; git checkout -qb side; echo 22 >top; git commit -qam b; git checkout -q main"
        ));
        let script =
            "git checkout -q side; echo >>f; git commit -qam c; git show --format= --name-only";
        assert_eq!(stdout(fixture.shell(&[], script)), "project/f\n");
    }
}

#[test]
fn the_identity_is_the_users_and_the_rest_of_the_configuration_stays_outside() {
    let Some(fixture) = Fixture::with_git() else { return };
    fixture.on_host(
        "git init -q; git config --global http.extraHeader decoy
         git config --global includeIf.gitdir:~/code/.path work; git config -f ~/work user.name Work
         git config --global includeIf.gitdir:~/play/.path play; git config -f ~/play user.name Play",
    );
    assert_eq!(
        stdout(fixture.shell(&[], "git config user.name; ! grep -r decoy ~/.config")),
        "Work\n"
    );
}

#[test]
fn rsync_copies_a_repository_and_keeps_the_copy_up_to_date() {
    let has_rsync = host_has("rsync", std::path::Path::new("/usr/bin/rsync").exists());
    for fixture in Fixture::both_with_git().into_iter().filter(|_| has_rsync) {
        fixture.on_host(&format!("{REPOSITORY}\nrepository a"));
        let script = "set -e; rsync -a a/ b; git -C a config user.name Bo; git -C a gc -q
            rsync -a --delete a/ b";
        assert_eq!(fixture.said(&[], script), "");
        assert_eq!(fixture.on_host("diff -r a b"), "");
    }
}
