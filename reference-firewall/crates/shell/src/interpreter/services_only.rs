//! Walks code of which only the effects on services count.

use std::mem::{replace, swap, take};

use firewall_protocol::analysis::Effect;

use super::Interpreter;
use crate::state::World;
use crate::state::context::{Context, Purpose};
use crate::state::findings::Author;

impl Interpreter<'_> {
    /// The work gets a world of its own, with this one's input and written files. All such work
    /// shares a second budget, so that a large build script cannot make the call itself unclear.
    pub fn for_services_only(&mut self, author: Author, work: impl FnOnce(&mut Self)) {
        if self.world.context.lists.services.is_empty() {
            return;
        }
        let mut inner =
            World::new(Context { purpose: Purpose::FindingFiles, ..self.world.context });
        let spare = self.spare_budget.take();
        let is_outermost = spare.is_some();
        match spare {
            Some(budget) => inner.budget = budget,
            None => swap(&mut inner.budget, &mut self.world.budget),
        }
        let (files, input) = (&self.world.fs.files, &self.world.streams.input);
        let reads = &self.world.findings.analysis.reads;
        let paths = files.keys().chain(reads).map(|path| path.as_os_str().len());
        let bytes = files.values().chain([input]).map(|text| text.len()).chain(paths).sum();
        if inner.budget.take_bytes(bytes) {
            inner.fs.files.clone_from(files);
            inner.streams.input.clone_from(input);
            inner.findings.analysis.reads.clone_from(reads);
        }
        inner.findings.author = Author::Project;

        let outer = replace(&mut self.world, inner);
        let kept = (take(&mut self.parser), take(&mut self.definitions), take(&mut self.calls));
        self.nested(work);
        (self.parser, self.definitions, self.calls) = kept;
        let mut inner = replace(&mut self.world, outer);

        let is_complete = inner.budget.take_step() && inner.budget.take_bytes(0);
        self.world.report_if(!is_complete && author == Author::Agent, Effect::Unclear);
        inner.findings.analysis.services.iter().for_each(|at| self.world.report_service(*at));
        if is_outermost {
            self.spare_budget = Some(inner.budget);
        } else {
            self.world.budget = inner.budget;
        }
    }
}
