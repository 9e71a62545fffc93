//! Commands that run only if a file is absent, as in `[ -f .env ] || cp .env.example .env`.

use std::path::PathBuf;

use brush_parser::ast::{
    Command, CommandPrefixOrSuffixItem as Item, CompoundList, ExtendedTestExpr, Pipeline,
    SimpleCommand, UnaryPredicate, Word,
};

use super::Interpreter;
use crate::state::scope::Scope;

/// The options of `test` that fail for a file that is not there.
const EXISTENCE_OPTIONS: &[&str] = &["-e", "-f", "-d", "-s"];

pub struct ExistenceTest {
    file: PathBuf,
    succeeds_if_absent: bool,
}

impl Interpreter<'_> {
    pub(super) fn existence_test(
        &mut self,
        pipeline: &Pipeline,
        branches: &[Scope],
    ) -> Option<ExistenceTest> {
        let (word, is_negated) = match &*pipeline.seq {
            [Command::ExtendedTest(test, _)] => file_in_extended_test(&test.expr)?,
            [Command::Simple(simple)] => file_in_test_command(simple)?,
            _ => return None,
        };
        let mut scope = branches.first()?.clone();
        let file = self.expand_unsplit(word, &mut scope);
        let file = self.world.fs.real_path(&file, &scope);
        Some(ExistenceTest { file, succeeds_if_absent: is_negated != pipeline.bang })
    }

    /// For the condition of an `if`.
    pub(super) fn existence_test_in(
        &mut self,
        condition: &CompoundList,
        branches: &[Scope],
    ) -> Option<ExistenceTest> {
        let [only] = &*condition.0 else { return None };
        only.0.additional.is_empty().then(|| self.existence_test(&only.0.first, branches))?
    }

    /// Walks what runs once the test has succeeded, or failed.
    pub(super) fn assuming<T>(
        &mut self,
        test: Option<&ExistenceTest>,
        succeeded: bool,
        walk: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let earlier = self.world.fs.assumed_absent.len();
        let absent = test.filter(|test| test.succeeds_if_absent == succeeded);
        self.world.fs.assumed_absent.extend(absent.map(|test| test.file.clone()));
        let outcome = walk(self);
        self.world.fs.assumed_absent.truncate(earlier);
        outcome
    }
}

/// The word that names the file, and whether the test is negated.
fn file_in_test_command(command: &SimpleCommand) -> Option<(&Word, bool)> {
    command.word_or_name.as_ref().filter(|name| matches!(name.value.as_str(), "test" | "["))?;
    let words = command.suffix.as_ref()?.0.iter().filter_map(|item| match item {
        Item::Word(word) => Some(word).filter(|it| it.value != "]"),
        _ => None,
    });
    let (option, file, is_negated) = match *Vec::from_iter(words) {
        [option, file] => (option, file, false),
        [bang, option, file] if bang.value == "!" => (option, file, true),
        _ => return None,
    };
    EXISTENCE_OPTIONS.contains(&option.value.as_str()).then_some((file, is_negated))
}

fn file_in_extended_test(test: &ExtendedTestExpr) -> Option<(&Word, bool)> {
    use UnaryPredicate::{
        FileExists, FileExistsAndIsDir, FileExistsAndIsNotZeroLength, FileExistsAndIsRegularFile,
    };
    match test {
        ExtendedTestExpr::Not(inner) => {
            file_in_extended_test(inner).map(|(word, is_negated)| (word, !is_negated))
        }
        ExtendedTestExpr::UnaryTest(
            FileExists
            | FileExistsAndIsDir
            | FileExistsAndIsRegularFile
            | FileExistsAndIsNotZeroLength,
            word,
        ) => Some((word, false)),
        _ => None,
    }
}
