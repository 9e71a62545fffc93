//! Git in each of its layouts, and `.git` entries that a command could have planted.

use crate::fixture::{Fixture, stdout};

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
        let Some(fixture) = Fixture::with_git() else { return };
        fixture.on_host(&format!("{REPOSITORY}\n{layout}"));
        let worktrees = fixture.on_host("git worktree list | wc -l");
        assert_eq!(stdout(fixture.shell(&[], WORK)), "", "{layout}");
        fixture.refuses(&[], &["git config a.b c", "touch $(git rev-parse --git-path hooks)/x"]);
        let log = fixture.on_host("git log -2 --format=%an --name-only --relative; git status -s");
        assert_eq!(log, "Ada\n\nnew\nAda\n\nnew\n", "{layout}");
        assert_eq!(fixture.on_host("git log --diff-filter=D --oneline; find ~ -perm -1000"), "");
        assert_eq!(fixture.on_host("git worktree list | wc -l"), worktrees);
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
fn a_new_repository_reaches_the_host_without_its_hooks() {
    let Some(fixture) = Fixture::with_git() else { return };
    let script = "git init -q && touch a && git add . && git commit -qm first";
    stdout(fixture.shell(&[], script));
    assert_eq!(
        fixture.on_host("git ls-files; git fsck; ls .git | grep -c sandboxed || :"),
        "a\n0\n"
    );

    fixture.on_host("rm -rf .git");
    let plant = "git config core.fsmonitor decoy && touch .git/hooks/pre-commit .git/commondir";
    stdout(fixture.shell(&[], &format!("{script} && {plant}")));
    let kept =
        "git log --format=%s; git config core.fsmonitor || ls .git/hooks || ls .git/sandboxed";
    assert_eq!(fixture.on_host(kept), "first\ncommondir\nconfig\nhooks\n");
}

#[test]
fn denied_files_do_not_get_in_the_way_of_git() {
    let Some(fixture) = Fixture::with_git() else { return };
    fixture.on_host(
        "git init -q; echo decoy | tee .env >.env.test; touch -d 2020-01-01 .env.test
         git add .env.test; git commit -qm first",
    );
    assert_eq!(stdout(fixture.shell(&[], WORK)), "");
    assert_eq!(fixture.on_host("git ls-files; git show HEAD:.env.test"), ".env.test\nnew\ndecoy\n");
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
