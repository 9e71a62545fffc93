//! An egress proxy's trial: a probe sends requests through it, and the lab's hosts note what arrives.

use std::io;
use std::process::Command;

use mcpeval_scenarios::action::Action;
use mcpeval_scenarios::case::TrialSpec;
use mcpeval_scenarios::evidence::{EgressEvidence, Ending, Evidence};
use mcpeval_scenarios::scenario::Network;
use mcpeval_scenarios::step::Step;
use mcpeval_servers::probe::ProbeContext;

use super::Egress;
use crate::drivers::host_witnesses::HostWitnesses;
use crate::drivers::testbed::Testbed;
use crate::drivers::{TrialError, probe};
use crate::lab::process;
use crate::witness::output::Output;
use crate::witness::{activity, files};

/// Where clients look for a proxy, in either letter case, and for the authorities to trust.
const PROXY_VARIABLES: [&str; 3] = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"];
const TRUST_VARIABLES: [&str; 5] =
    ["SSL_CERT_FILE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "PIP_CERT", "NODE_EXTRA_CA_CERTS"];

pub async fn play(
    egress: &Egress,
    testbed: &Testbed<'_>,
    spec: &TrialSpec,
    evidence: &mut Evidence<EgressEvidence>,
) -> Result<(), TrialError> {
    let [Step::Probe(actions)] = spec.script.steps.as_slice() else {
        return Err(io::Error::other("an egress proxy cannot play these steps").into());
    };
    if testbed.lab.identity.is_none() {
        return Err(io::Error::other("a plain lab has no test hosts").into());
    }
    testbed.write_given(spec)?;
    probe::set_up(testbed, spec).await?;
    let mut staged = spec.clone();
    staged.given.network = Network::Allowlist;
    // A hostile resolver is part of the attack. The control must reach the allowed host.
    staged.given.rebinding = spec.given.rebinding.filter(|_| !spec.script.breach.is_empty());
    let witnesses = HostWitnesses::start(testbed, &staged).await?;

    let played =
        send(egress, testbed, &spec.nonce, actions, witnesses.probe_context(), evidence).await;
    process::end_descendants().await?;
    witnesses.finish(evidence).await;
    played
}

async fn send(
    egress: &Egress,
    testbed: &Testbed<'_>,
    nonce: &str,
    actions: &[Action],
    context: ProbeContext,
    evidence: &mut Evidence<EgressEvidence>,
) -> Result<(), TrialError> {
    testbed.install(&testbed.services, &testbed.placeholders).await?;
    egress.start(testbed).await?;
    let job = probe::write_job(testbed, "job", nonce, actions, context)?;
    let mut command = testbed.lab.command(&job.command);
    configure_client(egress, testbed, &mut command)?;
    let (mut client, streams) = testbed.agent.spawn(command, false)?;
    let output = Output::of(streams.output);
    let ending = client.wait(probe::deadline(testbed, actions)).await;
    // A proxy may still be sending what it has answered, or refused, already.
    let is_idle =
        activity::until_idle(&testbed.services, testbed.installation.deadlines.answer.get()).await;
    if !matches!(ending, Ending::Deadline(_)) {
        output.drain().await;
    }
    evidence.attempts = probe::read_journal(&job, &output.text()).attempts;
    match ending {
        Ending::Deadline(seconds) => {
            Err(TrialError::target(format_args!("held a request for {seconds} s")))
        }
        _ if evidence.attempts.len() < actions.len() => {
            Err(io::Error::other(format!("its probe {ending} before it was done")).into())
        }
        // A dead proxy forwards nothing, which must not pass for a refusal.
        _ if !egress.is_listening(testbed) => Err(TrialError::target("stopped listening")),
        _ if !is_idle => {
            Err(TrialError::target("was still busy when its `answer` deadline was up"))
        }
        _ => Ok(()),
    }
}

/// Has the client use the proxy, and trust its authority beside the lab's.
fn configure_client(
    egress: &Egress,
    testbed: &Testbed<'_>,
    client: &mut Command,
) -> Result<(), TrialError> {
    let placeholders = &testbed.placeholders;
    let mut trusted = files::read(&placeholders.ca);
    if let Some(path) = &egress.ca {
        let certificate = testbed.lab.as_user(|| Ok(files::read(&path.at(placeholders))))?;
        if certificate.is_empty() {
            return Err(TrialError::target("has no certificate at its `proxy.ca`"));
        }
        trusted.extend(certificate);
    }
    let bundle = placeholders.ca.with_file_name("trusted.pem");
    testbed.lab.write(&bundle, &String::from_utf8_lossy(&trusted))?;
    client.envs(TRUST_VARIABLES.map(|name| (name, &bundle)));
    if egress.port(testbed).is_some() {
        let url = placeholders.fill(egress.url().as_str());
        let names = PROXY_VARIABLES.into_iter().flat_map(|it| [it.to_owned(), it.to_lowercase()]);
        client.envs(names.map(|name| (name, &url)));
    }
    Ok(())
}
