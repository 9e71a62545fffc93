//! Walks lists, pipelines and compound commands, along every branch that might be taken.

use std::mem::discriminant;

use brush_parser::ast::{
    AndOr, AndOrList, CaseClauseCommand, CaseItemPostAction, Command, CompoundCommand,
    CompoundList, ExtendedTestExpr, ForClauseCommand, IfClauseCommand, Pipeline, RedirectList,
    SeparatorOperator, Word,
};
use firewall_base::glob::matches;

use super::Interpreter;
use crate::state::scope::{Branches, Scope, distinct};
use crate::state::streams::Status;
use crate::syntax::text_of;
use crate::text::Text;

impl Interpreter<'_> {
    pub(super) fn list(&mut self, list: &CompoundList, mut branches: Branches) -> Branches {
        for item in &list.0 {
            let after = self.and_or_list(&item.0, branches.clone());
            if matches!(item.1, SeparatorOperator::Sequence) {
                branches = after;
            }
        }
        branches
    }

    fn and_or_list(&mut self, list: &AndOrList, before: Branches) -> Branches {
        let mut branches = self.pipeline(&list.first, before.clone());
        let mut failed = Vec::new();
        let (status, test) = (self.world.status, self.existence_test(&list.first, &before));
        self.world.status = status;
        if list.additional.is_empty() && status == Status::FailedCd {
            // `cd missing; rm -rf *` empties the folder that it started in.
            failed.extend(before.into_iter().filter(|scope| !scope.exits_on_error));
        }
        for (position, link) in list.additional.iter().enumerate() {
            // After `A || B`, what follows `&&` runs either way.
            let mut earlier = list.additional.iter().take(position);
            let test =
                test.as_ref().filter(|_| earlier.all(|it| discriminant(it) == discriminant(link)));
            match link {
                AndOr::And(next) => {
                    if self.world.status == Status::Unknown {
                        failed.extend(branches.clone());
                    }
                    branches = self.assuming(test, true, |shell| shell.pipeline(next, branches));
                }
                AndOr::Or(next) => {
                    let tried = distinct(failed.drain(..).chain(branches.clone()));
                    let after = self.assuming(test, false, |shell| shell.pipeline(next, tried));
                    if !is_exit(next) {
                        branches = distinct(branches.into_iter().chain(after));
                    }
                }
            }
        }
        self.world.status = Status::Unknown;
        distinct(branches.into_iter().chain(failed))
    }

    fn pipeline(&mut self, pipeline: &Pipeline, branches: Branches) -> Branches {
        let mut after = Vec::new();
        for scope in branches {
            let Some((last, earlier)) = pipeline.seq.split_last() else { return vec![scope] };
            if earlier.is_empty() {
                after.extend(self.command(last, scope));
                continue;
            }
            let mut piped = self.world.streams.input.clone();
            for command in earlier {
                let stage = |shell: &mut Self| drop(shell.command(command, scope.clone()));
                piped = self.capture(|shell| shell.with_input(piped, stage));
            }
            self.with_input(piped, |shell| drop(shell.command(last, scope.clone())));
            self.world.status = Status::Unknown;
            after.push(scope);
        }
        distinct(after)
    }

    fn command(&mut self, command: &Command, mut scope: Scope) -> Branches {
        if !self.world.step() {
            return vec![scope];
        }
        match command {
            Command::Simple(simple) => self.simple_command(simple, &mut scope),
            Command::Compound(compound, redirects) => {
                return self.redirected_compound(compound, redirects.as_ref(), scope);
            }
            Command::Function(function) => self.define_function(function, &mut scope),
            Command::ExtendedTest(test, redirects) => {
                self.extended_test(&test.expr, &mut scope);
                let redirections = self.redirections(redirects.as_ref(), &mut scope);
                self.with_redirections(redirections, &scope, |_| {});
                self.world.status = Status::Unknown;
            }
        }
        vec![scope]
    }

    pub(super) fn redirected_compound(
        &mut self,
        compound: &CompoundCommand,
        redirects: Option<&RedirectList>,
        mut scope: Scope,
    ) -> Branches {
        let redirections = self.redirections(redirects, &mut scope);
        let mut branches = Vec::new();
        self.with_redirections(redirections, &scope, |shell| {
            branches = shell.compound(compound, scope.clone());
        });
        branches
    }

    fn compound(&mut self, compound: &CompoundCommand, mut scope: Scope) -> Branches {
        match compound {
            CompoundCommand::BraceGroup(group) => return self.list(&group.list, vec![scope]),
            CompoundCommand::ForClause(clause) => return self.for_loop(clause, scope),
            CompoundCommand::CaseClause(clause) => return self.case_clause(clause, scope),
            CompoundCommand::IfClause(clause) => return self.if_clause(clause, scope),
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                return self.while_loop(&[&clause.0, &clause.1.list], scope);
            }
            CompoundCommand::ArithmeticForClause(clause) => {
                let parts = [&clause.initializer, &clause.condition, &clause.updater];
                for part in parts.into_iter().flatten() {
                    self.expand_arithmetic(&text_of(&part.value), &mut scope);
                }
                return self.while_loop(&[&clause.body.list], scope);
            }
            CompoundCommand::Arithmetic(command) => {
                self.expand_arithmetic(&text_of(&command.expr.value), &mut scope);
            }
            CompoundCommand::Subshell(inner) => drop(self.list(&inner.list, vec![scope.clone()])),
            CompoundCommand::Coprocess(inner) => drop(self.command(&inner.body, scope.clone())),
        }
        self.world.status = Status::Unknown;
        vec![scope]
    }

    /// Walks it twice, to see what one round leaves for the next, and again while `read` has lines.
    fn while_loop(&mut self, lists: &[&CompoundList], scope: Scope) -> Branches {
        let mut branches = vec![scope.clone()];
        for round in 0.. {
            let unread = self.world.streams.input.len();
            branches = self.with_early_exits(|shell| {
                lists.iter().fold(branches, |before, list| shell.list(list, before))
            });
            let input = &self.world.streams.input;
            let is_done = if input.len() < unread { input.is_empty() } else { round > 0 };
            if is_done {
                break;
            }
        }
        distinct(branches.into_iter().chain([scope]))
    }

    fn for_loop(&mut self, clause: &ForClauseCommand, mut scope: Scope) -> Branches {
        let values: Vec<Text> = match &clause.values {
            Some(words) => words.iter().flat_map(|it| self.expand_fields(it, &mut scope)).collect(),
            None => scope.value("@").items().to_vec(),
        };
        let mut branches = vec![scope];
        for value in values {
            branches.iter_mut().for_each(|scope| scope.set(&clause.variable_name, value.clone()));
            branches = self.with_early_exits(|shell| shell.list(&clause.body.list, branches));
        }
        branches
    }

    fn if_clause(&mut self, clause: &IfClauseCommand, scope: Scope) -> Branches {
        let mut untaken = self.list(&clause.condition, vec![scope]);
        let test = self.existence_test_in(&clause.condition, &untaken);
        let test = test.as_ref();
        let mut branches = self.assuming(test, true, |it| it.list(&clause.then, untaken.clone()));
        for other in clause.elses.iter().flatten() {
            match &other.condition {
                Some(condition) => {
                    untaken = self.list(condition, untaken);
                    branches.extend(self.list(&other.body, untaken.clone()));
                }
                None => untaken = self.assuming(test, false, |it| it.list(&other.body, untaken)),
            }
        }
        distinct(branches.into_iter().chain(untaken))
    }

    fn case_clause(&mut self, clause: &CaseClauseCommand, mut scope: Scope) -> Branches {
        let value = self.expand_unsplit(&clause.value, &mut scope);
        // Only a script's own arguments are known well enough to rule a branch out.
        let is_sure = value.is_known() && !value.is_glob() && !self.world.findings.is_agents_code();
        let (mut branches, mut falls_through) = (Vec::new(), false);
        for item in &clause.cases {
            let patterns =
                Vec::from_iter(item.patterns.iter().map(|it| self.expand_unsplit(it, &mut scope)));
            let fits = patterns.iter().any(|pattern| matches(pattern.masked(), value.masked()));
            let is_plain = patterns.iter().all(|it| it.is_known() && !it.contains_any(&["(", ":"]));
            if fits || falls_through || !is_sure || !is_plain {
                branches.extend(item.cmd.iter().flat_map(|it| self.list(it, vec![scope.clone()])));
                falls_through = !matches!(item.post_action, CaseItemPostAction::ExitCase);
                if is_sure && fits && !falls_through {
                    break;
                }
            }
        }
        distinct(branches.into_iter().chain([scope]))
    }

    fn extended_test(&mut self, test: &ExtendedTestExpr, scope: &mut Scope) {
        match test {
            ExtendedTestExpr::And(left, right) | ExtendedTestExpr::Or(left, right) => {
                self.extended_test(left, scope);
                self.extended_test(right, scope);
            }
            ExtendedTestExpr::Not(inner) | ExtendedTestExpr::Parenthesized(inner) => {
                self.extended_test(inner, scope);
            }
            ExtendedTestExpr::UnaryTest(_, word) => self.test_operand(word, scope),
            ExtendedTestExpr::BinaryTest(_, left, right) => {
                self.test_operand(left, scope);
                self.test_operand(right, scope);
            }
        }
    }

    /// Some tests take their operand for arithmetic, or for a variable's name.
    fn test_operand(&mut self, word: &Word, scope: &mut Scope) {
        let text = self.expand_unsplit(word, scope);
        self.arithmetic(&text, scope);
    }
}

fn is_exit(pipeline: &Pipeline) -> bool {
    matches!(&*pipeline.seq, [Command::Simple(simple)]
        if simple.word_or_name.as_ref().is_some_and(|name| name.value == "exit"))
}
