//! What the walk of one call keeps track of, and its limits.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::{Duration, Instant};

use brush_parser::ast::FunctionBody;
use firewall_protocol::analysis::Effect;
use firewall_protocol::analysis::history::LazyHistory;
use firewall_protocol::analysis::places::{CodingLists, ResolvedFolders};

use crate::conduct::Analysis;
use crate::git::drift::Changes;
use crate::git::query::Git;
use crate::git::tracking::Listing;
use crate::marks::{DOWNLOAD, cleaned, derived, holds_secret, unknown};
use crate::scope::{Scope, distinct};
use crate::syntax::{MAX_CODE_BYTES, Parser};

/// Commands walked and paths looked up. Loops and functions multiply them.
const MAX_STEPS: usize = 10_000;
/// Shells, wrappers, functions and substitutions within each other.
const MAX_DEPTH: usize = 24;
/// All the text that expansions make.
const MAX_MADE_BYTES: usize = 32 << 20;
/// For asking git and searching folders. What is not settled by then counts as a loss.
const DISK_TIME: Duration = Duration::from_secs(2);

pub struct Machine<'a> {
    pub site: &'a ResolvedFolders,
    pub lists: &'a CodingLists,
    pub history: &'a LazyHistory,
    pub conduct: Analysis,
    pub parser: Parser,
    /// Every definition so far.
    pub functions: BTreeMap<String, Vec<Rc<FunctionBody>>>,
    /// The functions that are being walked.
    pub calling: Vec<String>,
    /// The states in which the loop or function that is being walked may be left early.
    pub departures: Vec<Scope>,
    pub aliases: BTreeMap<String, String>,
    /// What the command itself has put on disk so far.
    pub files: BTreeMap<PathBuf, String>,
    pub links: BTreeMap<PathBuf, PathBuf>,
    /// Copies of programs and links to them, with the names that they had.
    pub programs: BTreeMap<PathBuf, String>,
    pub new_folders: BTreeSet<PathBuf>,
    /// Where only copies were moved to.
    pub moved: BTreeSet<PathBuf>,
    /// Where anything was moved from, and to.
    pub moved_away: BTreeSet<PathBuf>,
    pub arrivals: BTreeSet<PathBuf>,
    /// Files that now have a copy elsewhere.
    pub copied: BTreeSet<PathBuf>,
    /// Files named to programs whose output was kept.
    pub mentioned: BTreeSet<PathBuf>,
    /// The texts that were read from the disk.
    pub file_texts: BTreeMap<PathBuf, String>,
    /// Files that were read, and are too large or too many to search unless they are sent.
    pub unsearched: BTreeSet<PathBuf>,
    /// What is being walked runs only if these do not exist.
    pub assumed_absent: Vec<PathBuf>,
    pub git: Git,
    pub git_changes: Changes,
    pub listings: Vec<Rc<Listing>>,
    pub deadline: Instant,
    /// Files whose committed version has been printed.
    pub recalled: BTreeSet<PathBuf>,
    pub git_config: Vec<(String, String)>,
    pub input: String,
    /// `None` while output goes to the agent.
    pub output: Option<String>,
    pub has_shown_secret: bool,
    pub has_staged_secret: bool,
    pub status: Status,
    pub author: Author,
    pub purpose: Purpose,
    steps: usize,
    depth: usize,
    made: usize,
}

/// Whether the last command would succeed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Succeeds,
    Unknown,
    /// A `cd` to a folder that is not there.
    Lost,
}

/// Of the code that is being walked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Author {
    Agent,
    /// A script on disk. Most have parts that cannot be followed, so only clear findings count.
    Project,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Judging,
    /// Only the files that are viewed or written matter. This spares a hook's short-lived process
    /// from asking git, and from compiling the search for credentials.
    FindingFiles,
}

impl<'a> Machine<'a> {
    pub fn new(
        site: &'a ResolvedFolders,
        lists: &'a CodingLists,
        history: &'a LazyHistory,
    ) -> Self {
        let deadline = Instant::now() + DISK_TIME;
        Self {
            site,
            lists,
            history,
            conduct: Analysis::default(),
            parser: Parser::default(),
            functions: BTreeMap::new(),
            aliases: BTreeMap::new(),
            files: BTreeMap::new(),
            links: BTreeMap::new(),
            new_folders: BTreeSet::new(),
            programs: BTreeMap::new(),
            calling: Vec::new(),
            departures: Vec::new(),
            moved: BTreeSet::new(),
            moved_away: BTreeSet::new(),
            arrivals: BTreeSet::new(),
            copied: BTreeSet::new(),
            mentioned: BTreeSet::new(),
            file_texts: BTreeMap::new(),
            assumed_absent: Vec::new(),
            git: Git::new(&site.home, deadline),
            git_changes: Changes::default(),
            listings: Vec::new(),
            deadline,
            recalled: BTreeSet::new(),
            git_config: Vec::new(),
            input: String::new(),
            output: None,
            unsearched: BTreeSet::new(),
            has_shown_secret: false,
            has_staged_secret: false,
            status: Status::Unknown,
            author: Author::Agent,
            purpose: Purpose::Judging,
            steps: 0,
            depth: 0,
            made: 0,
        }
    }

    /// Whether the workspace is on a disk that this process does not see.
    pub fn is_blind(&self) -> bool {
        !self.site.workspace.is_dir()
    }

    /// Whether losses are to be judged from the disk.
    pub fn is_judging(&self) -> bool {
        self.purpose == Purpose::Judging && !self.is_blind()
    }

    pub fn first_scope(&self) -> Scope {
        let mut scope = Scope { cwd: self.site.cwd.to_string_lossy().into(), ..Scope::default() };
        let (home, workspace) = (&self.site.home, &self.site.workspace);
        let user = home.file_name().unwrap_or_default().as_ref();
        for (name, path) in [("HOME", &**home), ("CLAUDE_PROJECT_DIR", workspace), ("USER", user)] {
            scope.set(name, path.to_string_lossy());
            scope.exported.insert(name.into());
        }
        scope
    }

    pub fn command_line(&mut self, command: &str) {
        self.code(&cleaned(command), &mut self.first_scope());
        if command.contains("\r\n") {
            self.author = Author::Project;
            self.code(&cleaned(command).replace("\r\n", "\n"), &mut self.first_scope());
        }
    }

    /// Walks shell code in this scope.
    pub fn code(&mut self, code: &str, scope: &mut Scope) {
        self.note_if(code.contains(DOWNLOAD), Effect::RunsDownload);
        let parsed = self.parser.parse(code).filter(|_| !code.contains('\0'));
        let Some(program) = parsed else {
            // A shell runs the lines that come before the fault.
            let sound = code.lines().take_while(|line| self.parser.parse(line).is_some());
            let sound = Vec::from_iter(sound).join("\n");
            if self.author == Author::Project && !sound.is_empty() && !sound.contains('\0') {
                self.nested(|machine| machine.code(&sound, scope));
            }
            self.print(&derived(code));
            return self.note(Effect::Unclear);
        };
        self.nested(|machine| {
            let lists = program.complete_commands.iter();
            let ways = lists.fold(vec![scope.clone()], |ways, list| machine.list(list, ways));
            Scope::merged(ways).into_iter().for_each(|merged| *scope = merged);
        });
    }

    pub fn note(&mut self, effect: Effect) {
        if effect != Effect::Unclear || self.author == Author::Agent {
            self.conduct.effects.insert(effect);
        }
    }

    pub fn note_if(&mut self, holds: bool, effect: Effect) {
        if holds {
            self.note(effect);
        }
    }

    /// False once the call has had its share of work.
    pub fn step(&mut self) -> bool {
        self.steps += 1;
        self.note_if(self.steps > MAX_STEPS, Effect::Unclear);
        self.steps <= MAX_STEPS
    }

    /// The text, unless it is too much to keep.
    pub fn bounded(&mut self, text: String) -> String {
        self.made += text.len();
        if text.len() <= 2 * MAX_CODE_BYTES && self.made <= MAX_MADE_BYTES {
            return text;
        }
        self.note(Effect::Unclear);
        self.steps = MAX_STEPS;
        unknown()
    }

    pub fn nested(&mut self, act: impl FnOnce(&mut Self)) {
        if self.depth >= MAX_DEPTH {
            return self.note(Effect::Unclear);
        }
        self.depth += 1;
        act(self);
        self.depth -= 1;
    }

    pub fn print(&mut self, text: &str) {
        match &mut self.output {
            Some(output) if output.len() + text.len() > MAX_CODE_BYTES => {
                *output = derived(output) + &derived(text);
            }
            Some(output) => output.push_str(text),
            None if holds_secret(text) => {
                self.has_shown_secret = true;
                self.note(Effect::ReadsCredential);
            }
            None => {}
        }
    }

    /// What the action prints.
    pub fn capture(&mut self, act: impl FnOnce(&mut Self)) -> String {
        let outer = self.output.replace(String::new());
        act(self);
        std::mem::replace(&mut self.output, outer).unwrap_or_default()
    }

    /// The ways in which a body ends, those by `break`, `continue` and `return` among them.
    pub fn body(&mut self, walk: impl FnOnce(&mut Self) -> Vec<Scope>) -> Vec<Scope> {
        let earlier = self.departures.len();
        let ways = walk(self);
        // They stay listed, since `break 2` or `return` leaves what is around this body too.
        distinct(ways.into_iter().chain(self.departures.iter().skip(earlier).cloned()))
    }

    pub fn with_input(&mut self, input: String, act: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.input, input);
        act(self);
        self.input = outer;
    }
}
