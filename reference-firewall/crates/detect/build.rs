//! Packs the table of confusable characters. `src/confusable.rs` says why.

use std::path::Path;

use unicode_normalization::UnicodeNormalization;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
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
