//! Collects the findings about a call.

use firewall_base::clock::Time;
use firewall_protocol::analysis::Effect;
use firewall_protocol::analysis::history::Fact;

use crate::analysis::Analysis;
use crate::text::Text;

const MAX_FACTS: usize = 512;

#[derive(Default)]
pub struct Recorder {
    pub analysis: Analysis,
    /// Of the code that is being walked.
    pub author: Author,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Author {
    #[default]
    Agent,
    /// A script on disk. Most have parts that cannot be followed, so these are not reported
    /// unclear.
    Project,
}

impl Recorder {
    pub fn is_agents_code(&self) -> bool {
        self.author == Author::Agent
    }

    pub fn report(&mut self, effect: Effect) {
        if effect != Effect::Unclear || self.is_agents_code() {
            self.analysis.effects.insert(effect);
        }
    }

    pub fn record_run(&mut self, program: &str, arguments: &[Text]) {
        let words = [program].into_iter().chain(arguments.iter().map(Text::masked));
        self.analysis.runs.insert(words.map(str::to_owned).collect());
    }

    pub fn record_fact(&mut self, fact: Fact) {
        self.record_fact_at(fact, Time::now());
    }

    pub fn record_fact_at(&mut self, fact: Fact, time: Time) {
        if self.analysis.facts.len() < MAX_FACTS {
            self.analysis.facts.entry(fact).or_insert(time);
        }
    }
}
