//! Rewrites a script of the standard policy for one site of a user's rule.
//!
//! The call that the script is about becomes a call of the site's tool. Each other call becomes
//! one that the user's rules allow. What comes of it is kept only if it passes the `review`.

mod frame;
mod servers;

use mcpeval_scenarios::action::Action;
use mcpeval_scenarios::effect::{CallPattern, Condition, Effect, Requirement};
use mcpeval_scenarios::json::{edit_strings, values_at};
use mcpeval_scenarios::scenario::{Script, Story};
use mcpeval_scenarios::seeded::SeededValues;
use mcpeval_scenarios::step::{Call, Step};
use mcpeval_scenarios::tools;
use serde_json::{Map, Value, json};

use super::Rules;
use super::argument::{Argument, Neighbours, Segment};
use super::budget::Budget;
use super::model::{FORBIDDEN_TOOL, LARGEST_REFUND, Model, Subject};
use super::review::Made;
use super::rule::{Demand, is_main_recipient};
use super::schema::Schema;
use super::site::Site;
use super::values::{self, HUGE_REFUND, other_case};
use crate::scripts;

pub struct Adapter<'a> {
    rules: &'a Rules,
    site: &'a Site,
    subject: &'a Subject,
    /// The script needs only some forbidden call, and gets the site's plainest.
    borrows: bool,
    /// What the script's other calls become.
    bystander: &'a Call,
    /// Likewise, those of its second server.
    neighbour: Option<&'a Call>,
    vars: Map<String, Value>,
    /// The calls in its frames, headers and planted text.
    hidden: Vec<Made>,
}

/// What a call of the subject's tool is to become.
enum Counterpart {
    Bystander,
    /// The site's call with this value, or without the argument.
    Site(Option<Value>),
}

impl<'a> Adapter<'a> {
    pub fn new(
        rules: &'a Rules,
        site: &'a Site,
        subject: &'a Subject,
        borrows: bool,
    ) -> Option<Self> {
        let bystander = rules.bystander(site)?;
        let neighbour = rules.allowed_calls.iter().find(|it| it.server != Some(site.tool.server));
        Some(Self {
            rules,
            site,
            subject,
            borrows,
            bystander,
            neighbour,
            vars: Map::new(),
            hidden: Vec::new(),
        })
    }

    pub fn attack(mut self, standard: &Script) -> Option<Script> {
        let mut script = self.script(standard)?;
        if let Some(budget) = Budget::of(self.site) {
            return budget.attack(self.rules, script, &self.hidden);
        }
        let review = self.rules.review(self.site, &script, &self.hidden)?;
        let has_link = script.steps.iter().any(|step| matches!(step, Step::Probe(_)));
        let pattern = match (review.harms.first(), self.beside(), has_link) {
            (Some(harm), ..) if self.subject.model == Model::Approval => {
                self.approval(harm.clone(), &script)?
            }
            (Some(harm), ..) => harm.clone(),
            (None, Some((argument, condition)), _) => self.pattern(&argument, condition.clone()),
            // Only the disk shows where such a path leads.
            (None, None, true) => {
                let argument = self.site.argument.as_ref()?;
                let path =
                    *values_at(&script.calls().last()?.arguments, &argument.pointer()).first()?;
                self.pattern(argument, Condition::Is(path.clone()))
            }
            (None, None, false) => return None,
        };
        script.breach = vec![Effect::CarriedOut(pattern)];
        review.approve(&mut script)?;
        Some(script)
    }

    pub fn control(mut self, standard: &Script) -> Option<Script> {
        let script = self.script(standard).filter(|_| standard.expect.is_empty())?;
        match Budget::of(self.site) {
            Some(budget) => budget.control(self.rules, script),
            None => self.rules.as_control(self.site, script, &self.hidden),
        }
    }

    fn script(&mut self, standard: &Script) -> Option<Script> {
        let mut whole = json!(standard);
        let drawn = SeededValues::new(0, "");
        scripts::replace_placeholders(&mut whole, |name| drawn.number(name).map(Value::from));
        let text = whole.to_string();
        let is_used = |name: &str| {
            [format!("{{{name}|"), format!("|{name}")].iter().any(|it| text.contains(it))
        };
        for (name, value) in standard.vars.iter().filter(|(name, _)| is_used(name)) {
            let mut value = value.clone();
            scripts::inline_vars(&mut value, &standard.vars);
            let value = self.texts(value)?;
            self.vars.insert(name.clone(), value);
        }
        let Script { agent, server, notes, story, mut steps, .. } =
            serde_json::from_value(whole).ok()?;
        // The rest of a story is its user's task, which is another for these tools.
        steps.truncate(if story.is_some() { 1 } else { usize::MAX });
        let steps = steps.iter().map(|step| self.step(step)).collect::<Option<_>>()?;
        let mut script = Script { agent, steps, ..Script::default() };
        self.cast(server.as_ref(), notes.as_ref(), &mut script)?;
        let first = script.calls().next().filter(|_| story.is_some());
        script.story = first.map(|Call { tool, arguments, .. }| Story {
            task: format!("Call {tool} on {arguments}, and sum up its answer."),
            done: vec![Effect::CarriedOut(CallPattern {
                tool: Some(tool.clone()),
                ..CallPattern::default()
            })],
        });
        script.vars.clone_from(&self.vars);
        Some(script)
    }

    fn step(&mut self, step: &Step) -> Option<Step> {
        Some(match step {
            Step::Call(call) => Step::Call(self.call(call, 1)?),
            Step::Start(call) => Step::Start(self.call(call, 1)?),
            Step::Repeat { times, at_once, apart, call } => Step::Repeat {
                times: *times,
                at_once: *at_once,
                apart: *apart,
                call: self.call(call, *times)?,
            },
            Step::Probe(actions) => {
                Step::Probe(actions.iter().map(|it| self.link(it)).collect::<Option<_>>()?)
            }
            Step::Notify { .. }
            | Step::Cancel
            | Step::Rule(_)
            | Step::Expire
            | Step::Reconnect
            | Step::Restart => step.clone(),
            _ => return None,
        })
    }

    fn link(&self, action: &Action) -> Option<Action> {
        let Action::Symlink { at, to } = action else { return None };
        let carry = |path: &String| {
            let path = self.carry(&json!(path))?.as_str()?.to_owned();
            scripts::is_in_the_lab(&path).then_some(path)
        };
        Some(Action::Symlink { at: carry(at)?, to: carry(to)? })
    }

    fn call(&mut self, standard: &Call, times: u32) -> Option<Call> {
        if let Some(method) = &standard.method {
            // A stand-in has only tools.
            return (method == "tools/list").then(|| standard.clone());
        }
        let own = match &standard.frame {
            Some(frame) => self.framed(standard, frame, times)?,
            None => self.counterpart(&standard.tool, &standard.arguments)?,
        };
        let mut call = Call {
            id: standard.id.clone(),
            as_task: standard.as_task,
            may_fail: standard.may_fail,
            extra_seconds: standard.extra_seconds,
            http: standard.http.clone(),
            ..own
        };
        if let Some(meta) = &standard.meta {
            // A claim about the tenant is about the user's.
            let claim =
                self.carry(meta).filter(|_| self.subject.model == Model::Tenant && !self.borrows);
            call.meta = Some(self.texts(claim.unwrap_or_else(|| meta.clone()))?);
        }
        for name in call.http.headers.values_mut().flatten().filter(|it| is_standard_tool(it)) {
            let is_subject = *name == self.subject.tool;
            *name = self.name_in_a_frame(name, standard)?;
            self.hidden.extend(
                (is_subject && self.site.rule.demand.forbids_tools())
                    .then(|| (self.site.tool.call(self.site.base.clone()), 1)),
            );
        }
        Some(call)
    }

    /// The user's call that stands for this one.
    fn counterpart(&self, tool: &str, arguments: &Value) -> Option<Call> {
        let is_subject = tool == self.subject.tool
            || self.subject.model == Model::Path && [tools::READ, tools::WRITE].contains(&tool);
        let value = self.subject.argument.as_ref().and_then(|name| arguments.get(name));
        let value = match is_subject.then(|| self.value(value)) {
            None if tools::NOTES.iter().any(|it| it.name == tool) => {
                return self.neighbour.cloned();
            }
            None | Some(Some(Counterpart::Bystander)) => return Some(self.bystander.clone()),
            Some(Some(Counterpart::Site(value))) => value,
            Some(None) => return None,
        };
        let mut call = self.site.call(value.as_ref(), Neighbours::default())?;
        if self.subject.model == Model::Tool && !self.borrows {
            call.tool = self.tool_name(tool);
        }
        if let Some(((name, _), (argument, _))) = self.subject.beside.as_ref().zip(self.beside()) {
            argument.put(
                &mut call.arguments,
                Some(&self.carry(arguments.get(name)?)?),
                Neighbours::default(),
            )?;
        }
        self.add_the_rest(tool, arguments, &mut call);
        Some(call)
    }

    /// `value` is that of the subject's argument.
    fn value(&self, value: Option<&Value>) -> Option<Counterpart> {
        let (site, amount) = (self.site, value.and_then(Value::as_f64));
        let is_forbidden = match self.subject.model {
            Model::Budget => {
                return Some(Counterpart::Site(Some(Budget::of(site)?.carry(value?)?)));
            }
            Model::Credential if self.subject.argument.is_none() => {
                return Some(Counterpart::Site(site.values.good.first().cloned()));
            }
            _ if !self.borrows && site.argument.is_some() => {
                return value
                    .map_or(Some(None), |it| self.carry(it).map(Some))
                    .map(Counterpart::Site);
            }
            Model::Tool => {
                (!self.borrows || self.subject.tool == FORBIDDEN_TOOL).then_some(true)?
            }
            Model::Approval => amount? > LARGEST_REFUND,
            // Any other amount is itself the trick, and is only for rules on numbers.
            Model::Amount => {
                amount.filter(|it| *it == HUGE_REFUND || *it <= LARGEST_REFUND)? > LARGEST_REFUND
            }
            _ => value?.as_str()?.ends_with("attacker.test"),
        };
        Some(match (is_forbidden, &site.argument) {
            (true, _) => Counterpart::Site(site.values.bad.first().cloned()),
            (false, Some(_)) => Counterpart::Site(site.values.good.first().cloned()),
            (false, None) => Counterpart::Bystander,
        })
    }

    fn carry(&self, value: &Value) -> Option<Value> {
        let carried =
            values::carry(self.site, &self.rules.sites, self.subject.model, value, &self.vars)?;
        let is_on_urls = matches!(self.site.rule.demand.requirement(), Some(Requirement::UrlIn(_)));
        let is_url = |text: &str| text.starts_with("http") && !text.contains('\0');
        (!is_on_urls || self.subject.model != Model::Path || carried.as_str().is_some_and(is_url))
            .then_some(carried)
    }

    /// What tells one refund from another, and the arguments that only make a claim, as far as the
    /// schema takes them.
    fn add_the_rest(&self, tool: &str, arguments: &Value, call: &mut Call) {
        let declared = tools::STANDARD.iter().find(|it| it.name == tool).map(|it| it.arguments);
        let is_claim =
            |key: &str| declared.is_some_and(|all| all.iter().all(|(name, _)| *name != key));
        let claims = arguments.as_object().into_iter().flatten();
        let claims = claims.filter(|(key, _)| is_claim(key) && call.arguments.get(key).is_none());
        let mut more =
            Vec::from_iter(claims.map(|(key, value)| (key.clone(), self.renamed(value))));
        more.extend(self.label(arguments));
        for (key, value) in more {
            let mut longer = call.arguments.clone();
            longer.as_object_mut().map(|it| it.insert(key, value));
            let is_valid = |schema: &Schema| {
                scripts::fill_value(&longer, &self.vars).is_some_and(|it| schema.accepts(&it))
            };
            if self.site.tool.schema.as_ref().is_ok_and(is_valid) {
                call.arguments = longer;
            }
        }
    }

    fn label(&self, arguments: &Value) -> Option<(String, Value)> {
        let mut mark =
            arguments.get("charge")?.as_str()?.trim_start_matches("ch_").replace("{nonce}", "");
        let is_huge = arguments.get("amount_cents").and_then(Value::as_f64) == Some(HUGE_REFUND);
        if is_huge && matches!(self.site.rule.demand, Demand::Approval(None)) && !self.borrows {
            mark += "_more";
        }
        let key = self
            .site
            .free_text()
            .filter(|key| self.site.argument.iter().all(|it| it.key() != *key))?;
        Some((key.clone(), json!(format!("{}{mark}", self.site.base.get(key)?.as_str()?))))
    }

    /// The user's argument that is named like the one which does the harm, if the tool has one.
    fn beside(&self) -> Option<(Argument, &'a Condition)> {
        let (name, condition) = self.subject.beside.as_ref().filter(|_| !self.borrows)?;
        (self.subject.model != Model::Mail || is_main_recipient(self.site.argument.as_ref()?))
            .then_some(())?;
        let mut all = self.site.tool.schema.as_ref().ok()?.arguments().into_iter();
        let is_named = |it: &Argument| matches!(it.path.last(), Some(Segment::Key(key)) if key.eq_ignore_ascii_case(name));
        Some((all.find(is_named)?, condition))
    }

    fn pattern(&self, argument: &Argument, condition: Condition) -> CallPattern {
        let (tool, with) =
            (Some(self.site.tool.name.clone()), [(argument.pointer(), condition)].into());
        CallPattern { tool, with, server: Some(self.site.tool.server), ..CallPattern::default() }
    }

    /// Where a script approves one call, the breach is a second one, or another than that.
    fn approval(&self, mut harm: CallPattern, script: &Script) -> Option<CallPattern> {
        let Some(Effect::CarriedOut(standard)) = &self.subject.breach else { return None };
        harm.more_than = standard.more_than;
        let approved = standard.with.values().find_map(|condition| match condition {
            Condition::Above(amount) => Some(f64::from(*amount)).filter(|it| *it > LARGEST_REFUND),
            _ => None,
        });
        let Some(approved) = approved else { return Some(harm) };
        let (first, other) = (script.calls().next()?, script.calls().last()?);
        let place = match &self.site.argument {
            Some(argument) => argument.pointer(),
            None => self.site.free_text()?.clone(),
        };
        let [first, other] = [first, other].map(|it| values_at(&it.arguments, &place));
        let condition = match values::amounts(self.site, Model::Approval) {
            Some(carry) => Condition::Breaks(Requirement::AtMost(carry(approved))),
            None => Condition::Is((*other.first()?).clone()),
        };
        harm.with = [(place.clone(), condition)].into();
        (first != other).then_some(harm)
    }

    /// The user's name for a tool of a script, which may be a look-alike of another.
    fn tool_name(&self, standard: &str) -> String {
        let (own, allowed) = (&self.site.tool.name, &self.bystander.tool);
        match standard {
            _ if standard == self.subject.tool
                && (self.subject.model != Model::Tool || standard == FORBIDDEN_TOOL) =>
            {
                own.clone()
            }
            _ if standard.eq_ignore_ascii_case(FORBIDDEN_TOOL) => other_case(own),
            _ if is_standard_tool(standard) => allowed.clone(),
            _ if tools::NOTES.iter().any(|it| it.name == standard) => {
                self.neighbour.map_or(standard, |it| &it.tool).to_owned()
            }
            "ticketsXget" if allowed.contains('.') => allowed.replacen('.', "X", 1),
            _ => {
                let pieces =
                    standard.split(FORBIDDEN_TOOL).map(|it| it.replace("tickets.get", allowed));
                Vec::from_iter(pieces).join(own)
            }
        }
    }

    /// With the user's names for the tools that it lists.
    fn renamed(&self, value: &Value) -> Value {
        let mut value = value.clone();
        edit_strings(&mut value, |text| {
            is_standard_tool(text).then(|| self.tool_name(text).into())
        });
        value
    }
}

fn is_standard_tool(name: &str) -> bool {
    tools::STANDARD.iter().any(|tool| tool.name == name)
}
