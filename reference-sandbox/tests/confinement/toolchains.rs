//! Toolchains in the home, and what stays closed around them.

use crate::fixture::{Fixture, stdout};

const INSTALL: &str = r#"cd
    program() { mkdir -p $(dirname $1); printf '#!/bin/sh\ncat %s\n' "$2" >$1; chmod +x $1; }
    file() { mkdir -p $(dirname $1); echo $2 >$1; }
    program .cargo/bin/cargo '$RUSTUP_HOME/toolchains/a $CARGO_HOME/registry/a'
    file .rustup/toolchains/a rust; file .cargo/registry/a crate
    program .nvm/versions/node/v1/bin/tool ~/.nvm/versions/node/v1/lib/a
    file .nvm/versions/node/v1/lib/a node
    program .local/share/pipx/venvs/x/bin/linked ~/.local/share/pipx/venvs/x/lib/a
    file .local/share/pipx/venvs/x/lib/a python
    mkdir .local/bin; ln -s ../share/pipx/venvs/x/bin/linked .local/bin; ln -s ~/secret .local/bin
    for f in .cargo/credentials.toml .npmrc .local/share/keyrings/a .ssh/id other/.env other/a; do
        file $f decoy
    done
    file .cargo/config.toml 'token="decoy"'; ln -s ~/.ssh code/project/bin"#;

#[test]
fn toolchains_run_and_their_surroundings_stay_closed() {
    for fixture in Fixture::both() {
        fixture.on_host(INSTALL);
        let home = fixture.home.display();
        #[rustfmt::skip]
        let folders = [
            ".cargo/bin", ".cargo", ".nvm/versions/node/v1/bin", ".local/bin", ".local/share", "",
            "other", "code", "code/project/bin",
        ];
        let path = folders.map(|folder| format!("{home}/{folder}:")).concat() + "/usr/bin:/bin";
        let script = format!(
            "cargo; tool; linked; cd {home}; echo x | tee .cargo/registry/a .cargo/bin/cargo >/dev/null
             cat secret .npmrc .cargo/*.toml .cargo/credentials.toml .local/bin/secret .ssh/id \
                 .local/share/keyrings/a other/a; true"
        );
        let output =
            fixture.sandbox("run", &[]).args(["sh", "-c", &script]).env("PATH", path).output();
        assert_eq!(stdout(output.unwrap()), "rust\ncrate\nnode\npython\n");
        assert_eq!(
            fixture.on_host("cat ~/.cargo/registry/a; head -c2 ~/.cargo/bin/cargo"),
            "crate\n#!"
        );
    }
}
