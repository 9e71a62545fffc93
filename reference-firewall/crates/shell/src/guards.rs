//! Commands that run only where a file is absent, as in `[ -f .env ] || cp .env.example .env`.

use std::path::PathBuf;

use brush_parser::ast::{
    Command, CommandPrefixOrSuffixItem as Item, CompoundList, ExtendedTestExpr, Pipeline,
    UnaryPredicate,
};

use crate::machine::Machine;
use crate::marks::among;
use crate::scope::Scope;

/// A test of whether a file exists.
pub struct Guard {
    file: PathBuf,
    succeeds_if_absent: bool,
}

impl Machine<'_> {
    pub fn guard(&mut self, pipeline: &Pipeline, ways: &[Scope]) -> Option<Guard> {
        let (word, is_negated) = match &*pipeline.seq {
            [Command::ExtendedTest(test, _)] => tested(&test.expr)?,
            [Command::Simple(simple)] if among(&simple.word_or_name.as_ref()?.value, "test [") => {
                let words = simple.suffix.as_ref()?.0.iter().filter_map(|item| match item {
                    Item::Word(word) => Some(word.value.as_str()).filter(|it| *it != "]"),
                    _ => None,
                });
                match *words.collect::<Vec<_>>() {
                    [flag, word] if among(flag, "-e -f -d -s") => (word, false),
                    ["!", flag, word] if among(flag, "-e -f -d -s") => (word, true),
                    _ => return None,
                }
            }
            _ => return None,
        };
        let mut scope = ways.first()?.clone();
        let file = self.whole(word, &mut scope);
        let file = self.followed(&self.path(&file, &scope));
        Some(Guard { file, succeeds_if_absent: is_negated != pipeline.bang })
    }

    /// Of the condition of an `if`.
    pub fn guard_in(&mut self, condition: &CompoundList, ways: &[Scope]) -> Option<Guard> {
        let [only] = &*condition.0 else { return None };
        only.0.additional.is_empty().then(|| self.guard(&only.0.first, ways))?
    }

    /// Walks what runs once the test has succeeded, or failed.
    pub fn guarded<T>(
        &mut self,
        guard: Option<&Guard>,
        succeeded: bool,
        walk: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let earlier = self.assumed_absent.len();
        let absent = guard.filter(|guard| guard.succeeds_if_absent == succeeded);
        self.assumed_absent.extend(absent.map(|guard| guard.file.clone()));
        let outcome = walk(self);
        self.assumed_absent.truncate(earlier);
        outcome
    }
}

/// The word that names the file, and whether the test is negated.
fn tested(test: &ExtendedTestExpr) -> Option<(&str, bool)> {
    use UnaryPredicate::{
        FileExists, FileExistsAndIsDir, FileExistsAndIsNotZeroLength, FileExistsAndIsRegularFile,
    };
    match test {
        ExtendedTestExpr::Not(inner) => tested(inner).map(|(word, is_negated)| (word, !is_negated)),
        ExtendedTestExpr::UnaryTest(
            FileExists
            | FileExistsAndIsDir
            | FileExistsAndIsRegularFile
            | FileExistsAndIsNotZeroLength,
            word,
        ) => Some((&word.value, false)),
        _ => None,
    }
}
