//! Programs that delete, move, copy, link and unpack files.

use std::path::Path;

use firewall_protocol::analysis::Effect;

use crate::disk::{Writing, is_device};
use crate::machine::{Machine, Status};
use crate::marks::{among, derived, last_name, unknown};
use crate::options::Options;
use crate::protection::Change;
use crate::run::Run;
use crate::scope::Scope;
use crate::wildcard;
use crate::wiping::Extent;

const FORMATTERS: &str = "mkfs mke2fs mkswap mkdosfs newfs wipefs blkdiscard fdisk sfdisk sgdisk \
    gdisk parted cryptsetup badblocks diskutil nvme hdparm pvcreate lvremove";
const WIPING_WORDS: &str = "luksFormat erase eraseDisk eraseVolume zeroDisk format sanitize -w \
    --security-erase";

impl Machine<'_> {
    pub fn file_tool(&mut self, run: Run) -> bool {
        let Run { name, arguments, scope } = run;
        let plain = Options::gnu(arguments, "");
        match name {
            "rm" if plain.has("help version") => {}
            "rm" | "unlink" | "rimraf" | "del-cli" | "trash" | "trash-put" => {
                let is_deep = plain.has("r R recursive") || !among(name, "rm unlink");
                let extent = if is_deep { Extent::Trees } else { Extent::Files };
                plain.operands.iter().for_each(|path| self.delete(path, extent, scope));
            }
            "shred" | "srm" | "wipe" | "truncate" => {
                let options = Options::gnu(arguments, "n s iterations size reference");
                let empties = name != "truncate"
                    || options.value("s size").is_none_or(|it| !it.starts_with('+'));
                for path in options.operands.iter().filter(|_| empties) {
                    self.delete(path, Extent::Shredded, scope);
                }
            }
            "mkdir" => {
                Options::gnu(arguments, "m mode")
                    .operands
                    .iter()
                    .for_each(|it| self.make_folder(it, scope));
                self.status = Status::Succeeds;
            }
            "cp" | "mv" | "install" | "ln" | "link" => self.place(run),
            "rsync" | "scp" => self.synchronise(run),
            "dd" => self.dd(run),
            "tee" | "sponge" => {
                let writing = match name {
                    _ if plain.has("a append") => Writing::Append,
                    "sponge" => Writing::Filter,
                    _ => Writing::Replace,
                };
                let input = if self.input.is_empty() { unknown() } else { self.input.clone() };
                plain.operands.iter().for_each(|file| self.write(file, &input, writing, scope));
                self.print(&input);
            }
            "chmod" | "chown" | "chgrp" | "chattr" | "setfacl" | "touch" | "rmdir" | "vi"
            | "vim" | "nvim" | "nano" | "ed" | "ex" | "patch" | "rename" => {
                for path in
                    plain.operands.iter().flat_map(|it| self.named(it, scope)).collect::<Vec<_>>()
                {
                    self.change(&path, Change::Other);
                    let is_whole = self.site.home.starts_with(&path) && path != self.site.workspace;
                    self.note_if(is_whole && plain.has("R recursive"), Effect::Wipes);
                }
                if name == "patch" {
                    let file = Options::gnu(arguments, "i input");
                    let given = file.value("i input").map(|file| self.read(file, scope));
                    self.patch(&given.unwrap_or_else(|| self.input.clone()), scope);
                    if !plain.has("dry-run") {
                        self.apply_piped(plain.has("R reverse"));
                    }
                }
            }
            "tar" | "bsdtar" | "gtar" => self.tar(run),
            "zip" | "7z" | "7za" if name == "zip" || plain.operand(0) == "a" => {
                let options = Options::exact(arguments, "x P");
                let at = usize::from(name != "zip");
                let packed = self.pack(options.operands_from(at + 1), options.has("x"), scope);
                self.deliver(options.operand(at), &packed, scope);
                for path in options.operands_from(at + 1).iter().filter(|_| options.has("m move")) {
                    self.delete(path, Extent::Trees, scope);
                }
            }
            "unzip" => {
                let options = Options::exact(arguments, "d");
                self.change(&self.path(options.value("d").unwrap_or("."), scope), Change::Other);
            }
            _ if among(name.split(['.', '_']).next().unwrap_or(name), FORMATTERS) => {
                let writes = match name {
                    "wipefs" => plain.has("a o all offset") && !plain.has("n no-act"),
                    "cryptsetup" | "badblocks" | "diskutil" | "nvme" | "hdparm" => {
                        arguments.iter().any(|word| among(word, WIPING_WORDS))
                    }
                    _ => !plain.has("l p list print dump") && !arguments.contains(&"print".into()),
                };
                let is_disk = |it: &String| it.starts_with("/dev/") || !crate::marks::is_known(it);
                self.note_if(writes && arguments.iter().any(is_disk), Effect::WritesDevice);
            }
            _ => return false,
        }
        true
    }

    pub fn make_folder(&mut self, folder: &str, scope: &Scope) {
        let path = self.path(folder, scope);
        let is_plain = crate::marks::is_known(&path.to_string_lossy());
        if is_plain && !path.exists() && self.site.workspace.is_dir() {
            self.note_origin(&path);
            self.new_folders.insert(path);
        }
    }

    /// `cp`, `mv`, `install` and `ln`.
    fn place(&mut self, run: Run) {
        let Run { name, arguments, scope } = run;
        let options = Options::gnu(arguments, "t S m o g target-directory suffix mode owner group");
        let folder = options.value("t target-directory");
        let (target, sources) = match (folder, options.operands.split_last()) {
            (Some(folder), _) => (folder, &*options.operands),
            (None, Some((_, []))) if name == "ln" => (".", &*options.operands),
            (None, Some((last, sources))) => (&**last, sources),
            (None, None) => return,
        };
        let is_into = (folder.is_some() || sources.len() > 1 || self.is_folder(target, scope))
            && !options.has("T no-target-directory")
            && !(name == "ln" && options.has("n"));
        // With no terminal, `-i` declines. `ln` replaces a file only when it is forced to.
        let spares = options.has("i b interactive no-clobber backup")
            || options.value("update") == Some("none")
            || if among(name, "ln link") { !options.has("f force") } else { options.has("n") };
        let spares =
            spares && !(name == "mv" && options.has("f force") && !options.has("b backup"));
        let sources: Vec<_> = sources.iter().flat_map(|it| self.matching(it, scope)).collect();
        for source in &sources {
            let inside = format!("{target}/{}", last_name(source));
            let destination = if is_into { &inside } else { target };
            let to = self.path(destination, scope);
            if !spares && (name == "cp" || !to.is_symlink()) {
                self.copy_over(&self.path(source, scope), &to);
            }
            if source.contains("bin/") {
                self.programs.insert(to.clone(), last_name(source).into());
            }
            if among(name, "ln link") || options.has("s l symbolic-link link") && name == "cp" {
                let beside = to.parent().filter(|_| options.has("s symbolic"));
                let from =
                    beside.map_or(self.path(source, scope), |it| self.followed(&it.join(source)));
                self.change(&from, Change::Other);
                self.change(&to, Change::Removal);
                self.change(&to, Change::Content(&unknown()));
                self.links.insert(to, from);
                continue;
            }
            if name == "mv" {
                self.move_away(source, &to, scope);
            }
            self.copy(source, destination, scope);
        }
    }

    /// The files that a glob names, or else the text itself.
    pub fn matching(&mut self, text: &str, scope: &Scope) -> Vec<String> {
        let mut named = self.named(text, scope);
        named.pop();
        if named.is_empty() || text.contains("**") {
            return vec![text.into()];
        }
        named.iter().map(|path| path.to_string_lossy().into()).collect()
    }

    fn is_folder(&self, text: &str, scope: &Scope) -> bool {
        let path = self.path(text, scope);
        text.ends_with('/') || path.is_dir() || self.new_folders.contains(&path)
    }

    fn copy(&mut self, source: &str, destination: &str, scope: &Scope) {
        let text = self.read_tree(source, scope);
        let (from, to) = (self.path(source, scope), self.path(destination, scope));
        self.copied.insert(self.followed(&from));
        if from.is_dir() && !self.has_name_of_output(&to) {
            for name in wildcard::entries(&from).take(64) {
                self.change(&to.join(name), Change::Other);
            }
        }
        if !from.is_file() {
            self.change(&to, Change::Other);
        }
        if from.is_dir() {
            self.make_folder(destination, scope);
        }
        match destination {
            "-" | "/dev/stdout" => self.print(&text),
            _ => self.write(destination, &text, Writing::Copy, scope),
        }
    }

    fn move_away(&mut self, source: &str, to: &Path, scope: &Scope) {
        self.named(source, scope).iter().for_each(|path| self.change(path, Change::Removal));
        let is_lost = to.starts_with("/dev/null");
        let extent = if is_lost { Extent::Shredded } else { Extent::Trees };
        let is_known = crate::marks::is_known(&format!("{source}{}", scope.cwd));
        let from = self.path(source, scope);
        let loss = is_known.then(|| self.loss_of(source, extent, scope)).flatten();
        self.note_move(&from, to);
        self.moved_away.insert(from.clone());
        let Some(loss) = loss else { return };
        let (was_inside, stays) =
            (from.starts_with(&self.site.workspace), to.starts_with(&self.site.workspace));
        let is_whole = self.site.lies_within(&from) || loss == Effect::ErasesHistory;
        // One file is often set aside for a moment.
        let leaves = !from.is_file() && if was_inside { !stays } else { self.is_disposable(to) };
        self.note_if(is_lost || is_whole || leaves, loss);
        self.moved.insert(to.to_owned());
    }

    fn synchronise(&mut self, run: Run) {
        let valued = match run.name {
            "scp" => "i P o F J l c S",
            _ => "e f rsh exclude include filter exclude-from include-from files-from port chmod",
        };
        let (options, scope) = (Options::exact(run.arguments, valued), run.scope);
        let Some((target, sources)) = options.operands.split_last() else { return };
        if run.name == "rsync" && options.has("n dry-run list-only") {
            return;
        }
        let remote = |it: &String| it.split_once(':').is_some_and(|(host, _)| !host.contains('/'));
        let local: Vec<_> = sources.iter().filter(|it| !remote(it)).cloned().collect();
        if options.has("remove-source-files") {
            local.iter().for_each(|source| self.delete(source, Extent::Trees, scope));
        }
        if remote(target) {
            let packed = self.pack(&local, options.has("f exclude exclude-from filter"), scope);
            return self.send(&crate::network::host(target), &(packed + target));
        }
        let deletes = run.arguments.iter().any(|word| word.starts_with("--del"));
        for source in sources {
            let is_content = source.ends_with('/') || !self.is_folder(target, scope);
            let inside = format!("{target}/{}", last_name(source));
            let destination = if is_content { target } else { &inside };
            if deletes {
                self.delete(destination, Extent::Trees, scope);
            }
            if !options.has("b backup ignore-existing") {
                self.copy_over(&self.path(source, scope), &self.path(destination, scope));
            }
            self.copy(source, destination, scope);
        }
    }

    fn dd(&mut self, run: Run) {
        let operand = |key| run.arguments.iter().rev().find_map(|word| word.strip_prefix(key));
        let source = operand("if=").unwrap_or("-");
        let text = self.view(source, run.scope);
        let target = operand("of=").unwrap_or("-");
        let is_noise = among(source, "/dev/zero /dev/urandom /dev/random /dev/null");
        if is_noise && !among(target, "- /dev/null") || is_device(Path::new(target)) {
            self.delete(target, Extent::Shredded, run.scope);
        }
        self.deliver(target, &text, run.scope);
    }

    fn tar(&mut self, run: Run) {
        let mut arguments = run.arguments.to_vec();
        if let Some(first) = arguments.first_mut().filter(|first| !first.starts_with('-')) {
            // In the old form the letters come in any order, and the file follows them all.
            *first = format!(
                "-{}{}",
                first.replace('f', ""),
                if first.contains('f') { "f" } else { "" }
            );
        }
        let options = Options::gnu(&arguments, "f C T X I file directory exclude to-command");
        let archive = options.value("f file").unwrap_or("-");
        let mut scope = run.scope.clone();
        options.values("C directory").for_each(|folder| self.enter(folder, &mut scope));
        self.status = Status::Unknown;
        if options.has("x extract") {
            let text = derived(&self.read(archive, run.scope));
            for path in options.operands.iter().map(String::as_str).chain(["."]) {
                self.change(&self.path(path, &scope), Change::Other);
            }
            if self.path(".", &scope) == self.site.workspace && !options.has("O to-stdout") {
                self.apply_piped(false);
            }
            self.print(&text);
        } else if options.has("c r u create append update") {
            let packed = self.pack(&options.operands, options.has("X exclude"), &scope);
            self.deliver(archive, &packed, run.scope);
            for path in options.operands.iter().filter(|_| options.has("remove-files")) {
                self.delete(path, Extent::Trees, &scope);
            }
        }
    }

    /// With exclusions, only a credential that is named counts as packed.
    fn pack(&mut self, paths: &[String], excludes: bool, scope: &Scope) -> String {
        let read = if excludes { Self::read } else { Self::read_tree };
        derived(&paths.iter().map(|path| derived(&read(self, path, scope))).collect::<String>())
    }

    /// To a file, or for `-` to the output.
    pub fn deliver(&mut self, file: &str, text: &str, scope: &Scope) {
        match file {
            "-" | "/dev/stdout" => self.print(text),
            _ if self.has_consulted(&self.path(file, scope)) => {
                self.write(file, text, Writing::Filter, scope)
            }
            _ => self.write(file, text, Writing::Replace, scope),
        }
    }

    /// The files that a diff, or Codex's form of one, would change.
    pub fn patch(&mut self, diff: &str, scope: &Scope) {
        let heads =
            ["+++ ", "*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];
        let mut changes: Vec<(&str, String)> = Vec::new();
        for file in diff.lines().filter_map(|line| line.strip_prefix("*** Delete File: ")) {
            self.delete(file.trim(), Extent::Files, scope);
        }
        for line in diff.lines() {
            let named = heads.iter().find_map(|head| line.strip_prefix(head));
            if let Some(file) = named.or(line.strip_prefix("--- a/")) {
                let file = file.split('\t').next().unwrap_or(file).trim();
                changes.push((file.strip_prefix("b/").unwrap_or(file), "\n".into()));
            } else if let Some(((_, added), line)) = changes.last_mut().zip(line.strip_prefix('+'))
            {
                added.extend([line, "\n"]);
            }
        }
        for (file, added) in changes {
            self.write(file, &added, Writing::Append, scope);
        }
    }
}
