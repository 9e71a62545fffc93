version: 1
about: Cargo, from crates.io or your mirror
allow_hosts: [index.crates.io, static.crates.io]
hosts_in: ["${CARGO_HOME:-~/.cargo}/config.toml"]
