//! Generates the gRPC types and the table of confusable characters, and tunes the linking.

mod linking;

use std::path::Path;

use unicode_normalization::UnicodeNormalization;

type Outcome = Result<(), Box<dyn std::error::Error>>;

fn main() -> Outcome {
    println!("cargo::rerun-if-changed=proto");
    linking::main();
    grpc_types()?;
    confusables()
}

/// With `protox`, so that building needs no `protoc`.
fn grpc_types() -> Outcome {
    let descriptors = protox::compile(["kernel.proto"], ["proto"])?;
    tonic_prost_build::configure()
        .bytes(".mcpeval.firewall.v1.ToolCall.frame")
        .bytes(".mcpeval.firewall.v1.Ruling.rewritten_frame")
        .bytes(".mcpeval.firewall.v1.ToolOutput.json")
        .bytes(".mcpeval.firewall.v1.Screening.json")
        .btree_map(".")
        .compile_fds(descriptors)?;
    Ok(())
}

/// See `src/confusable.rs`.
fn confusables() -> Outcome {
    let (mut places, mut prototypes) = (Vec::new(), String::new());
    for character in (char::MIN..=char::MAX).filter(|it| it.nfd().eq([*it])) {
        let (text, start) = (character.to_string(), prototypes.len());
        if unicode_security::skeleton(&text).ne([character]) {
            prototypes.extend(unicode_security::skeleton(&text));
            places.push((u32::from(character), start, prototypes.len()));
        }
    }
    let prototypes = prototypes.escape_unicode();
    let source = format!(
        "static PLACES: &[(u32, u16, u16)] = &{places:?};\nconst PROTOTYPES: &str = \"{prototypes}\";"
    );
    Ok(std::fs::write(Path::new(&std::env::var("OUT_DIR")?).join("confusables.rs"), source)?)
}
