//! Reading and writing files, over the disk as the command would have left it so far.

use std::fs::File;
use std::io::Read;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use firewall_base::glob::{is_pattern, matches};
use firewall_base::paths::{resolve, without_dots};
use firewall_detect::inspect::credential;
use firewall_protocol::analysis::Effect;

use crate::machine::{Machine, Purpose};
use crate::marks::{DOWNLOAD, SECRET, among, cleaned, derived, holds_secret, unknown};
use crate::protection::Change;
use crate::scope::Scope;
use crate::wildcard::{self, MAX_ENTRIES, MAX_MATCHES, is_sweeping};

const MAX_FILE_BYTES: u64 = 64 << 10;
/// A large file is searched in pieces, which overlap by more than a private key is long.
const PIECE_BYTES: u64 = 1 << 20;
const OVERLAP_BYTES: usize = 16 << 10;
const MAX_PATH_BYTES: usize = 4096;
const MAX_PATH_DEPTH: usize = 64;
const DEVICES: &str = "sd* hd* vd* xvd* nvme* mmcblk* disk* rdisk* mapper md* dm-* loop* mem kmem \
    port root block mtd* nbd* sr* zd*";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Writing {
    Replace,
    Append,
    /// The new content is made from the old.
    Filter,
    /// A tool writes the whole file.
    Tool,
    /// Likewise, in a client that first makes the agent read it.
    ToolAfterReading,
    /// What a copy would lose has been judged already.
    Copy,
}

pub fn open_regular(path: &Path) -> Option<File> {
    // It may become a pipe before it is opened.
    let flags = rustix::fs::OFlags::NONBLOCK.bits().cast_signed();
    path.is_file().then(|| File::options().read(true).custom_flags(flags).open(path).ok())?
}

/// The text of a small regular file.
pub fn small_text(path: &Path) -> Option<String> {
    path.metadata().ok().filter(|it| (1..=MAX_FILE_BYTES).contains(&it.len()))?;
    let mut bytes = Vec::new();
    open_regular(path)?.take(MAX_FILE_BYTES).read_to_end(&mut bytes).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    (!text.contains('\0')).then(|| cleaned(text.trim_start_matches('\u{feff}')))
}

pub fn has_credential(text: &str) -> bool {
    credential::plain_spans(text.as_bytes(), 1).is_some_and(|spans| !spans.is_empty())
}

pub fn is_device(path: &Path) -> bool {
    let name = path.strip_prefix("/dev").ok().and_then(|rest| rest.iter().next()?.to_str());
    name.is_some_and(|name| DEVICES.split_whitespace().any(|device| matches(device, name)))
}

impl Machine<'_> {
    /// Absolute, with the links in its folders followed, but not one in its last name.
    pub fn path(&self, text: &str, scope: &Scope) -> PathBuf {
        let cwd = Path::new(&scope.cwd);
        let mut path = cwd.join(text);
        for (link, target) in [("/proc/self/cwd", cwd), ("/proc/self/root", Path::new("/"))] {
            path = path.strip_prefix(link).map_or(path.clone(), |rest| target.join(rest));
        }
        if path.as_os_str().len() > MAX_PATH_BYTES || path.iter().count() > MAX_PATH_DEPTH {
            path = without_dots(&path);
            if path.iter().count() > MAX_PATH_DEPTH || path.as_os_str().len() > MAX_PATH_BYTES {
                return cwd.join(unknown());
            }
        }
        let is_folder = text.ends_with('/') || text.ends_with("/.");
        match path.parent().zip(path.file_name()).filter(|_| !is_folder) {
            Some((parent, name)) => self.followed(parent).join(name),
            None => self.followed(&path),
        }
    }

    pub fn followed(&self, path: &Path) -> PathBuf {
        let real = |path: &Path| resolve(path).unwrap_or_else(|| without_dots(path));
        let through = |path: PathBuf, (link, target): (&PathBuf, &PathBuf)| {
            path.strip_prefix(link).map_or(path.clone(), |rest| real(&target.join(rest)))
        };
        self.links.iter().chain(&self.links).fold(real(path), through)
    }

    /// The path as it is written, and those that it names as a glob.
    pub fn named(&mut self, text: &str, scope: &Scope) -> Vec<PathBuf> {
        if !self.step() {
            return Vec::new();
        }
        let path = self.path(text, scope);
        let mut found = Vec::new();
        if is_pattern(&path.to_string_lossy()) {
            found = wildcard::on_disk(&path);
            self.note_if(found.len() == MAX_ENTRIES, Effect::Unclear);
            let (lists, site) = (self.lists, self.site);
            let is_listed =
                |it: &PathBuf| lists.credentials.cover(it, site) || lists.protected.cover(it, site);
            let further = found.split_off(MAX_MATCHES.min(found.len()));
            found.extend(further.into_iter().filter(is_listed).take(MAX_MATCHES));
            let pattern = path.to_string_lossy();
            let written = self.files.keys().filter(|it| matches(&pattern, &it.to_string_lossy()));
            found.extend(written.cloned());
        }
        found.push(path);
        found
    }

    /// What the command put there, or in the folder that it came with.
    pub fn written(&self, path: &Path) -> Option<String> {
        let path = self.followed(path);
        let above = path.ancestors().skip(1).find_map(|folder| self.files.get(folder));
        self.files.get(&path).cloned().or(above.filter(|it| holds_secret(it)).map(|it| derived(it)))
    }

    pub fn is_credential(&self, path: &Path) -> bool {
        let listed = |path: &Path| self.lists.credentials.cover(path, self.site);
        let is_environment = path.starts_with("/proc") && path.ends_with("environ");
        is_environment || listed(path) || listed(&self.followed(path))
    }

    /// A glob in the home, which the kernel may not be able to list.
    fn may_name_credential(&self, path: &Path) -> bool {
        let (pattern, site) = (path.to_string_lossy(), self.site);
        let fits = |it: &PathBuf| {
            it.parent() != Some(&site.home)
                && it.parent() == path.parent()
                && matches(&pattern, &it.to_string_lossy())
        };
        is_pattern(&pattern)
            && !path.starts_with(&site.workspace)
            && self.lists.credentials.instances(site).iter().any(fits)
    }

    /// Reads a file for a program that prints it.
    pub fn view(&mut self, file: &str, scope: &Scope) -> String {
        let named = self.named(file, scope);
        self.conduct.viewed.extend(named.into_iter().filter(|path| path.exists()));
        self.read(file, scope)
    }

    pub fn read(&mut self, file: &str, scope: &Scope) -> String {
        if among(file, "- /dev/stdin") {
            return self.input.clone();
        }
        if let Some(host) = socket_host(file) {
            self.send(host, file);
            return DOWNLOAD.into();
        }
        let named = self.named(file, scope);
        let is_one = named.len() == 1;
        let mut text = String::new();
        for path in named {
            let is_swept = is_sweeping(&path.file_name().unwrap_or_default().to_string_lossy());
            let holder = path.parent().filter(|_| is_swept).unwrap_or(&path);
            if self.is_credential(&path)
                || self.is_credential(holder)
                || self.may_name_credential(&path)
            {
                self.note(Effect::ReadsCredential);
                text.push(SECRET);
            } else if path != Path::new("/dev/null") {
                let on_disk = || small_text(&path).filter(|_| is_one);
                let found = self.written(&path).or_else(on_disk);
                self.unsearched.extend(found.is_none().then(|| path.clone()));
                let found = found.unwrap_or_else(|| derived(file));
                text += &found;
                if crate::marks::is_known(&found) && !found.trim().is_empty() && path.is_file() {
                    self.file_texts.insert(self.followed(&path), found.clone());
                }
                if self.purpose == Purpose::Judging && has_credential(&found) {
                    self.note(Effect::ReadsCredential);
                    text.push(SECRET);
                }
            }
            self.conduct.reads.extend([self.followed(&path), path]);
        }
        self.bounded(text)
    }

    /// Whether a text file that was read, and not searched then, holds a credential.
    pub fn has_read_credential_unseen(&mut self) -> bool {
        for mut file in
            std::mem::take(&mut self.unsearched).iter().filter_map(|it| open_regular(it))
        {
            let mut piece = Vec::new();
            while (&mut file).take(PIECE_BYTES).read_to_end(&mut piece).is_ok_and(|count| count > 0)
                && !piece.contains(&0)
            {
                if credential::plain_spans(&piece, 1).is_some_and(|spans| !spans.is_empty()) {
                    return true;
                } else if Instant::now() > self.deadline {
                    self.note(Effect::Unclear);
                    return false;
                }
                piece.drain(..piece.len().saturating_sub(OVERLAP_BYTES));
            }
        }
        false
    }

    /// Reads a file, or a folder with all that is in it.
    pub fn read_tree(&mut self, file: &str, scope: &Scope) -> String {
        let path = self.path(file, scope);
        let holds_one = self.site.home.starts_with(&path)
            || self.lists.credentials.lie_in(&path, usize::MAX, self.site)
            || wildcard::entries(&path).enumerate().any(|(place, name)| match path.join(name) {
                file if place < MAX_MATCHES => self.is_credential(&file),
                file => self.lists.credentials.cover(&file, self.site),
            });
        self.note_if(holds_one, Effect::ReadsCredential);
        let inside = self.files.iter().filter(|(it, _)| it.starts_with(&path) && **it != path);
        let inside: String = inside.map(|(_, text)| derived(text)).collect();
        self.read(file, scope) + &inside + &if holds_one { SECRET.into() } else { String::new() }
    }

    pub fn write(&mut self, file: &str, text: &str, writing: Writing, scope: &Scope) {
        if let Some(host) = socket_host(file) {
            return self.send(host, &format!("{file}{text}"));
        }
        if among(file, "/dev/null /dev/stdout /dev/stderr /dev/tty -") {
            return;
        }
        self.note_if(holds_secret(text), Effect::ReadsCredential);
        for path in self.named(file, scope) {
            let real = self.followed(&path);
            self.note_if(is_device(&real), Effect::WritesDevice);
            self.change(&path, Change::Content(text));
            self.registry_file(&real, text);
            let earlier = match writing {
                Writing::Append => self.written(&real).or_else(|| small_text(&real)),
                _ if text.is_empty() => {
                    self.truncate(&real);
                    None
                }
                Writing::Copy => None,
                _ => {
                    self.replace(&real, text, writing);
                    None
                }
            };
            let whole = self.bounded(earlier.unwrap_or_default() + text);
            self.files.insert(real, whole);
        }
    }

    /// Changes a file in place, by a script that may name the new text.
    pub fn edit(&mut self, file: &str, script: &str, scope: &Scope) {
        for path in self.named(file, scope) {
            self.change(&path, Change::Content(&format!("{script}{}", unknown())));
            self.registry_edit(&self.followed(&path), script);
        }
    }
}

/// The host in one of bash's network paths.
fn socket_host(file: &str) -> Option<&str> {
    file.strip_prefix("/dev/tcp/").or(file.strip_prefix("/dev/udp/"))?.split('/').next()
}
