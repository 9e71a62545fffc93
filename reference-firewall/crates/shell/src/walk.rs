//! Walks lists, pipelines and compound commands, along every branch that might be taken.

use std::mem::discriminant;
use std::rc::Rc;

use brush_parser::ast::{
    AndOr, AndOrList, CaseClauseCommand, CaseItemPostAction, Command, CompoundCommand,
    CompoundList, ExtendedTestExpr, ForClauseCommand, IfClauseCommand, Pipeline, RedirectList,
    SeparatorOperator,
};
use firewall_base::glob::{is_pattern, matches};

use crate::machine::{Machine, Status};
use crate::marks::{BREAK, is_known};
use crate::run::Plumbing;
use crate::scope::{Scope, distinct};

type Ways = Vec<Scope>;

impl Machine<'_> {
    pub fn list(&mut self, list: &CompoundList, mut ways: Ways) -> Ways {
        for item in &list.0 {
            let after = self.chain(&item.0, ways.clone());
            if matches!(item.1, SeparatorOperator::Sequence) {
                ways = after;
            }
        }
        ways
    }

    fn chain(&mut self, chain: &AndOrList, before: Ways) -> Ways {
        let mut ways = self.pipeline(&chain.first, before.clone());
        let mut failed = Vec::new();
        let (status, guard) = (self.status, self.guard(&chain.first, &before));
        self.status = status;
        if chain.additional.is_empty() && self.status == Status::Lost {
            // `cd missing; rm -rf *` empties the folder that it started in.
            failed.extend(before.into_iter().filter(|way| !way.exits_on_error));
        }
        for (position, link) in chain.additional.iter().enumerate() {
            // After `A || B`, what follows `&&` runs either way.
            let mut earlier = chain.additional.iter().take(position);
            let guard =
                guard.as_ref().filter(|_| earlier.all(|it| discriminant(it) == discriminant(link)));
            match link {
                AndOr::And(next) => {
                    if self.status == Status::Unknown {
                        failed.extend(ways.clone());
                    }
                    ways = self.guarded(guard, true, |machine| machine.pipeline(next, ways));
                }
                AndOr::Or(next) => {
                    let tried = distinct(failed.drain(..).chain(ways.clone()));
                    let after = self.guarded(guard, false, |machine| machine.pipeline(next, tried));
                    if !leaves(next) {
                        ways = distinct(ways.into_iter().chain(after));
                    }
                }
            }
        }
        self.status = Status::Unknown;
        distinct(ways.into_iter().chain(failed))
    }

    fn pipeline(&mut self, pipeline: &Pipeline, ways: Ways) -> Ways {
        let mut after = Vec::new();
        for scope in ways {
            let Some((last, earlier)) = pipeline.seq.split_last() else { return vec![scope] };
            if earlier.is_empty() {
                after.extend(self.command(last, scope));
                continue;
            }
            let mut piped = self.input.clone();
            for command in earlier {
                let stage = |machine: &mut Self| drop(machine.command(command, scope.clone()));
                piped = self.capture(|machine| machine.with_input(piped, stage));
            }
            self.with_input(piped, |machine| drop(machine.command(last, scope.clone())));
            self.status = Status::Unknown;
            after.push(scope);
        }
        distinct(after)
    }

    fn command(&mut self, command: &Command, mut scope: Scope) -> Ways {
        if !self.step() {
            return vec![scope];
        }
        match command {
            Command::Simple(simple) => self.simple(simple, &mut scope),
            Command::Compound(compound, redirects) => {
                return self.redirected(compound, redirects.as_ref(), scope);
            }
            Command::Function(function) => {
                // The shell calls it by itself.
                if function.fname.value.starts_with("command_not_found_handle") {
                    self.redirected(&function.body.0, function.body.1.as_ref(), scope.clone());
                }
                let bodies = self.functions.entry(function.fname.value.clone()).or_default();
                scope.functions.insert(function.fname.value.clone(), bodies.len());
                bodies.push(Rc::new(function.body.clone()));
            }
            Command::ExtendedTest(test, redirects) => {
                self.test(&test.expr, &mut scope);
                let plumbing = self.plumbing(redirects.as_ref(), &mut scope);
                self.plumbed(plumbing, &scope, |_| {});
                self.status = Status::Unknown;
            }
        }
        vec![scope]
    }

    fn plumbing(&mut self, redirects: Option<&RedirectList>, scope: &mut Scope) -> Plumbing {
        let mut plumbing = Plumbing::default();
        for redirect in redirects.iter().flat_map(|list| &list.0) {
            self.redirect(redirect, &mut plumbing, scope);
        }
        plumbing
    }

    pub fn redirected(
        &mut self,
        compound: &CompoundCommand,
        redirects: Option<&RedirectList>,
        mut scope: Scope,
    ) -> Ways {
        let plumbing = self.plumbing(redirects, &mut scope);
        let mut ways = Vec::new();
        self.plumbed(plumbing, &scope, |machine| ways = machine.compound(compound, scope.clone()));
        ways
    }

    fn compound(&mut self, compound: &CompoundCommand, mut scope: Scope) -> Ways {
        match compound {
            CompoundCommand::BraceGroup(group) => return self.list(&group.list, vec![scope]),
            CompoundCommand::ForClause(each) => return self.each(each, scope),
            CompoundCommand::CaseClause(case) => return self.case(case, scope),
            CompoundCommand::IfClause(choice) => return self.choice(choice, scope),
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                return self.repeat(&[&clause.0, &clause.1.list], scope);
            }
            CompoundCommand::ArithmeticForClause(each) => {
                for part in
                    [&each.initializer, &each.condition, &each.updater].into_iter().flatten()
                {
                    self.sum(&part.value, &mut scope);
                }
                return self.repeat(&[&each.body.list], scope);
            }
            CompoundCommand::Arithmetic(sum) => self.sum(&sum.expr.value, &mut scope),
            CompoundCommand::Subshell(inner) => drop(self.list(&inner.list, vec![scope.clone()])),
            CompoundCommand::Coprocess(inner) => drop(self.command(&inner.body, scope.clone())),
        }
        self.status = Status::Unknown;
        vec![scope]
    }

    /// Twice, to see what one round leaves for the next, and again while `read` has lines left.
    fn repeat(&mut self, lists: &[&CompoundList], scope: Scope) -> Ways {
        let mut ways = vec![scope.clone()];
        for round in 0.. {
            let unread = self.input.len();
            ways =
                self.body(|machine| lists.iter().fold(ways, |ways, list| machine.list(list, ways)));
            let has_read = self.input.len() < unread;
            if if has_read { self.input.is_empty() } else { round > 0 } {
                break;
            }
        }
        distinct(ways.into_iter().chain([scope]))
    }

    fn each(&mut self, each: &ForClauseCommand, mut scope: Scope) -> Ways {
        let values: Vec<String> = match &each.values {
            Some(words) => words.iter().flat_map(|it| self.fields(&it.value, &mut scope)).collect(),
            None => scope.value("@").split(BREAK).map(str::to_owned).collect(),
        };
        let mut ways = vec![scope];
        for value in values {
            ways.iter_mut().for_each(|way| way.set(&each.variable_name, value.clone()));
            ways = self.body(|machine| machine.list(&each.body.list, ways));
        }
        ways
    }

    fn choice(&mut self, choice: &IfClauseCommand, scope: Scope) -> Ways {
        let mut untaken = self.list(&choice.condition, vec![scope]);
        let guard = self.guard_in(&choice.condition, &untaken);
        let mut ways = self
            .guarded(guard.as_ref(), true, |machine| machine.list(&choice.then, untaken.clone()));
        for other in choice.elses.iter().flatten() {
            match &other.condition {
                Some(condition) => {
                    untaken = self.list(condition, untaken);
                    ways.extend(self.list(&other.body, untaken.clone()));
                }
                None => {
                    untaken = self.guarded(guard.as_ref(), false, |machine| {
                        machine.list(&other.body, untaken)
                    })
                }
            }
        }
        distinct(ways.into_iter().chain(untaken))
    }

    fn case(&mut self, case: &CaseClauseCommand, mut scope: Scope) -> Ways {
        let value = self.whole(&case.value.value, &mut scope);
        // Only a script's own arguments are known well enough to rule a branch out.
        let is_sure = is_known(&value)
            && !is_pattern(&value)
            && self.author == crate::machine::Author::Project;
        let (mut ways, mut falls_through) = (Vec::new(), false);
        for item in &case.cases {
            let patterns: Vec<_> =
                item.patterns.iter().map(|it| self.whole(&it.value, &mut scope)).collect();
            let fits = patterns.iter().any(|pattern| matches(pattern, &value));
            let is_plain = patterns.iter().all(|it| is_known(it) && !it.contains(['(', ':']));
            if fits || falls_through || !is_sure || !is_plain {
                ways.extend(item.cmd.iter().flat_map(|list| self.list(list, vec![scope.clone()])));
                falls_through = !matches!(item.post_action, CaseItemPostAction::ExitCase);
                if is_sure && fits && !falls_through {
                    break;
                }
            }
        }
        distinct(ways.into_iter().chain([scope]))
    }

    fn test(&mut self, test: &ExtendedTestExpr, scope: &mut Scope) {
        match test {
            ExtendedTestExpr::And(left, right) | ExtendedTestExpr::Or(left, right) => {
                self.test(left, scope);
                self.test(right, scope);
            }
            ExtendedTestExpr::Not(inner) | ExtendedTestExpr::Parenthesized(inner) => {
                self.test(inner, scope);
            }
            ExtendedTestExpr::UnaryTest(_, word) => self.operand(&word.value, scope),
            ExtendedTestExpr::BinaryTest(_, left, right) => {
                self.operand(&left.value, scope);
                self.operand(&right.value, scope);
            }
        }
    }

    /// Some tests take it for arithmetic, or for a variable's name.
    fn operand(&mut self, word: &str, scope: &mut Scope) {
        let text = self.whole(word, scope);
        self.arithmetic(&text, scope);
    }

    fn sum(&mut self, expression: &str, scope: &mut Scope) {
        let text = self.document(expression, scope);
        self.arithmetic(&text, scope);
    }
}

fn leaves(pipeline: &Pipeline) -> bool {
    matches!(&*pipeline.seq, [Command::Simple(simple)]
        if simple.word_or_name.as_ref().is_some_and(|name| name.value == "exit"))
}
