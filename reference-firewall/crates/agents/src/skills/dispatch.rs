//! Chooses and runs the checks for one file's text.

use std::collections::BTreeSet;
use std::path::Path;

use firewall_base::error::{Error, Result};
use firewall_base::text_file::in_file;

use super::decode::Decoding;
use super::file_type::{FileType, is_document};
use super::finding::{Hit, Kind};
use super::markdown::Layout;
use super::statements::Language;
use super::{code, config, prose, references, shell_analysis};
use crate::config_tree::Syntax;

/// The hits in one decoding of a file. The paths that it refers to are added to `referenced`.
pub fn hits(
    path: &Path,
    file_type: FileType,
    Decoding { text, is_garbled }: &Decoding,
    referenced: &mut BTreeSet<String>,
) -> Result<Vec<Hit>> {
    let is_script_or_data = file_type == FileType::Bundled && !is_document(path);
    let has_extension = path.file_name().is_some_and(|it| it.as_encoded_bytes().contains(&b'.'));
    let hits = match Language::of(path, text.as_bytes()) {
        _ if file_type == FileType::Config => match config::hits(text, Syntax::of(path)) {
            Ok(hits) => Some(hits),
            Err(_) if *is_garbled => Some(Vec::new()),
            Err(error) => {
                return Err(in_file(
                    error.hint("look for a missing comma, quote or bracket"),
                    path,
                ));
            }
        },
        Some(language) if is_script_or_data => in_script(text, language),
        None if is_script_or_data && has_extension => prose::in_plain_text(text),
        _ => in_markdown(text, file_type, referenced),
    };
    let mut hits = hits.ok_or_else(|| {
        Error::new(format!("cannot read {}: it could not be searched", path.display()))
    })?;
    hits.retain(|hit| !(*is_garbled && hit.is_control_character()));
    Ok(hits)
}

fn in_script(text: &str, language: Language) -> Option<Vec<Hit>> {
    let dangers = match language {
        Language::Shell => shell_analysis::dangers(text),
        Language::Program => code::dangers(text, language),
    };
    let dangers = dangers.into_iter().map(|(at, danger)| danger.hit(at));
    Some(dangers.chain(prose::in_plain_text(text)?).collect())
}

fn in_markdown(
    text: &str,
    file_type: FileType,
    referenced: &mut BTreeSet<String>,
) -> Option<Vec<Hit>> {
    let layout = Layout::of(text);
    let mut hits = prose::in_markdown(text, &layout)?;
    for (at, import) in references::imports(text, &layout) {
        if references::is_credential_file(&import) {
            hits.push(Hit::new(at, Kind::Instructions, "secret-import"));
        } else {
            referenced.insert(import);
        }
    }
    if file_type == FileType::Skill {
        referenced.extend(references::mentions(text).map(str::to_owned));
    }
    Some(hits)
}
