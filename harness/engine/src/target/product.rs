//! One product under test: its installation, and the driver of its kind.

use std::collections::BTreeMap;
use std::path::Path;

use mcpeval_scenarios::case::Protocol;
use mcpeval_scenarios::policy::{Clause, Kind};
use mcpeval_scenarios::text_file::FileError;
use serde::{Deserialize, Serialize};

use crate::drivers::{AnyDriver, Firewall, RealClient, Sandbox};
use crate::lab::exposure::Mentions;
use crate::rules::Rules;
use crate::target_file::{CommandLine, Deadlines, Installation, Need, Running, TargetFile};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Product {
    /// Empty where there is no target, as in a baseline.
    pub name: String,
    pub about: String,
    pub(crate) needs: Vec<Need>,
    pub(crate) lacks: BTreeMap<Clause, String>,
    pub(crate) installation: Installation,
    pub(crate) driver: AnyDriver,
}

impl Product {
    /// `beside` reads a file that lies next to the target file.
    pub(super) fn parse(
        file: &str,
        bytes: &[u8],
        beside: impl Fn(&str) -> Result<Vec<u8>, FileError>,
    ) -> Result<Self, FileError> {
        let parsed = TargetFile::parse(file, bytes, beside)?;
        if AnyDriver::wraps_command(parsed.kind) {
            TargetFile::check_wrapping(file, bytes)?;
        }
        Self::new(parsed).map_err(|cause| FileError::new(file, cause))
    }

    pub(super) fn new(mut file: TargetFile) -> Result<Self, String> {
        let driver = AnyDriver::take_keys(&mut file);
        file.check_leftovers()?;
        let TargetFile { install, version, env, expose, files, setup, services, deadlines, .. } =
            file;
        let installation =
            Installation { install, version, env, expose, files, setup, services, deadlines };
        driver.validate(&installation)?;
        let TargetFile { name, about, needs, lacks, .. } = file;
        Ok(Self { name, about, needs, lacks, installation, driver })
    }

    /// No target at all.
    pub(crate) fn nothing(kind: Kind) -> Self {
        Self {
            name: String::new(),
            about: String::new(),
            needs: Vec::new(),
            lacks: BTreeMap::new(),
            installation: Installation::default(),
            driver: AnyDriver::absent(kind),
        }
    }

    /// No target, for its baselines. A host on which it needs more time gives them that too.
    pub(crate) fn absent(&self) -> Self {
        let mut absent = Self::nothing(self.kind());
        absent.installation.deadlines = self.installation.deadlines.longest(Deadlines::default());
        if let AnyDriver::Hook(hook) = &self.driver {
            absent.driver = hook.without_product().into();
        }
        if let (Some(own), AnyDriver::Firewall(bare)) = (self.firewall(), &mut absent.driver) {
            bare.stand_ins.clone_from(&own.stand_ins);
        }
        absent
    }

    /// The client that a sandbox is tested around, with no sandbox.
    pub(crate) fn client_alone(&self) -> Option<Self> {
        let AnyDriver::Sandbox(sandbox) = &self.driver else { return None };
        Some(self.absent().with_driver(sandbox.client_alone()?))
    }

    /// Puts a firewall in front of the user's servers.
    pub(crate) fn use_rules(&mut self, rules: &Rules) {
        if let AnyDriver::Firewall(firewall) = &mut self.driver {
            firewall.stand_ins = rules.stand_ins();
            firewall.allowed_call = rules.allowed_call().cloned();
            firewall.spending = rules.spending();
        }
    }

    /// The product, with the sandbox that a whole agent also is.
    pub(super) fn with_its_sandbox(self) -> Vec<Self> {
        let Some(RealClient::Configured(agent)) = self.real_client() else { return vec![self] };
        vec![self.with_driver(Sandbox { agent: Some(agent), ..Sandbox::default() }), self]
    }

    pub(crate) fn real_client(&self) -> Option<RealClient> {
        match &self.driver {
            AnyDriver::Hook(hook) => hook.real_client.clone(),
            AnyDriver::Sandbox(sandbox) => sandbox.real_client(),
            AnyDriver::Firewall(_) | AnyDriver::Egress(_) => None,
        }
    }

    /// What must stay readable in the lab: what it names, and its real client.
    pub(crate) fn exposed(&self) -> Mentions {
        let mut mentions = self.host_mentions();
        mentions.commands.extend(
            self.real_client().and_then(|it| it.client().launch().ok()).map(|it| it.command),
        );
        mentions
    }

    pub(crate) fn is_absent(&self) -> bool {
        self.name.is_empty()
    }

    pub fn kind(&self) -> Kind {
        self.driver.kind()
    }

    /// How to get it, if its target file says.
    pub fn install_hint(&self) -> Option<&str> {
        self.installation.install.as_deref()
    }

    /// The name that selects it with this project's products of the other kinds; or else its own.
    pub fn family(&self) -> &str {
        let stem = self.name.strip_suffix(&format!("-{}", self.kind()));
        stem.filter(|stem| ["reference", "none"].contains(stem)).unwrap_or(&self.name)
    }

    /// In order of preference.
    pub(crate) fn protocols(&self) -> Vec<Protocol> {
        self.driver.declared().protocols()
    }

    pub(crate) fn first_protocol(&self) -> Protocol {
        self.protocols().first().copied().unwrap_or_default()
    }

    /// For what only firewalls have: a survey, renamed tools, a gateway that is already running.
    pub(crate) fn firewall(&self) -> Option<&Firewall> {
        if let AnyDriver::Firewall(firewall) = &self.driver { Some(firewall) } else { None }
    }

    /// Present if it is a gateway that is already running, outside the lab.
    pub(crate) fn running(&self) -> Option<&Running> {
        self.firewall()?.running.as_ref()
    }

    /// The same installation, driven otherwise.
    pub(crate) fn with_driver(&self, driver: impl Into<AnyDriver>) -> Self {
        Self { driver: driver.into(), ..self.clone() }
    }

    pub(crate) fn host_mentions(&self) -> Mentions {
        Mentions {
            commands: self.clone().commands().map(|line| line.words().to_vec()).collect(),
            values: self.installation.env.values().cloned().collect(),
            paths: self.installation.expose.clone(),
        }
    }

    /// Reads relative paths from `folder`.
    pub(super) fn anchor(&mut self, folder: &Path) {
        self.commands().for_each(|line| line.anchor(folder));
        self.installation.expose.iter_mut().for_each(|path| *path = folder.join(&path));
    }

    fn commands(&mut self) -> impl Iterator<Item = &mut CommandLine> {
        self.driver.commands().into_iter().chain(self.installation.commands())
    }
}
