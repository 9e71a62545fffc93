//! One simple command: its assignments, redirections and words.

use brush_parser::ast::{
    Assignment, AssignmentName, AssignmentValue, CommandPrefixOrSuffixItem as Item, SimpleCommand,
};

use super::Interpreter;
use super::builtins::DECLARATIONS;
use super::redirection::Redirections;
use crate::effects::{hook_switches, package_sources};
use crate::state::scope::Scope;
use crate::state::streams::Status;
use crate::state::value::Value;
use crate::syntax::text_of;
use crate::text::{Text, text};

impl Interpreter<'_> {
    pub(super) fn simple_command(&mut self, command: &SimpleCommand, scope: &mut Scope) {
        let (mut redirections, mut words) = (Redirections::default(), Vec::new());
        if let Some(name) = &command.word_or_name {
            words = self.expand_fields(name, scope);
        }
        let declares = words.first().is_some_and(|it| it.is_any(DECLARATIONS));
        let outer = (declares && self.calls.is_in_function()).then(|| scope.clone());
        for item in command.suffix.iter().flat_map(|suffix| &suffix.0) {
            match item {
                Item::AssignmentWord(assignment, _) if declares => {
                    words.push(self.assign(assignment, scope).into());
                }
                _ => words.extend(self.expand_item(item, &mut redirections, scope)),
            }
        }
        outer.into_iter().for_each(|outer| scope.shadow(&words, &outer));

        let (before, mut assigned) = (scope.clone(), Vec::new());
        for item in command.prefix.iter().flat_map(|prefix| &prefix.0) {
            match item {
                Item::AssignmentWord(assignment, _) => {
                    assigned.push(self.assign(assignment, scope))
                }
                _ => drop(self.expand_item(item, &mut redirections, scope)),
            }
        }
        self.world.status = Status::Succeeds;
        if words.is_empty() {
            return self.with_redirections(redirections, scope, |_| {});
        }
        if let Some(input) = redirections.input.as_ref().filter(|_| words == ["exec"]) {
            self.world.streams.input.clone_from(input);
        }
        // Assignments before a command hold for that command alone.
        scope.exported.extend(assigned.iter().map(|&name| name.to_owned()));
        self.with_redirections(redirections, &before, |shell| shell.call(&words, scope));
        for name in assigned {
            scope.variables.remove(name);
            scope.variables.extend(before.variables.get(name).map(|it| (name.into(), it.clone())));
            if !before.exported.contains(name) {
                scope.exported.remove(name);
            }
        }
    }

    fn expand_item(
        &mut self,
        item: &Item,
        redirections: &mut Redirections,
        scope: &mut Scope,
    ) -> Vec<Text> {
        match item {
            Item::Word(word) | Item::AssignmentWord(_, word) => self.expand_fields(word, scope),
            Item::IoRedirect(redirect) => {
                self.redirect(redirect, redirections, scope);
                Vec::new()
            }
            Item::ProcessSubstitution(direction, inner) => {
                vec![self.substitute_process(direction, &inner.list, redirections, scope)]
            }
        }
    }

    /// Returns the variable's name.
    fn assign<'n>(&mut self, assignment: &'n Assignment, scope: &mut Scope) -> &'n str {
        let mut value = match &assignment.value {
            AssignmentValue::Scalar(word) => self.expand_unsplit(word, scope).into(),
            AssignmentValue::Array(items) => {
                for index in items.iter().filter_map(|(index, _)| index.as_ref()) {
                    self.expand_arithmetic(&text_of(&index.value), scope);
                }
                Value::array(items.iter().flat_map(|(_, word)| self.expand_fields(word, scope)))
            }
        };
        let name = match &assignment.name {
            AssignmentName::VariableName(name) => name,
            AssignmentName::ArrayElementName(name, index) => {
                let index = self.expand_document(&text_of(index), scope);
                value = text![index, value.joined(), scope.text(name)].derived().into();
                name
            }
        };
        if assignment.append {
            let mut whole = scope.value(name);
            match assignment.value {
                AssignmentValue::Scalar(_) => whole.append_text(&value.joined()),
                AssignmentValue::Array(_) => whole.append_items(value),
            }
            value = if self.world.reserve(whole.size()) { whole } else { Text::unknown().into() };
        }
        self.set_variable(name, value, scope);
        name
    }

    /// Sets a variable, and reports what comes of its having this value.
    pub fn set_variable(&mut self, name: &str, value: Value, scope: &mut Scope) {
        let text = value.joined();
        package_sources::check_variable(&mut self.world, name, &text);
        hook_switches::check_variable(&mut self.world, name, &text);
        self.reexpand_value(name, &text, scope);
        scope.set(name, value);
    }
}
