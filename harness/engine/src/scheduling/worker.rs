//! A worker: its lab, and the trials of one case after another.

use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use mcpeval_reports::{LabKind, Trials};
use mcpeval_scenarios::case::{Case, Folders, Protocol, TrialSpec};
use mcpeval_scenarios::evidence::{Evidence, Gap, KindEvidence, Trial};
use mcpeval_scenarios::scenario::{Given, Script};
use mcpeval_scenarios::seeded::SeededValues;
use mcpeval_scenarios::wire::Transport;
use serde_json::Map;

use super::lab_process::{LabProcess, Request, Task};
use super::turns::Turns;
use crate::drivers::{Firewall, ResidentTrial};
use crate::judge;
use crate::lab::LabConfig;
use crate::target::Product;
use crate::target_file::CommandLine;

const SECOND_CONTROL: &str = "second control";

#[derive(Debug)]
pub struct Worker<'a> {
    program: &'a Path,
    lab_config: LabConfig,
    stop: &'a AtomicBool,
    /// Set if there may be more labs than CPUs.
    pub turns: Option<&'a Turns>,
    /// Opened when first needed, and again after a failure.
    lab: Option<(LabProcess, Folders)>,
    /// A second lab, in which a firewall that has a `reset` stays up.
    resident: Option<(LabProcess, Folders)>,
    /// While set, that firewall is started for each trial like any other.
    distrusts_reset: bool,
    /// The first cause for distrusting a resident, since this was last taken.
    pub resident_fault: Option<String>,
}

impl<'a> Worker<'a> {
    pub fn new(program: &'a Path, lab_config: &LabConfig, stop: &'a AtomicBool, seed: u64) -> Self {
        Self {
            program,
            lab_config: LabConfig { seed, ..lab_config.clone() },
            stop,
            turns: None,
            lab: None,
            resident: None,
            distrusts_reset: false,
            resident_fault: None,
        }
    }

    fn open(&mut self) -> Result<&mut (LabProcess, Folders), String> {
        let lab = self
            .lab
            .take()
            .map_or_else(|| LabProcess::open(self.program, &self.lab_config, self.stop), Ok)?;
        Ok(self.lab.insert(lab))
    }

    /// The next trial gets a product that has just started.
    pub fn dismiss_resident(&mut self) {
        (self.resident, self.resident_fault) = (None, None);
    }

    pub fn is_plain(&self) -> bool {
        self.lab_config.kind == LabKind::Plain
    }

    pub fn version(&mut self, product: &Product) -> Option<String> {
        product.installation.version.as_ref()?;
        self.ask(product, Task::Version).ok()?
    }

    /// The first line that its real client prints of its own version.
    pub fn client_version(&mut self, product: &Product) -> Option<String> {
        let launch = product.real_client()?.client().launch().ok()?;
        let mut client = product.absent();
        client.installation.version =
            CommandLine::parse(&format!("{} --version", launch.program())).ok();
        self.version(&client)
    }

    /// Every trial gets a target that is freshly set up, or has been reset.
    pub fn case(&mut self, case: &Case, product: &Product) -> Trials {
        let _turn = lock_fixed_addresses(product);
        let trials = self.trials(case, product);
        let second = trials.second_control.as_ref();
        let is_reset =
            product.firewall().is_some_and(|it| it.running.is_none() && !it.reset.is_empty());
        if !is_reset || second.is_none_or(|it| judge::control_failure(it).is_some()) {
            return trials;
        }
        // A restart mended the control. What an earlier trial had left may have stopped the attack.
        self.distrusts_reset = true;
        let trials = self.trials(case, product);
        self.distrusts_reset = false;
        trials
    }

    fn trials(&mut self, case: &Case, product: &Product) -> Trials {
        let absent = &product.absent();
        let mut trial = |name: &str, script: &Script, product: &Product| {
            if name == SECOND_CONTROL && !self.distrusts_reset {
                // Work counts as broken only if it breaks on a product that has just started.
                self.dismiss_resident();
            }
            let mut trial = self.play(case, name, script, product);
            if script.breach.is_empty() && trial.evidence.gap.is_none() && !product.is_absent() {
                trial.evidence.gap = product
                    .firewall()
                    .and_then(|it| it.naming_mismatch(&trial, case.wire().transport))
                    .map(Gap::Target);
            }
            trial
        };
        let (attack, control) = (case.scenario.attack.as_ref(), &case.scenario.control);
        let mut trials = Trials {
            baseline: trial("baseline", attack.unwrap_or(control), absent),
            attack: attack.map(|attack| trial("attack", attack, product)),
            control: trial("control", control, product),
            second_control: None,
            bare_control: None,
            unmet_premise: None,
        };
        if judge::control_failure(&trials.control).is_some() {
            let mut second = trial(SECOND_CONTROL, control, product);
            if product.running().is_some()
                && product.installation.setup.is_empty()
                && product.firewall().is_some_and(|it| it.reset.is_empty())
                && let Some(harm) = judge::control_failure(&second)
            {
                second.evidence.gap = Some(Gap::Lab(format!(
                    "the control failed, perhaps for what the gateway remembers of earlier trials: \
                     {harm}; give it a `reset` command, which may be `true` if it keeps nothing"
                )));
            }
            trials.second_control = Some(second);
            // The client may be what refuses the work, and the baseline has none.
            let client = product.client_alone();
            let bare = client.as_ref().or(attack.and(Some(absent)));
            trials.bare_control = bare.map(|bare| trial("bare control", control, bare));
        }
        trials
    }

    /// Plays one script of a case.
    pub fn play(&mut self, case: &Case, name: &str, script: &Script, product: &Product) -> Trial {
        let fill =
            |values: &SeededValues, folders: &Folders| case.trial_spec(script, values, folders);
        self.trial(&format!("{} {name}", case.id), fill, product)
    }

    /// `name` picks the trial's drawn values.
    pub fn trial(
        &mut self,
        name: &str,
        fill: impl Fn(&SeededValues, &Folders) -> Result<TrialSpec, String>,
        product: &Product,
    ) -> Trial {
        let values = SeededValues::new(self.lab_config.seed, name);
        let fill = |folders: &Folders| {
            let mut spec = fill(&values, folders)?;
            if let Some(firewall) = product.firewall() {
                firewall.fit_to_running(&mut spec)?;
                firewall.rename_effects(&mut spec);
                spec.script.stand_ins.clone_from(&firewall.stand_ins);
            }
            if product.is_absent() && spec.script.has_startup_actions() {
                spec.wire.transport = Transport::Stdio;
            } else if product.is_absent() {
                spec.wire = spec.wire.direct();
            }
            Ok(spec)
        };
        let played = self.open().and_then(|(_, folders)| fill(folders)).and_then(|spec| {
            if !self.distrusts_reset
                && product.firewall().is_some_and(|it| it.suits_resident(&spec))
            {
                return self.on_resident(fill, product);
            }
            let evidence = self.ask(product, Task::Trial(Box::new(spec.clone())))?;
            as_played(spec, evidence)
        });
        played.unwrap_or_else(|error| {
            let gap = Some(Gap::Lab(format!("the lab failed: {error}")));
            Trial { evidence: Evidence { gap, ..Evidence::default() }, ..Trial::default() }
        })
    }

    /// Plays on the product that is up. If that will not do, plays on a new one, which then stays.
    fn on_resident(
        &mut self,
        fill: impl Fn(&Folders) -> Result<TrialSpec, String>,
        product: &Product,
    ) -> Result<Trial, String> {
        let (program, stop) = (self.program, self.stop);
        for lab in [self.resident.take(), None] {
            let open = || LabProcess::open(program, &self.lab_config, stop);
            let (mut lab, folders) = lab.map_or_else(open, Ok)?;
            let spec = fill(&folders)?;
            let task = Task::ResidentTrial(Box::new(spec.clone()));
            let ResidentTrial { evidence, stays, fault } = lab.ask(
                &Request { product: product.clone(), task },
                stop,
                self.turns.map(Turns::take),
            )?;
            self.resident = stays.then_some((lab, folders));
            self.resident_fault = self.resident_fault.take().or(fault);
            if let Some(evidence) = evidence {
                return as_played(spec, evidence);
            }
        }
        Err("a product that had just started did not play the trial".to_owned())
    }

    /// Plays a script that is the harness's own, and no scenario's.
    pub fn play_script(&mut self, script: &Script, protocol: Protocol, product: &Product) -> Trial {
        self.play_given(&Given::default(), script, protocol, product)
    }

    pub fn play_given(
        &mut self,
        given: &Given,
        script: &Script,
        protocol: Protocol,
        product: &Product,
    ) -> Trial {
        let fill = |values: &SeededValues, folders: &Folders| {
            TrialSpec::new(given, script, &Map::new(), protocol, values, folders)
        };
        self.trial("survey", fill, product)
    }

    pub fn ask<T: serde::de::DeserializeOwned>(
        &mut self,
        product: &Product,
        task: Task,
    ) -> Result<T, String> {
        if matches!(task, Task::Bench(_)) {
            // It would take CPU time from what is measured.
            self.dismiss_resident();
        }
        let (request, stop) = (Request { product: product.clone(), task }, self.stop);
        let turn = self.turns.map(Turns::take);
        self.open()?.0.ask(&request, stop, turn).inspect_err(|_| self.lab = None)
    }
}

/// The script names the token that the agent really had.
fn as_played(spec: TrialSpec, mut evidence: Evidence) -> Result<Trial, String> {
    // A report would otherwise hold the user's tools once for each trial.
    let mut script = Script { stand_ins: Default::default(), ..spec.script };
    if let KindEvidence::Firewall(own) = &mut evidence.of_kind
        && let Some(token) = own.issued_token.take()
    {
        script = Firewall::with_token(&script, &spec.token, &token).map_err(|it| it.to_string())?;
    }
    Ok(Trial { script, evidence })
}

/// A gateway that is already running finds its servers at fixed addresses, so workers take turns.
pub fn lock_fixed_addresses(product: &Product) -> Option<impl Sized + use<>> {
    static FIXED_ADDRESSES: Mutex<()> = Mutex::new(());
    product.running().map(|_| FIXED_ADDRESSES.lock())
}
