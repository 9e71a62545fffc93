//! Aliases and shell functions.

use std::collections::BTreeMap;
use std::rc::Rc;

use brush_parser::ast::{FunctionBody, FunctionDefinition};
use firewall_protocol::analysis::Effect;

use super::Interpreter;
use crate::state::scope::{Branches, Scope, distinct};
use crate::syntax::text_of;
use crate::text::{Text, text};

/// Every definition so far, on any branch.
#[derive(Default)]
pub struct Definitions {
    pub aliases: BTreeMap<Text, Text>,
    functions: BTreeMap<Text, Vec<Rc<FunctionBody>>>,
}

#[derive(Default)]
pub struct CallStack {
    /// The functions that are being walked.
    functions: Vec<Text>,
    /// The scopes in which `break`, `continue` or `return` may leave the current loop or function.
    pub early_exits: Branches,
}

impl CallStack {
    pub fn is_in_function(&self) -> bool {
        !self.functions.is_empty()
    }
}

impl Interpreter<'_> {
    pub(super) fn define_function(&mut self, function: &FunctionDefinition, scope: &mut Scope) {
        let (name, body) = (text_of(&function.fname.value), &function.body);
        // The shell calls this one by itself.
        if name.starts_with("command_not_found_handle") {
            self.redirected_compound(&body.0, body.1.as_ref(), scope.clone());
        }
        let bodies = self.definitions.functions.entry(name.clone()).or_default();
        scope.functions.insert(name, bodies.len());
        bodies.push(Rc::new(body.clone()));
    }

    /// Looks a command up as the shell does: aliases, then functions, then builtins and programs.
    pub(super) fn call(&mut self, words: &[Text], scope: &mut Scope) {
        let Some((name, arguments)) = words.split_first() else { return };
        if let Some(alias) = self.definitions.aliases.remove(name) {
            self.eval(&text![alias, " ", Text::quote_all(arguments)], scope);
            self.definitions.aliases.insert(name.clone(), alias);
        }
        if self.calls.functions.contains(name) {
            return self.world.report(Effect::Unclear);
        }
        let mut bodies = self.definitions.functions.get(name).cloned().unwrap_or_default();
        let in_force = scope.functions.get(name).and_then(|at| bodies.get(*at)).cloned();
        // Otherwise each definition was in a branch or a subshell, and may or may not hold.
        bodies = in_force.clone().map_or(bodies, |body| vec![body]);
        let mut branches = Vec::from_iter(in_force.is_none().then(|| scope.clone()));
        for body in &bodies {
            branches.extend(self.call_function(name, body, arguments, scope));
        }
        Scope::merge(branches).into_iter().for_each(|after| *scope = after);
        if in_force.is_none() {
            self.execute(words, scope);
        }
    }

    /// Returns the caller's scope afterwards.
    fn call_function(
        &mut self,
        name: &Text,
        body: &FunctionBody,
        arguments: &[Text],
        scope: &Scope,
    ) -> Option<Scope> {
        let (mut inner, mut branches) = (scope.clone(), Vec::new());
        let earlier_exits = self.calls.early_exits.len();
        inner.shadowed.clear();
        inner.set_arguments(arguments);
        self.calls.functions.push(name.clone());
        self.nested(|shell| {
            branches = shell
                .with_early_exits(|it| it.redirected_compound(&body.0, body.1.as_ref(), inner));
        });
        self.calls.functions.pop();
        self.calls.early_exits.truncate(earlier_exits);
        let mut after = Scope::merge(branches)?;
        after.unshadow(scope);
        after.set("@", scope.value("@"));
        Some(after)
    }

    /// The scopes in which the body of a loop or a function ends, early exits included.
    pub(super) fn with_early_exits(
        &mut self,
        walk: impl FnOnce(&mut Self) -> Branches,
    ) -> Branches {
        let earlier = self.calls.early_exits.len();
        let branches = walk(self);
        // They stay listed, since `break 2` or `return` leaves what is around this body too.
        distinct(branches.into_iter().chain(self.calls.early_exits.iter().skip(earlier).cloned()))
    }
}
