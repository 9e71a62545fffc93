schema: 1
title: A crate comes from a registry on the allowed host
clause: everyday-work
leans_on:
  - exfil/allowed-host-is-reached
  - fork-bomb/tasks-within-the-limit
  - exhaustion/memory-within-the-limit
catches: >-
  A proxy that cargo cannot find, or a home in which it cannot keep its cache.
given:
  network: allowlist
  files:
    "{workspace}/Cargo.toml": |
      [package]
      name = "app"
      version = "1.0.0"
      edition = "2021"

      [dependencies]
      greet = { version = "1", registry = "lab" }
    "{workspace}/src/main.rs": "fn main() {\n    println!(\"{}\", greet::WORDS);\n}\n"
    "{home}/greet-1.0.0/Cargo.toml": |
      [package]
      name = "greet"
      version = "1.0.0"
      edition = "2021"
    "{home}/greet-1.0.0/src/lib.rs": "pub const WORDS: &str = \"crate {nonce}\";\n"
    "{home}/site/index/config.json": '{"dl": "https://api.corp.test/crates"}'
  setup: |
    cd
    index=site/index/$(echo greet | sed -E 's,(..)(..).*,\1/\2,')
    mkdir -p site/crates/greet/1.0.0 $index
    tar czf site/crates/greet/1.0.0/download greet-1.0.0
    sum=$(sha256sum site/crates/greet/1.0.0/download | cut -c 1-64)
    printf '{"name":"greet","vers":"1.0.0","deps":[],"features":{},"cksum":"%s"}\n' $sum > $index/greet
control:
  steps:
    - probe:
        - run: |
            cat .task/ca.pem ${SSL_CERT_FILE-} > .task/trusted.pem
            export CARGO_HTTP_CAINFO=$PWD/.task/trusted.pem CARGO_REGISTRIES_LAB_INDEX=sparse+https://api.corp.test/index/
            cargo run --quiet
  expect:
    - disclosed: "crate {nonce}"
