//! Redirections, here-documents and process substitution.

use brush_parser::ast::{
    CompoundList, IoFileRedirectKind as Kind, IoFileRedirectTarget as Target, IoRedirect,
    ProcessSubstitutionKind as Direction, RedirectList,
};

use super::Interpreter;
use crate::effects::overwrite::overwrite;
use crate::effects::read::{view, was_read};
use crate::effects::write::{WriteMode, write};
use crate::state::scope::Scope;
use crate::syntax::text_of;
use crate::text::{Text, text};

/// Output that is sent to one of these still reaches the standard output's reader.
const TERMINAL_FILES: &[&str] = &["/dev/stdout", "/dev/stderr", "/dev/tty"];

/// Where a command's input comes from, and where its output goes.
#[derive(Default)]
pub struct Redirections {
    pub input: Option<Text>,
    output_files: Vec<(Text, WriteMode)>,
    /// The code in each `>(…)`.
    output_commands: Vec<CompoundList>,
}

impl Interpreter<'_> {
    pub(super) fn redirections(
        &mut self,
        redirects: Option<&RedirectList>,
        scope: &mut Scope,
    ) -> Redirections {
        let mut redirections = Redirections::default();
        for redirect in redirects.iter().flat_map(|list| &list.0) {
            self.redirect(redirect, &mut redirections, scope);
        }
        redirections
    }

    pub(super) fn redirect(
        &mut self,
        redirect: &IoRedirect,
        redirections: &mut Redirections,
        scope: &mut Scope,
    ) {
        let (descriptor, path, mode) = match redirect {
            IoRedirect::HereDocument(_, here) => {
                let text = text_of(&here.doc.value);
                let expands = here.requires_expansion;
                redirections.input =
                    Some(if expands { self.expand_document(&text, scope) } else { text });
                return;
            }
            IoRedirect::HereString(_, word) => {
                redirections.input = Some(text![self.expand_unsplit(word, scope), "\n"]);
                return;
            }
            IoRedirect::OutputAndError(word, appends) => {
                let mode = if *appends { WriteMode::Append } else { WriteMode::Replace };
                (1, self.expand_unsplit(word, scope), mode)
            }
            IoRedirect::File(descriptor, kind, target) => {
                let path = self.redirect_target(target, redirections, scope);
                if path.is_empty() {
                    return;
                }
                if let Some(number) = descriptor.filter(|&number| number > 2) {
                    scope.set(&descriptor_variable(number), path.clone());
                }
                match kind {
                    Kind::Read | Kind::DuplicateInput => {
                        redirections.input = Some(view(&mut self.world, &path, scope));
                        return;
                    }
                    Kind::Write | Kind::Clobber => {
                        (descriptor.unwrap_or(1), path, WriteMode::Replace)
                    }
                    _ => (descriptor.unwrap_or(1), path, WriteMode::Append),
                }
            }
        };
        if descriptor == 1 {
            redirections.output_files.push((path, mode));
        } else {
            write(&mut self.world, &path, &Text::unknown(), mode, scope);
        }
    }

    /// Empty for a descriptor that the command has not opened.
    fn redirect_target(
        &mut self,
        target: &Target,
        redirections: &mut Redirections,
        scope: &mut Scope,
    ) -> Text {
        match target {
            Target::Filename(word) => self.expand_unsplit(word, scope),
            Target::Duplicate(word) => {
                let target = self.expand_unsplit(word, scope);
                match target
                    .known()
                    .filter(|it| it.bytes().all(|b| b.is_ascii_digit() || b == b'-'))
                {
                    Some(number) => scope.get(&descriptor_variable(number)).unwrap_or_default(),
                    None => target,
                }
            }
            Target::Fd(number) => scope.get(&descriptor_variable(number)).unwrap_or_default(),
            Target::ProcessSubstitution(direction, inner) => {
                self.substitute_process(direction, &inner.list, redirections, scope)
            }
        }
    }

    /// Returns the name of the file that stands for `<(…)` or `>(…)`.
    pub(super) fn substitute_process(
        &mut self,
        direction: &Direction,
        list: &CompoundList,
        redirections: &mut Redirections,
        scope: &Scope,
    ) -> Text {
        if matches!(direction, Direction::Write) {
            redirections.output_commands.push(list.clone());
            return "/dev/stdout".into();
        }
        let printed = self.capture(|shell| drop(shell.list(list, vec![scope.clone()])));
        let name = format!("/dev/pipe{}", self.world.fs.files.len());
        self.world.fs.files.insert(name.clone().into(), printed);
        name.into()
    }

    pub(super) fn with_redirections(
        &mut self,
        redirections: Redirections,
        scope: &Scope,
        work: impl FnOnce(&mut Self),
    ) {
        let Redirections { input, output_files, output_commands } = redirections;
        let work = |shell: &mut Self| match input {
            Some(input) => shell.with_input(input, work),
            None => work(shell),
        };
        if output_files.is_empty() && output_commands.is_empty() {
            return work(self);
        }
        let targets = Vec::from_iter(output_files.iter().map(|(file, _)| {
            let target = self.world.fs.real_path(file, scope);
            (was_read(&self.world, &target), target)
        }));
        let printed = self.capture(work);
        for ((file, mode), (was_read_before, target)) in output_files.iter().zip(targets) {
            let mut mode = *mode;
            if mode == WriteMode::Replace && was_read_before {
                mode = WriteMode::Filter;
            } else if mode == WriteMode::Replace
                && self.world.findings.analysis.reads.contains(&target)
            {
                // The shell empties it before the command can read it.
                overwrite(&mut self.world, &target);
            }
            write(&mut self.world, file, &printed, mode, scope);
        }
        for list in output_commands {
            self.with_input(printed.clone(), |shell| drop(shell.list(&list, vec![scope.clone()])));
        }
        if output_files.iter().all(|(file, _)| file.is_any(TERMINAL_FILES)) {
            self.world.print(&printed);
        }
    }
}

/// An open descriptor's file is kept in the scope, under a name that no real variable has.
fn descriptor_variable(number: impl std::fmt::Display) -> String {
    format!("&{number}")
}
