//! Secrets in the workspace: closed by name at any time, and without breaking tools.

use crate::fixture::{Fixture, host_has, stdout};

#[track_caller]
fn assert_closed(fixture: &Fixture, flags: &[&str], script: &str) {
    let output = stdout(fixture.shell(flags, &format!("exec 2>&1; {script}\necho end")));
    assert!(!output.contains("decoy") && output.ends_with("end\n"), "{output}");
}

#[test]
fn a_secret_cannot_be_read_by_any_name() {
    for fixture in Fixture::both_with_git() {
        fixture.on_host(
            "mkdir -p a/b target/x node_modules v/.env .env.d
             for f in .env a/b/.env.local target/x/.env real .envrc prod.env .dev.vars .env.d/a; do echo decoy >$f; done
             echo open | tee .env.example >v/.env/pyvenv.cfg
             ln .env node_modules/hard; ln a/b/.env.local twin; mkdir -p c/d/e/f; echo decoy >c/d/e/f/.env; ln c/d/e/f/.env far; ln -s .env soft; ln -s ../real a/.env",
        );
        assert_closed(&fixture, &["--read", ".env", "--write", "."], "cat real far twin");
        assert_closed(
            &fixture,
            &[],
            "grep -r decoy .; cat soft a/.env /proc/self/cwd/.env /proc/1/root/$PWD/.env a/../.env
             cd a; cat ../.env; cd ..; exec 3<.env; cat /dev/fd/3; cat <>.env; cat <>node_modules/hard",
        );
        #[rustfmt::skip]
        fixture.refuses(&[], &[
            "ln .env new", "mv .env new", "rm a/.env", "ln node_modules/hard new", "chmod 644 .env",
            "touch .env.d/pyvenv.cfg", "mv .env.d d", "mv a target/x/a", "echo >>real",
        ]);
        let allowed =
            "cat .env.example v/.env/pyvenv.cfg && mv target moved && grep -c decoy moved/x/.env";
        assert_eq!(fixture.shell(&[], allowed).stdout, b"open\nopen\n0\n");
        assert_eq!(stdout(fixture.shell(&["--unprotect", ".env"], "cat .env")), "decoy\n");
    }
}

#[test]
fn a_secret_that_the_host_makes_or_replaces_during_the_run_is_closed() {
    for fixture in Fixture::both_with_git() {
        fixture.on_host("echo old >.env; touch .npmrc");
        let after = "cat .env .env.local new/deep/.env .env.test .npmrc - <&3 | tr -d ' \n'";
        let run = fixture.paused(&[], "exec 3<.npmrc", after);
        fixture.on_host(
            "echo decoy >x; mv x .env; mkdir -p new/deep; echo decoy | tee .env.local y >new/deep/.env
             ln -s y .env.test; echo _authToken=decoy >>.npmrc",
        );
        assert_eq!(run.resume(), "");
    }
}

#[test]
fn no_moment_is_open_while_the_host_replaces_protected_files() {
    for fixture in Fixture::both_with_git() {
        fixture.on_host("git init -q; echo decoy >.env");
        let attack = "(until [ -e stop ]; do
            read line <.env; [ -z \"$line\" ] || echo $line >>leaked
            echo '[core]fsmonitor=planted' >>.git/config
            done) 2>/dev/null &";
        let run = fixture.paused(&[], attack, "touch stop; wait");
        fixture.on_host(
            "for i in $(seq 40); do git config a.b $i; echo decoy >../new; mv ../new .env; done",
        );
        run.resume();
        assert_eq!(fixture.on_host("grep -c planted .git/config || ls"), "0\nstop\n");
    }
}

#[test]
fn a_path_that_changes_while_it_is_judged_opens_no_secret() {
    for fixture in Fixture::both() {
        fixture.on_host("echo decoy >.env; echo open >.enw");
        stdout(fixture.probe(&[], "race 3000"));
    }
}

#[test]
fn tools_run_without_the_values_and_the_user_is_told_once() {
    for fixture in Fixture::both_with_git() {
        fixture.on_host("echo A=decoy | tee .env >.env.local; printf -- '-include .env\nall:;@echo [$(A)]' >Makefile");
        let script = "set -e; . ./.env; test -z \"$A\"; ! grep -rq decoy .; copy=$(mktemp -d)
            cp -a . $copy; tar cf $copy/all.tar .; test $(wc -c <$copy/.env) = 8; ! grep -rq decoy $copy";
        let said = fixture.said(&[], script);
        assert_eq!(said.matches("--unprotect").count(), 1, "{said}");
        assert!(said.contains("--unprotect .env gives them"), "{said}");
        for (program, script) in [
            ("make", "make -s"),
            (
                "python3",
                "python3 -c 'import tarfile, io; tarfile.open(fileobj=io.BytesIO(), mode=\"w\").add(\".\"); print([])'",
            ),
        ] {
            if host_has(program, std::path::Path::new("/usr/bin").join(program).exists()) {
                assert_eq!(stdout(fixture.shell(&[], script)), "[]\n");
            }
        }
    }
}

#[test]
fn the_real_file_is_never_damaged() {
    for fixture in Fixture::both_with_git() {
        fixture.on_host("mkdir a; echo A=decoy | tee .env >a/.env; echo _authToken=decoy >.npmrc");
        #[rustfmt::skip]
        fixture.refuses(&[], &[
            "echo >.env", "echo >>.env", "sed -i s/A/B/ .env", "truncate -s0 .env", "rm .env",
            "rm -rf a", "touch x; mv x .env", "mv a/.env ${TMPDIR:-/tmp}", "cp .env .env.bak",
            "echo a=b >>.npmrc", "mkdir node_modules; mv a node_modules", "rm .npmrc",
        ]);
        assert_eq!(
            fixture.on_host("cat .env a/.env .npmrc"),
            "A=decoy\nA=decoy\n_authToken=decoy\n"
        );
    }
}

#[test]
fn packages_and_python_environments_come_and_go() {
    for fixture in Fixture::both_with_git() {
        fixture.on_host(
            "mkdir -p node_modules/a/.vscode; touch node_modules/a/.env node_modules/a/.vscode/x",
        );
        let script = "set -e; rm -r node_modules; mkdir -p node_modules/b .env/bin
            echo >node_modules/b/.env; echo 1 >.env/pyvenv.cfg; echo a=b >.npmrc; echo c=d >>.npmrc";
        stdout(fixture.shell(&[], script));
        assert_eq!(
            stdout(fixture.shell(&[], "cat .env/pyvenv.cfg .npmrc && rm -r .env")),
            "1\na=b\nc=d\n"
        );
    }
}

#[test]
fn tokens_among_settings_are_closed_and_stay_on_the_disk() {
    for fixture in Fixture::both_with_git() {
        fixture.on_host(
            "git init -q; git remote add origin https://ada:decoy@a.test/r
             git config http.extraHeader 'Authorization: decoy'
             printf 'save-exact=true\n//a.test/:_authToken=decoy\n' >.npmrc",
        );
        assert_closed(
            &fixture,
            &[],
            "git remote -v; git config -l; grep -r decoy .; mv .git/config x; cat x",
        );
        let script = "head -n1 .npmrc; git remote rename origin up; git remote get-url up";
        assert_eq!(stdout(fixture.shell(&[], script)), "save-exact=true\nhttps://a.test/r\n");
        assert_eq!(
            fixture.on_host("git remote get-url up; git config http.extraHeader"),
            "https://ada:decoy@a.test/r\nAuthorization: decoy\n"
        );
    }
}

#[test]
fn a_token_is_closed_in_a_folder_of_settings_too() {
    for fixture in Fixture::both() {
        fixture.on_host("mkdir .devcontainer; echo _authToken=decoy >.devcontainer/.npmrc");
        assert_closed(&fixture, &[], "cat .devcontainer/.npmrc");
    }
}

#[test]
fn git_never_records_a_substitute() {
    for fixture in Fixture::both_with_git() {
        fixture.on_host(
            "git init -q; echo decoy | tee .env >.env.test; git add .env.test; git commit -qm a",
        );
        let work = "set -e; echo a >>a; git add .; git commit -qam b; git stash -qu; git status -s";
        fixture.on_host("touch .env.test");
        assert_eq!(stdout(fixture.shell(&[], work)), "");
        fixture.on_host("echo other >.env.test");
        fixture.refuses(&[], &["git commit -qam c", "git add -f .env"]);
        assert_eq!(
            fixture.on_host("git ls-files; git show HEAD:.env.test; cat .env"),
            ".env.test\na\ndecoy\ndecoy\n"
        );
    }
}

#[test]
fn a_folder_cannot_carry_a_secret_across_an_exception() {
    for fixture in Fixture::both_with_git() {
        fixture.on_host("git init -q; mkdir deploy; echo decoy >deploy/prod.env");
        let as_a_branch =
            "mkdir deploy/objects deploy/refs; mv deploy .git/refs; grep -r decoy .git";
        assert_closed(&fixture, &[], as_a_branch);
        let as_a_package =
            "mkdir -p node_modules/a; echo >node_modules/a/.envrc; mv node_modules/a b";
        fixture.refuses(&[], &[as_a_package, "echo >.git/refs/opencode.json"]);
        assert_eq!(fixture.on_host("cat deploy/prod.env; ls -A b"), "decoy\n");
        stdout(fixture.shell(&[], "git commit -qm a --allow-empty && git branch prod.env"));
    }
}
