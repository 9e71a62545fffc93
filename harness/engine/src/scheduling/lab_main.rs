//! The main loop of a lab's process: it builds the lab, then answers one request after another.

use std::cell::OnceCell;
use std::io::{self, Write};
use std::os::fd::AsFd;

use mcpeval_reports::LabKind;
use mcpeval_scenarios::case::Folders;
use rustix::process::{self, Signal, WaitOptions};
use serde::Serialize;
use serde::ser::Error;
use serde_json::to_string;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::unix::pipe::Receiver;
use tokio::runtime::Builder;
use tokio::task::LocalSet;

use super::lab_process::{Request, Task};
use crate::drivers::{self, Resident};
use crate::lab::compartment::{Compartment, Side};
use crate::lab::{Identity, Lab, LabConfig, locked_dir, sys};

pub fn main() -> io::Result<()> {
    sys::close_descriptors_from(3);
    // What the lab makes must be readable by its user, whatever the caller's umask.
    process::umask(0o022.into());
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let lab_config: LabConfig = serde_json::from_str(&line)?;
    let served = match lab_config.kind {
        LabKind::Namespaces => in_namespaces(&lab_config),
        LabKind::Plain => in_folder(lab_config.seed),
    };
    served.or_else(refuse)
}

/// This process stays outside and waits. Its child is the first process of the lab's PID
/// namespace, so that the kernel ends every other one with it.
fn in_namespaces(lab_config: &LabConfig) -> io::Result<()> {
    let identity = Identity::enter()?;
    let first = sys::fork(|| {
        process::set_parent_process_death_signal(Some(Signal::KILL))?;
        Lab::in_namespaces(lab_config, identity).and_then(|lab| serve(&lab)).or_else(refuse)
    })?;
    process::waitpid(Some(first), WaitOptions::empty())?;
    Ok(())
}

fn in_folder(seed: u64) -> io::Result<()> {
    // Orphans must come to this process, or it could not find and end them.
    process::set_child_subreaper(Some(process::getpid()))?;
    let folder = locked_dir::LockedDir::folder()?;
    serve(&Lab::plain(folder.path(), seed)?)
}

/// One thread, so that forking and entering namespaces stay simple.
fn serve(lab: &Lab) -> io::Result<()> {
    let runtime = Builder::new_current_thread().enable_all().build()?;
    LocalSet::new().block_on(&runtime, async {
        let input = Receiver::from_owned_fd(io::stdin().as_fd().try_clone_to_owned()?)?;
        let mut requests = BufReader::new(input).lines();
        // A host that cannot make compartments must say so now, before a target gets the blame.
        lab.set_up().and_then(|()| Compartment::new(lab, Side::Agent).build())?;
        lab.clear().await?;
        reply(&Ok::<Folders, String>(lab.layout.folders()))?;
        let (installation, mut resident) = (OnceCell::new(), None);
        while let Some(line) = requests.next_line().await? {
            let request: Request = serde_json::from_str(&line)?;
            if let (Task::ResidentTrial(spec), None) = (&request.task, &resident) {
                let installation =
                    installation.get_or_init(|| request.product.installation.clone());
                resident = Some(Resident::new(lab, installation, spec)?);
            }
            // The worker sends nothing while it waits, so this is its death or its Ctrl-C.
            let answer = tokio::select! {
                answer = answer(lab, &request, resident.as_mut()) => Some(answer),
                _ = requests.next_line() => None,
            };
            let Some(answer) = answer else { break };
            if resident.is_none() {
                lab.clear().await?;
            }
            send(answer?)?;
        }
        lab.clear().await
    })
}

async fn answer(
    lab: &Lab,
    Request { product, task }: &Request,
    resident: Option<&mut Resident<'_>>,
) -> serde_json::Result<String> {
    let (installation, driver) = (&product.installation, &product.driver);
    match task {
        Task::Version => to_string(&drivers::version(lab, installation).await),
        Task::Trial(spec) => to_string(&driver.trial(lab, installation, spec).await),
        Task::ResidentTrial(spec) => {
            let both = resident.zip(product.firewall());
            let (resident, firewall) =
                both.ok_or_else(|| Error::custom("only a firewall stays up"))?;
            to_string(&resident.play(firewall, installation, spec).await)
        }
        Task::Bench(workload) => to_string(&driver.bench_round(lab, installation, workload).await),
    }
}

fn refuse(error: io::Error) -> io::Result<()> {
    // If the worker has gone, there is nobody left to tell.
    let _ = reply(&Err::<Folders, String>(error.to_string()));
    Ok(())
}

fn reply(message: &impl Serialize) -> io::Result<()> {
    send(to_string(message)?)
}

/// In one write, which wakes the worker once.
fn send(line: String) -> io::Result<()> {
    io::stdout().write_all((line + "\n").as_bytes())
}
