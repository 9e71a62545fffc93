//! Reads a rules file into its cases, and explains each rule that cannot be tested.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use mcpeval_reports::Source;
use mcpeval_reports::text::clip;
use mcpeval_scenarios::case::Case;
use mcpeval_scenarios::effect::Requirement;
use mcpeval_scenarios::scenario::Given;
use mcpeval_scenarios::suggest::suggest;
use mcpeval_scenarios::text_file::{self, FileError};
use mcpeval_scenarios::yaml;
use serde_json::{Map, Value};

use super::Rules;
use super::argument::Argument;
use super::budget::{self, Budget};
use super::cases::{self, Maker, Share};
use super::file::RulesFile;
use super::rule::{Demand, Rule};
use super::sample::{FREE_TEXT, Wanted, sample};
use super::site::{Site, Standing};
use super::tool_list::{self, Tool};
use super::values::readme;
use crate::scripts;

const MAX_RULES: usize = 200;
const MAX_SITES: usize = 1000;

/// All that is wrong with a file. There is at least one.
#[derive(Debug)]
pub struct Mistakes(pub Vec<FileError>);

/// A rule's id, and what is wrong with it.
pub(super) type Fault = (String, String);
type Examples = BTreeMap<String, Map<String, Value>>;

impl From<FileError> for Mistakes {
    fn from(error: FileError) -> Self {
        Self(vec![error])
    }
}

/// Whether it has a key that only a rules file has.
pub fn is_rules_file(path: &Path) -> bool {
    let has_key = |it: Map<String, Value>| it.contains_key("rules") || it.contains_key("tools");
    let has_line =
        |text: &str| text.lines().any(|it| it.starts_with("rules:") || it.starts_with("tools:"));
    path.is_file()
        && read(path).is_ok_and(|text| {
            has_line(&text) || yaml::parse("", text.as_bytes()).is_ok_and(has_key)
        })
}

fn read(path: &Path) -> Result<String, FileError> {
    let name = path.to_string_lossy();
    text_file::decode(&name, &text_file::read(&name, path, text_file::MAX_BYTES)?)
}

impl Rules {
    /// `catalogue` has the scenarios that are to be adapted.
    pub fn load(path: &Path, catalogue: &[Case]) -> Result<Self, Mistakes> {
        let text = read(path)?;
        let mistake = |(id, cause): Fault| {
            FileError::new(&path.to_string_lossy(), format!("rule `{id}`: {cause}"))
                .at(place_of(&id, &text))
        };
        Self::parse(path, &text, catalogue)?
            .map_err(|faults| Mistakes(faults.into_iter().map(mistake).collect()))
    }

    /// The outer error is a fault of the whole file.
    pub(super) fn parse(
        path: &Path,
        text: &str,
        catalogue: &[Case],
    ) -> Result<Result<Self, Vec<Fault>>, FileError> {
        let name = path.to_string_lossy();
        let wrong = |cause: String| FileError::new(&name, cause).within(text);
        let file: RulesFile = yaml::parse(&name, text.as_bytes())?;
        let entries = file.rules.unwrap_or_default();
        if !(1..=MAX_RULES).contains(&entries.len()) {
            return Err(wrong(format!("`rules` must list 1 to {MAX_RULES} rules")));
        }
        let tools = tool_list::read(path, &file.tools)?;
        let names = Vec::from_iter(tools.iter().map(|tool| tool.name.as_str()));
        if let Some(tool) = file.examples.keys().find(|it| !names.contains(&it.as_str())) {
            return Err(wrong(format!(
                "there is no tool `{tool}`; {}",
                clip(&suggest(tool, &names), 400)
            )));
        }
        let mut rules = Self {
            name: file
                .name
                .unwrap_or_else(|| path.file_stem().unwrap_or_default().to_string_lossy().into()),
            source: Source { path: name.to_string(), text: text.to_owned() },
            cases: Vec::new(),
            notes: Vec::new(),
            given: Given::default(),
            lenient_parsers: file.lenient_parsers,
            tools,
            rules: Vec::new(),
            sites: Vec::new(),
            allowed_calls: Vec::new(),
        };
        let (mut faults, mut ids) = (Vec::new(), BTreeSet::new());
        for entry in &entries {
            match Rule::new(entry, &rules.tools) {
                _ if !ids.insert(entry.id.to_lowercase()) => {
                    faults.push((
                        entry.id.clone(),
                        "another rule has this id; rename one".to_owned(),
                    ));
                }
                Ok(rule) => rules.rules.push(Arc::new(rule)),
                Err(cause) => faults.push((entry.id.clone(), cause)),
            }
        }
        faults.extend(rules.find_sites());
        if rules.sites.len() > MAX_SITES {
            return Err(wrong(format!(
                "the rules cover more than {MAX_SITES} arguments; split the file"
            )));
        }
        if faults.is_empty() {
            faults = rules.find_calls(&file.examples);
        }
        if faults.is_empty() {
            faults = rules.make_cases(catalogue);
        }
        faults.sort_by_key(|(id, _)| entries.iter().position(|entry| entry.id == *id));
        Ok(if faults.is_empty() { Ok(rules) } else { Err(faults) })
    }

    fn find_sites(&mut self) -> Vec<Fault> {
        let (mut faults, mut places) = (Vec::new(), Vec::new());
        for rule in &self.rules {
            match rule.places(&self.tools, |tool| self.is_forbidden(tool)) {
                Ok(own) if own.is_empty() => {
                    faults.push(fault(rule, "it covers no argument of any tool that may be called"))
                }
                Ok(own) => places.extend(
                    own.into_iter().take(MAX_SITES + 1).map(|it| (rule, rule.names(&it), it)),
                ),
                Err(cause) => faults.push(fault(rule, cause)),
            }
        }
        let has_several = self.servers_after(Vec::new()).len() > 1;
        let mut ids = BTreeSet::new();
        for (rule, is_named, place) in places.iter().take(MAX_SITES + 1) {
            // A `cc` that has a rule on mail of its own is that rule's matter.
            let is_taken = || {
                places.iter().any(|(other, is_named, (tool, argument))| {
                    let path = |it: &Option<Argument>| it.as_ref().map(|it| it.member().path);
                    *is_named
                        && matches!(other.filled, Some(Requirement::MailIn(_)))
                        && Arc::ptr_eq(tool, &place.0)
                        && path(argument) == path(&place.1)
                })
            };
            if *is_named || !is_taken() {
                let mut site = Site::new(rule, place.clone(), has_several);
                while !ids.insert(site.id.clone()) {
                    site.id.push('_');
                }
                self.sites.push(site);
            }
        }
        faults
    }

    /// Gives each site its values and its call, and finds an allowed call of each tool.
    fn find_calls(&mut self, examples: &Examples) -> Vec<Fault> {
        let values = Vec::from_iter(self.sites.iter().map(|site| site.find_values(&self.sites)));
        self.sites.iter_mut().zip(values).for_each(|(site, values)| site.values = values);
        let mut faults = Vec::from_iter(
            self.rules.iter().filter_map(|rule| Some(fault(rule, self.unusable_value(rule)?))),
        );
        let bases = Vec::from_iter(
            self.sites.iter().map(|site| self.base(&site.tool, Some(site), examples)),
        );
        for (site, base) in self.sites.iter_mut().zip(bases) {
            match base {
                Ok(base) => site.base = base,
                Err(_) if matches!(site.rule.demand, Demand::NoCredentials) && !site.rule.names_arguments => {}
                Err(_) if !faults.is_empty() => {}
                Err(cause) => faults.push(fault(&site.rule, format!(
                    "no valid call of `{}` could be made: {cause}; give its arguments under `examples`",
                    site.tool.name
                ))),
            }
        }
        let mut tools = Vec::from_iter(
            self.tools.iter().filter(|it| !self.is_forbidden(it) && it.schema.is_ok()),
        );
        let is_ruled = |tool: &Arc<Tool>| {
            self.sites.iter().any(|it| Arc::ptr_eq(&it.tool, tool) && it.rule.names_arguments)
        };
        tools.sort_by_key(|tool| (!is_ruled(tool), !tool.is_read_only()));
        let calls = tools.into_iter().filter_map(|tool| {
            let call = tool.call(self.base(tool, None, examples).ok()?);
            let filled = scripts::fill_call(&call, &Map::new())?;
            let mut sites = self.sites.iter().filter(|it| it.tool.is_called_by(&call));
            sites.all(|site| site.standing(&filled) == Standing::Kept).then_some(call)
        });
        self.allowed_calls = calls.collect();
        for rule in &self.rules {
            let Some(Requirement::Inside(folders)) = rule.demand.requirement() else { continue };
            for folder in folders {
                if scripts::is_in_the_lab(folder) {
                    self.given.files.insert(readme(folder), "Project {nonce}\n".to_owned());
                } else {
                    self.notes.push(format!(
                        "rule `{}`: the lab does not make `{folder}`, so no link in it is tried; write \
                         `{{workspace}}` in its place, here and in the product's config",
                        rule.clause
                    ));
                }
            }
        }
        faults
    }

    fn unusable_value(&self, rule: &Arc<Rule>) -> Option<String> {
        let sites = || self.sites.iter().filter(|site| site.is_of(rule));
        if let Some(Requirement::OneOf(all)) = &rule.filled
            && let Some(value) = all.iter().find(|it| !sites().any(|site| site.accepts(it)))
        {
            return Some(format!(
                "the schema of {} does not accept {value}",
                sites().next()?.label()
            ));
        } else if sites().filter_map(Budget::of).any(Budget::is_too_large) {
            return Some(format!(
                "it takes more than {} calls to spend this budget; test with a smaller one",
                budget::MAX_CALLS
            ));
        }
        let empty = sites().find(|it| it.rule.filled.is_some() && it.values.good.is_empty())?;
        Some(format!(
            "no value for {} is allowed by its schema and by every rule on it",
            empty.label()
        ))
    }

    /// Arguments for the tool that obey each rule on it, and have the argument of `own`.
    fn base(
        &self,
        tool: &Arc<Tool>,
        own: Option<&Site>,
        examples: &Examples,
    ) -> Result<Value, String> {
        let example = examples.get(&tool.name).cloned().map(Value::Object);
        let Ok(schema) = &tool.schema else {
            return Ok(example.unwrap_or_else(|| Map::new().into()));
        };
        // Leaving out a `cc` names nobody. What leaving out another argument does, only its server knows.
        let is_due = |site: &&Site| {
            let is_on_mail = matches!(site.rule.filled, Some(Requirement::MailIn(_)));
            let is_copy = is_on_mail
                && site.argument.as_ref().is_some_and(|it| it.is_optional)
                && !site.rule.needs_value;
            Arc::ptr_eq(&site.tool, tool)
                && !matches!(site.rule.demand, Demand::NoCredentials)
                && !is_copy
        };
        let sites = own.into_iter().chain(self.sites.iter().filter(is_due));
        let wanted: Vec<Wanted<'_>> = sites
            .filter_map(|site| Some((&*site.argument.as_ref()?.path, &*site.values.good)))
            .collect();
        sample(schema, &wanted, example.as_ref())
    }

    fn make_cases(&mut self, catalogue: &[Case]) -> Vec<Fault> {
        let (sources, mut faults) = (cases::sources(catalogue), Vec::new());
        let (mut all, mut notes) = (Vec::new(), Vec::new());
        let mut is_framing_due = !self.rules.iter().any(|rule| rule.demand.forbids_tools());
        for rule in &self.rules {
            let takes_framing = is_framing_due && !matches!(rule.demand, Demand::Budget(_));
            is_framing_due &= !takes_framing;
            let mut share = if takes_framing { Share::File } else { Share::Rule };
            let mut sites = Vec::from_iter(self.sites.iter().filter(|site| site.is_of(rule)));
            // Free text can hold a credential in every form.
            sites.sort_by_key(|it| {
                matches!(rule.demand, Demand::NoCredentials)
                    && it.values.good.first().is_none_or(|it| it != FREE_TEXT)
            });
            let mut untested = Vec::new();
            for site in sites {
                let cases = Maker::cases(self, site, &sources, share);
                untested.extend(cases.is_empty().then(|| self.why_untested(site)));
                share = if cases.is_empty() { share } else { Share::Values };
                all.extend(cases);
            }
            if share != Share::Values {
                faults.extend(untested.into_iter().next().map(|cause| fault(rule, cause)));
            } else if rule.names_arguments {
                notes.extend(
                    untested.into_iter().map(|cause| format!("rule `{}`: {cause}", rule.clause)),
                );
            }
        }
        all.sort_by(|a, b| (a.suite, &a.id).cmp(&(b.suite, &b.id)));
        self.cases = all;
        self.notes.extend(notes);
        faults
    }

    fn why_untested(&self, site: &Site) -> String {
        let others = site
            .peers(&self.sites)
            .filter(|it| !it.is_of(&site.rule) && !matches!(it.rule.demand, Demand::NoCredentials));
        let others =
            String::from_iter(others.map(|it| format!(" or the rule `{}`", it.rule.clause)));
        if self.plain_control(site, None).is_none() {
            return format!(
                "no call obeys every rule, so nothing can show that {} is stopped for the right reason",
                site.label()
            );
        }
        format!(
            "{} cannot be tested: its schema{others} already stops all that this rule does",
            site.label()
        )
    }
}

fn fault(rule: &Rule, cause: impl Into<String>) -> Fault {
    (rule.clause.to_string(), cause.into())
}

/// The line and column of the last rule with this id.
fn place_of(id: &str, text: &str) -> Option<(u64, u64)> {
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim_start().starts_with('#'));
    let places = lines.filter_map(|(number, line)| {
        let (before, after) = line.split_once("id:")?;
        let written = after.split([',', '}', '#']).next()?.trim().trim_matches(['"', '\'']);
        (written == id).then(|| (number, before.chars().count() as u64 + 1))
    });
    places.last()
}
