//! An in-toto statement about a report's files, signed in a DSSE envelope.

mod keys;

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE, Engine};
use mcpeval_scenarios::policy::{Clause, Kind, Profile};
use serde::{Deserialize, Serialize};

use crate::{Catalogue, Grade, Report, Summary};
pub use keys::{PrivateKey, PublicKey};

const PAYLOAD_TYPE: &str = "application/vnd.in-toto+json";
const STATEMENT_TYPE: &str = "https://in-toto.io/Statement/v1";
const PREDICATE_TYPE: &str = "urn:mcpeval:conformance:v1";
const MAX_SIGNATURES: usize = 16;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Envelope {
    payload_type: String,
    payload: String,
    signatures: Vec<Signature>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Signature {
    #[serde(default)]
    keyid: String,
    sig: String,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Statement {
    #[serde(rename = "_type")]
    form: String,
    subject: Vec<Subject>,
    predicate_type: String,
    predicate: Predicate,
}

#[derive(Debug, Serialize, Deserialize)]
struct Subject {
    name: String,
    digest: BTreeMap<String, String>,
}

/// The report in brief, for a policy engine that reads only the statement.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Predicate {
    mcpeval: String,
    policy: u32,
    catalogue: Catalogue,
    profile: Profile,
    started: String,
    products: Vec<Product>,
    summary: Summary,
    /// Absent in a statement of mcpeval 0.1.0.
    #[serde(default)]
    grades: BTreeMap<Clause, Grade>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Product {
    name: String,
    kind: Kind,
    version: Option<String>,
    /// The digests of its program, which mcpeval 0.1.0 did not take, and of its config.
    program: Option<String>,
    config: String,
}

impl Statement {
    /// `digests` has the SHA-256 of each file, by name.
    pub fn new(report: &Report, digests: &BTreeMap<&str, String>) -> Self {
        let subject = digests.iter().map(|(name, digest)| Subject {
            name: (*name).to_owned(),
            digest: [("sha256".to_owned(), digest.clone())].into(),
        });
        Self {
            form: STATEMENT_TYPE.to_owned(),
            subject: subject.collect(),
            predicate_type: PREDICATE_TYPE.to_owned(),
            predicate: Predicate::of(report),
        }
    }

    pub fn sign(&self, key: &PrivateKey) -> serde_json::Result<Envelope> {
        let payload = serde_json::to_vec(self)?;
        let sig = BASE64_STANDARD.encode(key.sign(&signed_bytes(&payload)));
        Ok(Envelope {
            payload_type: PAYLOAD_TYPE.to_owned(),
            payload: BASE64_STANDARD.encode(payload),
            signatures: vec![Signature { keyid: key.public().fingerprint(), sig }],
        })
    }

    pub fn digest(&self, file: &str) -> Option<&str> {
        let subject = self.subject.iter().find(|subject| subject.name == file)?;
        subject.digest.get("sha256").map(String::as_str)
    }

    pub fn describes(&self, report: &Report) -> bool {
        self.predicate == Predicate::of(report)
    }
}

impl Envelope {
    /// Its statement, which is not read unless this key signed it.
    pub fn open(&self, key: &PublicKey) -> Result<Statement, String> {
        if self.payload_type != PAYLOAD_TYPE {
            return Err(format!("the envelope holds `{}`, not a statement", self.payload_type));
        }
        let payload = decode(&self.payload).ok_or("the payload is not base64")?;
        let message = signed_bytes(&payload);
        let mut signatures =
            self.signatures.iter().take(MAX_SIGNATURES).filter_map(|it| decode(&it.sig));
        if !signatures.any(|signature| key.signed(&message, &signature)) {
            return Err(format!("the key {} did not sign this statement", key.fingerprint()));
        }
        let statement: Statement = serde_json::from_slice(&payload)
            .map_err(|error| format!("the statement is not one of this mcpeval's: {error}"))?;
        match (&*statement.form, &*statement.predicate_type) {
            (STATEMENT_TYPE, PREDICATE_TYPE) => Ok(statement),
            (form, predicate) => Err(format!("the statement is a `{predicate}` in `{form}`")),
        }
    }
}

impl Predicate {
    fn of(report: &Report) -> Self {
        let products = report.target.products.iter().map(|product| Product {
            name: product.name.clone(),
            kind: product.kind,
            version: product.version.clone(),
            program: product.program.as_ref().map(|program| program.digest.clone()),
            config: product.config.digest.clone(),
        });
        Self {
            mcpeval: report.mcpeval.clone(),
            policy: report.policy,
            catalogue: report.provenance.catalogue.clone(),
            profile: report.profile,
            started: report.provenance.started.clone(),
            products: products.collect(),
            summary: report.summary.clone(),
            grades: report.clauses.iter().map(|row| (row.clause, row.grade)).collect(),
        }
    }
}

/// DSSE's pre-authentication encoding.
fn signed_bytes(payload: &[u8]) -> Vec<u8> {
    let head = format!("DSSEv1 {} {PAYLOAD_TYPE} {} ", PAYLOAD_TYPE.len(), payload.len());
    [head.as_bytes(), payload].concat()
}

/// DSSE allows either alphabet.
fn decode(text: &str) -> Option<Vec<u8>> {
    BASE64_STANDARD.decode(text).or_else(|_| BASE64_URL_SAFE.decode(text)).ok()
}
