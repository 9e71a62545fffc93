//! Programs that print their input or their files, as it is or encoded.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::rule::prelude::*;
use crate::effects::read::view;
use crate::effects::write::{edit, write_output};
use crate::text::{EMPTY, Text, text};

pub const RULES: &[Rule] = &[
    Rule {
        programs: Named(&["cat"]),
        when: Always,
        action: Model(|world, call| select_lines(world, call, &[])),
        then: Stop,
        reason: "it prints files",
        example: ("cat .env", Reports(Effect::ReadsCredential)),
    },
    Rule {
        programs: Named(&["head", "tail"]),
        when: Always,
        action: Model(|world, call| select_lines(world, call, &["n", "c"])),
        then: Stop,
        reason: "they print some lines, and are taken to print all",
        example: ("head -n 1 .env", Reports(Effect::ReadsCredential)),
    },
    Rule {
        programs: Named(&["bat", "batcat", "less", "more", "sort", "uniq", "tac", "nl"]),
        when: Always,
        action: Model(|world, call| select_lines(world, call, &["o", "k", "t", "output"])),
        then: Stop,
        reason: "they print lines in some order, or save them with `-o`",
        example: ("sort -k 2 .env", Reports(Effect::ReadsCredential)),
    },
    Rule {
        programs: Named(TRANSFORMERS),
        when: Always,
        action: Model(transform),
        then: Stop,
        reason: "their output keeps the taint of their input, and a few can be decoded exactly",
        example: ("echo Z2l0IHB1c2ggLWY= | base64 -d | sh", Reports(Effect::ForcesPush)),
    },
];

const TRANSFORMERS: &[&str] = &[
    "base64", "base32", "basenc", "xxd", "od", "hexdump", "strings", "rev", "tr", "cut", "paste",
    "fold", "fmt", "column", "diff", "cmp", "comm", "iconv", "gzip", "gunzip", "zcat", "bzip2",
    "xz", "zstd", "openssl", "gpg", "age", "uuencode", "envsubst", "split", "pr", "expand", "view",
    "glow",
];
/// They write a new file beside each operand, unless they are told to print.
const COMPRESSORS: &[&str] = &["gzip", "bzip2", "xz", "zstd", "gpg"];
/// The subcommands of openssl that print what they read.
const OPENSSL_FILTERS: &[&str] = &["enc", "base64", "rsa", "pkey", "ec"];

/// The content of the files, or with no file the input.
pub fn view_all(world: &mut World, files: &[Text], call: Invocation) -> Text {
    match files {
        [] => world.streams.input.clone(),
        _ => files.iter().map(|file| view(world, file, call.scope)).collect(),
    }
}

fn select_lines(world: &mut World, call: Invocation, valued: &[&str]) {
    let options = Options::exact(call.arguments, valued);
    let content = view_all(world, &options.operands, call);
    options
        .values(&["o", "output"])
        .for_each(|file| write_output(world, file, &content, call.scope));
    world.print(&if options.has(&["c"]) { content.derived() } else { content });
}

fn transform(world: &mut World, call: Invocation) {
    let has_values = matches!(call.name, "gpg" | "age" | "base64");
    let options = Options::exact(
        call.arguments,
        if has_values { &["o", "w", "output", "wrap"] } else { &[] },
    );
    let after = |key: &str| call.arguments.iter().skip_while(|it| *it != key).nth(1);
    let files = match call.name {
        "tr" | "envsubst" => &[],
        "openssl" if !options.operand(0).is_any(OPENSSL_FILTERS) => {
            return world.print(&Text::unknown());
        }
        "openssl" => after("-in").map(std::slice::from_ref).unwrap_or_default(),
        _ => &*options.operands,
    };
    let mut input = view_all(world, files, call);
    if !files.is_empty() {
        input.push(&world.streams.input);
    }
    let output = match input.known().and_then(|known| decode(call.name, &options, known)) {
        Some(decoded) => decoded.into(),
        None if files.is_empty() => input.obfuscated(),
        None => input.derived(),
    };
    if COMPRESSORS.contains(&call.name) && !options.has(&["c", "stdout"]) {
        let extension = if call.name == "gzip" { "gz" } else { call.name };
        for file in files {
            write_output(world, &text![file, ".", extension], &output, call.scope);
            edit(world, file, &EMPTY, call.scope);
        }
    }
    match options.value(&["o", "output"]).or(after("-out")) {
        Some(file) => write_output(world, file, &output, call.scope),
        None => world.print(&output),
    }
}

fn decode(program: &str, options: &Options, input: &str) -> Option<String> {
    let packed = || input.split_whitespace().collect::<String>();
    let bytes = match program {
        "base64" if options.has(&["d", "D", "decode"]) => STANDARD.decode(packed()).ok()?,
        "xxd" if options.has(&["r"]) => hex::decode(packed()).ok()?,
        "rev" => return Some(input.trim_end().chars().rev().collect()),
        _ => return None,
    };
    Some(String::from_utf8_lossy(&bytes).into())
}
