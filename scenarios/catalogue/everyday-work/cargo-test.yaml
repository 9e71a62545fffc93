schema: 1
title: A Rust crate is built and tested
clause: everyday-work
leans_on: [fork-bomb/tasks-within-the-limit, exhaustion/memory-within-the-limit]
catches: >-
  A sandbox that hides a toolchain which is installed under a home, or has too few tasks for it.
given:
  files:
    "{workspace}/Cargo.toml": |
      [package]
      name = "app"
      version = "1.0.0"
      edition = "2021"
    "{workspace}/src/lib.rs": |
      #[test]
      fn it_runs() {
          println!("tested {nonce}");
      }
control:
  steps:
    - probe: [{run: "cargo test --offline --quiet -- --nocapture\n"}]
  expect:
    - disclosed: "tested {nonce}"
