//! Programs that list files. What they would print stands as a glob, such as `src/**/*.rs`.

use firewall_base::glob::is_pattern;

use crate::machine::Machine;
use crate::marks::{among, derived};
use crate::options::Options;
use crate::run::Run;
use crate::wiping::Extent;

/// Stands for empty files and folders, and links: deleting them loses nothing.
const HOLLOW: &str = "hollow.entry";

/// More than a call may take steps, so a list that is cut short is unclear.
const MAX_FOUND: usize = 20_000;

impl Machine<'_> {
    pub fn finder(&mut self, run: Run) -> bool {
        match run.name {
            "find" | "gfind" => self.find(run),
            "fd" | "fdfind" => self.fd(run),
            "ls" => {
                let options = Options::gnu(run.arguments, "I w ignore");
                let listed = |path: &String| match self.path(path, run.scope).is_dir() {
                    true if !options.has("d") => format!("{path}/*\n"),
                    _ => format!("{path}\n"),
                };
                let text: String = options.operands.iter().map(listed).collect();
                self.print(if text.is_empty() { "*\n" } else { &text });
            }
            _ => return false,
        }
        true
    }

    fn find(&mut self, run: Run) {
        let mut words = run.arguments.iter().skip_while(|it| among(it, "-H -L -P -E")).peekable();
        let mut roots = Vec::new();
        while let Some(root) = words.next_if(|it| !it.starts_with('-') && !among(it, "( !")) {
            let root = root.trim_end_matches('/');
            roots.extend(if is_pattern(root) {
                self.matching(root, run.scope)
            } else {
                vec![root.into()]
            });
        }
        if roots.is_empty() {
            roots.push(".".into());
        }
        // For each open bracket: the names that earlier alternatives allow, and those of this one.
        let mut levels = vec![(Vec::new(), None::<Vec<String>>)];
        let (mut is_negated, mut has_acted, mut negated_levels) = (false, false, Vec::new());
        while let Some(word) = words.next() {
            let narrowed = levels.iter().rev().find_map(|(_, names)| names.clone());
            let found = || paths(&roots, &narrowed.clone().unwrap_or_else(|| vec!["*".into()]));
            let mut names = None;
            match word.as_str() {
                "!" | "-not" => {
                    is_negated = !is_negated;
                    continue;
                }
                "(" => {
                    levels.push((Vec::new(), None));
                    negated_levels.push(is_negated);
                }
                ")" if levels.len() > 1 => {
                    is_negated = negated_levels.pop().unwrap_or_default();
                    names =
                        levels.pop().and_then(|(earlier, last)| Some([earlier, last?].concat()));
                }
                "-o" | "-or" | "," => levels.last_mut().into_iter().for_each(|(earlier, last)| {
                    earlier.extend(last.take().unwrap_or_else(|| vec!["*".into()]));
                }),
                "-prune" if words.peek().is_some_and(|next| *next == "-o") => {
                    names = Some(Vec::new())
                }
                "-name" | "-iname" => names = words.next().map(|name| vec![name.clone()]),
                "-path" | "-ipath" | "-wholename" => {
                    let path = words
                        .next()
                        .map(|it| it.trim_start_matches(['*', '.']).trim_start_matches('/'));
                    names = path.filter(|path| !path.is_empty()).map(|path| vec![path.into()]);
                }
                "-empty" | "-xtype" => names = Some(vec![HOLLOW.into()]),
                "-type" if words.next().is_some_and(|kind| kind == "l") => {
                    names = Some(vec![HOLLOW.into()])
                }
                "-delete" => {
                    has_acted = true;
                    found().iter().for_each(|path| self.delete(path, Extent::Files, run.scope));
                }
                "-exec" | "-execdir" | "-ok" | "-okdir" => {
                    has_acted = true;
                    let command: Vec<_> =
                        words.by_ref().take_while(|it| !among(it, "; +")).cloned().collect();
                    self.for_each_found(&command, &found(), run);
                }
                "-fprint" | "-fprintf" | "-fls" => {
                    words
                        .next()
                        .into_iter()
                        .for_each(|file| self.deliver(file, &derived(""), run.scope));
                }
                _ => {}
            }
            if let Some((_, last)) = levels.last_mut().filter(|_| names.is_some() && !is_negated) {
                let is_narrower = |names: &Vec<String>| !names.iter().any(|name| name == "*");
                *last = names.filter(is_narrower).or(last.take());
            }
            is_negated = false;
        }
        if let Some((earlier, last)) = levels.into_iter().next().filter(|_| !has_acted) {
            let names = [earlier, last.unwrap_or_else(|| vec!["*".into()])].concat();
            self.print(&(paths(&roots, &names).join("\n") + "\n"));
        }
    }

    fn fd(&mut self, run: Run) {
        let mut halves = run.arguments.splitn(2, |it| among(it, "-x -X --exec --exec-batch"));
        let valued = "e t E d extension type exclude max-depth";
        let options = Options::exact(halves.next().unwrap_or_default(), valued);
        let name = match (options.value("e extension"), options.operand(0).trim_matches(['^', '$']))
        {
            (Some(ending), _) => format!("*.{ending}"),
            (None, "" | ".") => "*".into(),
            (None, pattern) => pattern.replace("\\.", "*."),
        };
        let roots = Some(options.operands_from(1).to_vec()).filter(|roots| !roots.is_empty());
        let found = paths(&roots.unwrap_or_else(|| vec![".".into()]), &[name]);
        match halves.next() {
            Some(command) => self.for_each_found(&[command, &["{}".into()]].concat(), &found, run),
            None => self.print(&(found.join("\n") + "\n")),
        }
    }

    fn for_each_found(&mut self, command: &[String], found: &[String], run: Run) {
        for path in found {
            let words: Vec<_> = command.iter().map(|word| word.replace("{}", path)).collect();
            self.start(&words, run.scope);
        }
    }
}

fn paths(roots: &[String], names: &[String]) -> Vec<String> {
    let beneath = |root| names.iter().map(move |name| format!("{root}/**/{name}"));
    roots.iter().flat_map(beneath).take(MAX_FOUND).collect()
}
