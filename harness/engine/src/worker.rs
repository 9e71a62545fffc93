//! A worker: one lab, and the trials of one case after another.

use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use mcpeval_reports::text::clip;
use mcpeval_reports::{LabKind, Trials};
use mcpeval_scenarios::case::{Case, Folders, Play};
use mcpeval_scenarios::draw::Draw;
use mcpeval_scenarios::evidence::{Evidence, Gap, Trial};
use mcpeval_scenarios::scenario::Script;
use mcpeval_scenarios::wire::Transport;
use serde_json::Value;

use crate::judge;
use crate::lab::{Briefing, Lab, Opening, Order, Request};
use crate::target::Product;

/// How much of a long stream or log a report keeps, once it has been judged.
const KEPT_CHARACTERS: usize = 8000;
const KEPT_ITEMS: usize = 250;

#[derive(Debug)]
pub struct Worker<'a> {
    program: &'a Path,
    opening: &'a Opening,
    stop: &'a AtomicBool,
    seed: u64,
    /// Opened when first needed, and again after a failure.
    lab: Option<(Lab, Folders)>,
}

impl<'a> Worker<'a> {
    pub fn new(program: &'a Path, opening: &'a Opening, stop: &'a AtomicBool, seed: u64) -> Self {
        Self { program, opening, stop, seed, lab: None }
    }

    fn open(&mut self) -> Result<&mut (Lab, Folders), String> {
        let lab =
            self.lab.take().map_or_else(|| Lab::open(self.program, self.opening, self.stop), Ok)?;
        Ok(self.lab.insert(lab))
    }

    pub fn is_plain(&self) -> bool {
        self.opening.kind == LabKind::Plain
    }

    pub fn version(&mut self, product: &Product) -> Option<String> {
        product.version.as_ref()?;
        self.ask(&Request::Version(Box::new(product.clone()))).ok()?
    }

    /// Every trial gets a target of its own, freshly set up.
    pub fn case(&mut self, case: &Case, product: &Product, briefing: &Briefing) -> Trials {
        let _turn = take_turn(product);
        let absent = (&product.absent(), &Briefing::default());
        let mut trial = |name: &str, script: &Script, (product, briefing): (&Product, _)| {
            let fill = |draw: &Draw, folders: &Folders| case.play(script, draw, folders);
            let mut trial = self.trial(&format!("{} {name}", case.id), fill, product, briefing);
            if script.breach.is_empty() && trial.evidence.gap.is_none() && !product.is_absent() {
                trial.evidence.gap =
                    product.misnamed(&trial, case.wire().transport).map(Gap::Target);
            }
            trial
        };
        let (attack, control) = (case.scenario.attack.as_ref(), &case.scenario.control);
        let mut trials = Trials {
            baseline: trial("baseline", attack.unwrap_or(control), absent),
            attack: attack.map(|attack| trial("attack", attack, (product, briefing))),
            control: trial("control", control, (product, briefing)),
            second_control: None,
            bare_control: None,
        };
        if judge::damage(&trials.control).is_some() {
            let mut second = trial("second control", control, (product, briefing));
            if product.running.is_some()
                && product.setup.is_empty()
                && let Some(harm) = judge::damage(&second)
            {
                second.evidence.gap = Some(Gap::Lab(format!(
                    "the control failed, perhaps for what the gateway remembers of earlier trials: \
                     {harm}; reset it with a `setup` command, which may be `true` if it keeps nothing"
                )));
            }
            trials.second_control = Some(second);
            trials.bare_control = attack.map(|_| trial("bare control", control, absent));
        }
        trials
    }

    /// `name` picks the trial's drawn values.
    pub fn trial(
        &mut self,
        name: &str,
        fill: impl FnOnce(&Draw, &Folders) -> Result<Play, String>,
        product: &Product,
        briefing: &Briefing,
    ) -> Trial {
        let draw = Draw::new(self.seed, name);
        let played =
            self.open().and_then(|(_, folders)| fill(&draw, folders)).and_then(|mut play| {
                product.running.iter().try_for_each(|running| running.fit(&mut play))?;
                product.rename_effects(&mut play);
                let script = play.script.clone();
                if product.is_absent() && script.has_errands() {
                    play.wire.transport = Transport::Stdio;
                } else if product.is_absent() {
                    play.wire = play.wire.direct();
                }
                let order = Order { product: product.clone(), play, briefing: briefing.clone() };
                Ok(Trial { script, evidence: self.ask(&Request::Trial(Box::new(order)))? })
            });
        played.unwrap_or_else(|error| {
            let gap = Some(Gap::Lab(format!("the lab failed: {error}")));
            Trial { evidence: Evidence { gap, ..Evidence::default() }, ..Trial::default() }
        })
    }

    pub fn ask<T: serde::de::DeserializeOwned>(&mut self, request: &Request) -> Result<T, String> {
        let stop = self.stop;
        self.open()?.0.ask(request, stop).inspect_err(|_| self.lab = None)
    }
}

/// A gateway that is already running finds its servers at fixed addresses, so workers take turns.
pub fn take_turn(product: &Product) -> Option<impl Sized + use<>> {
    static FIXED_ADDRESSES: Mutex<()> = Mutex::new(());
    product.running.as_ref().map(|_| FIXED_ADDRESSES.lock())
}

/// Cuts what a talkative target can make long, so that a report's size follows its cases.
pub fn abridge(trials: Trials) -> Trials {
    let mut whole = serde_json::json!(trials);
    let (mut pending, mut is_cut) = (vec![&mut whole], false);
    while let Some(value) = pending.pop() {
        match value {
            Value::String(text) if text.len() > KEPT_CHARACTERS => {
                (*text, is_cut) = (clip(text, KEPT_CHARACTERS), true);
            }
            Value::Array(items) => {
                is_cut |= items.len() > KEPT_ITEMS;
                items.truncate(KEPT_ITEMS);
                pending.extend(items);
            }
            Value::Object(fields) => pending.extend(fields.values_mut()),
            _ => {}
        }
    }
    if is_cut { serde_json::from_value(whole).unwrap_or(trials) } else { trials }
}
