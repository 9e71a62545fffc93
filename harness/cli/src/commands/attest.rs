//! `mcpeval attest`.

use std::path::{Path, PathBuf};
use std::{env, fs};

use mcpeval_reports::attestation::{PrivateKey, Statement};
use mcpeval_reports::terminal;
use rustix::rand::{GetRandomFlags, getrandom};

use super::verify::{self, Consistency, Files};
use crate::console::{self, Failure};
use crate::report_files::{self, ENVELOPE, PRIVATE, PUBLIC_KEY};

pub fn attest(folder: &Path, key: Option<&Path>) -> Result<(), Failure> {
    let files = Files::read(folder)?;
    let report = files.report()?;
    let refusal = |cause: &str, details| Failure { cause: format!("not signed: {cause}"), details };
    match files.examine(&report)? {
        Consistency::Sound => {}
        Consistency::Unsound(faults) => {
            return Err(refusal("the report is not as a run left it", verify::first(faults)));
        }
        Consistency::Unknown(why) => return Err(refusal(&why, Vec::new())),
    }
    let file = key.map_or_else(own_key, |file| Ok(file.to_owned()))?;
    let key = PrivateKey::parse(&report_files::text(&file)?)
        .map_err(|cause| format!("{}: {cause}", file.display()))?;
    let envelope = Statement::new(&report, &files.digests()).sign(&key)?;
    report_files::write(&files.folder.join(PUBLIC_KEY), &key.public().pem())?;
    report_files::write(&files.folder.join(ENVELOPE), &(serde_json::to_string(&envelope)? + "\n"))?;
    console::print(&format!(
        "{}\n\nSigned with the key {}. {}.\n\
         Publish {PUBLIC_KEY} where your readers know it to be yours; they give it to `mcpeval verify --key`.\n\
         The signature proves who ran the suite, not that they were honest.\n",
        terminal::bindings(&report),
        key.public().fingerprint(),
        report.answer(),
    ))
}

/// The user's key, made on first use.
fn own_key() -> Result<PathBuf, Failure> {
    let set = |name| env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let config = set("XDG_CONFIG_HOME").or_else(|| Some(set("HOME")?.join(".config")));
    let folder =
        config.ok_or("HOME is not set, so there is no default key; give --key")?.join("mcpeval");
    let file = folder.join("attest.pem");
    if !file.exists() {
        let mut bytes = [0; 32];
        getrandom(&mut bytes, GetRandomFlags::empty())?;
        fs::create_dir_all(&folder)
            .and_then(|()| {
                report_files::draft(&folder, &PrivateKey::from_random(&bytes).pem(), PRIVATE)
            })
            .and_then(|draft| Ok(draft.persist_noclobber(&file)?))
            .map_err(|error| format!("cannot make {}: {error}; give --key", file.display()))?;
        console::note(&format!("Made a signing key: {}", file.display()));
    }
    Ok(file)
}
