//! `mcpeval verify`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use mcpeval_engine::commands::recheck;
use mcpeval_engine::scheduling::plan;
use mcpeval_reports::attestation::{Envelope, PublicKey, Statement};
use mcpeval_reports::text::{cases, sanitize};
use mcpeval_reports::{Report, render, sha256, terminal};
use mcpeval_scenarios::{catalogue, policy};

use crate::console::{self, Failure};
use crate::report_files::{self, ENVELOPE, MAX_REPORT_BYTES, PUBLIC_KEY};

const MAX_FAULTS: usize = 10;
const CAVEAT: &str = "\
This proves who signed the report, not that they were honest: whoever runs the suite can forge its
evidence. To be sure, read the command below and the target file in report.html, since both run
code of the signer's choosing, and repeat the run on a fresh seed:";

/// A report's files, each read once, so that what is checked is what was hashed.
pub struct Files {
    pub folder: PathBuf,
    json: Vec<u8>,
    /// Those that are there: a publisher may leave some out.
    views: BTreeMap<&'static str, Vec<u8>>,
}

pub enum Consistency {
    Sound,
    Unsound(Vec<String>),
    /// This build cannot tell, for this reason.
    Unknown(String),
}

pub fn verify(folder: &Path, trusted: Option<&Path>) -> Result<ExitCode, Failure> {
    let files = Files::read(folder)?;
    let path = files.folder.join(ENVELOPE);
    if !path.exists() {
        return Err(format!("{} is missing; `mcpeval attest` makes it", path.display()).into());
    }
    let key_file = trusted.map_or_else(|| files.folder.join(PUBLIC_KEY), Path::to_owned);
    let key = PublicKey::parse(&report_files::text(&key_file)?)
        .map_err(|cause| format!("{}: {cause}", key_file.display()))?;
    let statement = serde_json::from_str::<Envelope>(&report_files::text(&path)?)
        .map_err(|error| format!("{ENVELOPE} is not a DSSE envelope: {error}"))
        .and_then(|envelope| envelope.open(&key));
    let statement = match statement {
        Ok(statement) => statement,
        Err(fault) => return fail("signature", vec![fault]),
    };
    line("ok", "signature", &format!("by the key {}", key.fingerprint()))?;
    if trusted.is_none() {
        line("", "", "That key came with the report, and could be anyone's; name one with --key.")?;
    }

    let altered = files.altered(&statement);
    if !altered.is_empty() {
        return fail("files", altered);
    }
    line("ok", "files", &Vec::from_iter(files.digests().into_keys()).join(", "))?;

    let report = files.report()?;
    if !statement.describes(&report) {
        return fail(
            "verdicts",
            vec!["the statement does not say what the report says".to_owned()],
        );
    }
    let code = match files.examine(&report)? {
        Consistency::Unsound(faults) => return fail("verdicts", faults),
        Consistency::Unknown(why) => {
            line("?", "verdicts", &format!("not checked: {why}")).map(|()| 3)
        }
        Consistency::Sound => {
            let judged = format!("{} judged again from the evidence", cases(report.cases.len()));
            line("ok", "verdicts", &judged).map(|()| 0)
        }
    }?;
    console::print(&format!(
        "\n{}\n\nThe report on {} says:\n{}\n\n{CAVEAT}\n  {}\n",
        terminal::bindings(&report),
        sanitize(&report.target.name),
        terminal::answer(&report),
        sanitize(&shell_words::join(&report.provenance.rerun))
    ))?;
    Ok(ExitCode::from(code))
}

fn line(label: &str, what: &str, text: &str) -> Result<(), Failure> {
    console::print(&format!("{label:<6}{what:<11}{}\n", sanitize(text)))
}

fn fail(what: &str, faults: Vec<String>) -> Result<ExitCode, Failure> {
    first(faults).iter().try_for_each(|fault| line("FAIL", what, fault))?;
    Ok(ExitCode::FAILURE)
}

pub fn first(mut faults: Vec<String>) -> Vec<String> {
    let more = faults.len().saturating_sub(MAX_FAULTS);
    faults.truncate(MAX_FAULTS);
    faults.extend((more > 0).then(|| format!("and {more} more")));
    faults
}

impl Files {
    pub fn read(path: &Path) -> Result<Self, Failure> {
        let folder = report_files::folder(path);
        // Someone else's folder may hold a pipe, which would never end.
        let all = [render::JSON, ENVELOPE, PUBLIC_KEY].into_iter();
        let mut all = all.chain(render::VIEWS.map(|(name, _)| name));
        all.try_for_each(|name| report_files::refuse_special(&folder.join(name)))?;
        let read = |name| report_files::read(&folder.join(name), MAX_REPORT_BYTES);
        let json = read(render::JSON)?;
        let names = render::VIEWS.into_iter().map(|(name, _)| name);
        let views = names.filter(|name| folder.join(name).exists()).map(|it| Ok((it, read(it)?)));
        let views = views.collect::<Result<_, Failure>>()?;
        Ok(Self { folder, json, views })
    }

    pub fn report(&self) -> Result<Report, Failure> {
        report_files::parse(&self.folder.join(render::JSON), &self.json)
    }

    fn all(&self) -> impl Iterator<Item = (&'static str, &Vec<u8>)> {
        [(render::JSON, &self.json)].into_iter().chain(self.views.iter().map(|(a, b)| (*a, b)))
    }

    pub fn digests(&self) -> BTreeMap<&'static str, String> {
        self.all().map(|(name, bytes)| (name, sha256(bytes))).collect()
    }

    fn altered(&self, statement: &Statement) -> Vec<String> {
        let with_lf = |bytes| sha256(String::from_utf8_lossy(bytes).replace("\r\n", "\n"));
        let fault = |(name, bytes)| match statement.digest(name) {
            None => Some(format!("{name} was not signed")),
            Some(due) if due == sha256(bytes) => None,
            Some(due) if due == with_lf(Vec::as_slice(bytes)) => {
                Some(format!("{name} has had its line ends changed to CRLF; change them back"))
            }
            Some(_) => Some(format!("{name} has changed since it was signed")),
        };
        self.all().filter_map(fault).collect()
    }

    /// Whether the verdicts follow from the evidence, the grades and findings from the verdicts, and
    /// the other files from `report.json`.
    pub fn examine(&self, report: &Report) -> Result<Consistency, Failure> {
        let catalogue = catalogue::load()?;
        let made_with = (&*report.mcpeval, report.policy, &*report.provenance.catalogue.digest);
        if made_with != (env!("CARGO_PKG_VERSION"), policy::VERSION, &plan::digest(&catalogue)) {
            let (version, _, digest) = made_with;
            return Ok(Consistency::Unknown(if report.provenance.catalogue.built_in {
                format!(
                    "that takes the suite which made the report: mcpeval {version}, with the \
                     catalogue {digest}"
                )
            } else {
                "a run with `--scenarios` or `--rules` cannot be judged again".to_owned()
            }));
        }
        let mut faults = recheck::faults(report, catalogue);
        for (name, render) in render::VIEWS {
            if let Some(bytes) = self.views.get(name)
                && render(report)?.as_bytes() != bytes
            {
                faults.push(format!("{name} is not what this mcpeval renders from report.json"));
            }
        }
        Ok(if faults.is_empty() { Consistency::Sound } else { Consistency::Unsound(faults) })
    }
}
