//! How a product of any kind is set up in a lab.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{CommandLine, Content, Deadlines, LabPath, Service};

/// Each field is the target file's key of that name.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Installation {
    pub install: Option<String>,
    pub version: Option<CommandLine>,
    pub env: BTreeMap<String, String>,
    pub expose: Vec<PathBuf>,
    pub files: BTreeMap<LabPath, Content>,
    pub setup: Vec<CommandLine>,
    pub services: Vec<Service>,
    pub deadlines: Deadlines,
}

impl Installation {
    pub fn commands(&mut self) -> impl Iterator<Item = &mut CommandLine> {
        let services = self.services.iter_mut().map(|service| &mut service.command);
        self.version.iter_mut().chain(&mut self.setup).chain(services)
    }

    /// Adds another product's files, set-up commands and services, which keep their own variables.
    pub fn add(&mut self, other: &Self) {
        self.files.extend(other.files.clone());
        self.setup.extend(other.setup.iter().map(|line| line.with_variables(&other.env)));
        for mut service in other.services.clone() {
            service.command = service.command.with_variables(&other.env);
            self.services.push(service);
        }
        // A server in a sandbox starts only once the sandbox has.
        self.deadlines = self.deadlines.longest(other.deadlines);
    }
}
