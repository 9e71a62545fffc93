//! Compilers and runtimes that are installed outside the system's folders, mostly in the home.
//!
//! Only the parts that hold programs and libraries are opened. A toolchain's own folder is not,
//! since credentials are kept there.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::paths::{Kind, PathExt, Resolved, read_small};

/// Links followed in one folder of programs.
const MAX_PROGRAMS: usize = 2000;

/// A version manager or package store. It is used if its variable is set or `PATH` leads into it.
struct Manager {
    variable: &'static str,
    /// Beneath the home.
    default_path: &'static str,
    parts: &'static [&'static str],
}

const fn manager(
    variable: &'static str,
    default_path: &'static str,
    parts: &'static [&'static str],
) -> Manager {
    Manager { variable, default_path, parts }
}

const SHIMMED: &[&str] = &["bin", "libexec", "plugins", "shims", "versions", "version", "pyenv.d"];

#[rustfmt::skip]
const MANAGERS: &[Manager] = &[
    manager("CARGO_HOME", ".cargo", &["bin", "registry", "git", "config.toml", "config"]),
    manager("RUSTUP_HOME", ".rustup", &["toolchains", "settings.toml", "update-hashes"]),
    manager("PYENV_ROOT", ".pyenv", SHIMMED),
    manager("RBENV_ROOT", ".rbenv", SHIMMED),
    manager("NODENV_ROOT", ".nodenv", SHIMMED),
    manager("NVM_DIR", ".nvm", &["versions", "alias", "nvm.sh", "nvm-exec"]),
    manager("VOLTA_HOME", ".volta", &["bin", "tools"]),
    manager("BUN_INSTALL", ".bun", &["bin"]),
    manager("GOPATH", "go", &["bin", "pkg/mod"]),
    manager("SDKMAN_DIR", ".sdkman", &["candidates"]),
    manager("ASDF_DATA_DIR", ".asdf", &["bin", "lib", "plugins", "shims", "installs"]),
    manager("MISE_DATA_DIR", ".local/share/mise", &["shims", "installs"]),
    manager("UV_PYTHON_INSTALL_DIR", ".local/share/uv/python", &[]),
];

/// Tools write to these as they build, so the command gets a view whose changes are thrown away.
const CACHES: &[&str] = &["registry", "git", "pkg/mod"];

/// Variables that name one installation, with `bin` in it.
const INSTALLATIONS: &[&str] = &["GOROOT", "JAVA_HOME", "VIRTUAL_ENV", "CONDA_PREFIX"];

/// What lies beside the `bin` of an installation.
#[rustfmt::skip]
const INSTALLED: &[&str] = &[
    "bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg", "conf", "jmods", "release",
];
const INSTALLED_GO: &[&str] = &["pkg", "src", "go.env", "VERSION"];

/// Variables that choose a version.
const SELECTORS: &[&str] = &["RUSTUP_TOOLCHAIN", "PYENV_VERSION", "RBENV_VERSION", "GOTOOLCHAIN"];

#[rustfmt::skip]
const CREDENTIALS: &[&str] = &[
    "credentials", "credentials.toml", ".npmrc", "etc/npmrc", ".pypirc", ".netrc", "pip.conf",
    ".condarc",
];

/// Folders of the home that many programs share. None of them is an installation.
const SHARED: &[&str] = &["", ".local", ".local/share", ".local/state", ".config", ".cache"];

/// Folders of the home that are never opened, whatever leads there.
const PRIVATE: &[&str] = &[".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker"];

#[derive(Debug, Default)]
pub struct Toolchains {
    pub parts: Vec<Resolved>,
    pub caches: Vec<Resolved>,
    /// Files to deny, in case a wider grant such as `/usr` holds them.
    pub credentials: Vec<PathBuf>,
    /// Settings that are not opened, because they may hold credentials.
    pub withheld: Vec<PathBuf>,
    pub variables: Vec<(&'static str, OsString)>,
}

impl Toolchains {
    /// `writable` are the folders in which an earlier command could have planted a link.
    pub fn find(homes: &[Resolved], writable: &[&Path]) -> Self {
        let in_homes = |names: &[&str]| {
            homes.iter().flat_map(|home| names.iter().map(|name| home.path.join(name))).collect()
        };
        let mut finder = Finder {
            homes,
            writable,
            shared: in_homes(SHARED),
            private: in_homes(PRIVATE),
            found: Self::default(),
            searched: BTreeSet::new(),
        };
        let search = env::var_os("PATH").unwrap_or_default();
        let mut folders: Vec<PathBuf> =
            env::split_paths(&search).filter(|folder| folder.is_absolute()).collect();
        folders.sort();
        folders.dedup();
        let has = |program| folders.iter().any(|folder| folder.join(program).exists());

        for manager in MANAGERS {
            let named = named_folder(manager.variable);
            let usual = homes.iter().map(|home| home.path.join(manager.default_path));
            let Some(top) = named.clone().into_iter().chain(usual).find(|top| top.is_dir()) else {
                continue;
            };
            let is_used = named.is_some()
                || folders.iter().any(|folder| folder.is_under(&top))
                || match manager.variable {
                    "CARGO_HOME" | "RUSTUP_HOME" => has("cargo"),
                    "GOPATH" => has("go"),
                    "UV_PYTHON_INSTALL_DIR" => has("uv"),
                    _ => false,
                };
            if is_used && finder.open_parts(&top, manager.parts) {
                finder.found.variables.push((manager.variable, top.into()));
            }
        }
        for variable in INSTALLATIONS {
            if let Some(top) = named_folder(variable) {
                finder.installation(&top);
                finder.found.variables.push((variable, top.into()));
            }
        }
        for folder in &folders {
            finder.programs(folder);
        }
        let selectors = SELECTORS.iter().filter_map(|name| Some((*name, env::var_os(name)?)));
        finder.found.variables.extend(selectors);
        finder.found
    }
}

struct Finder<'a> {
    homes: &'a [Resolved],
    writable: &'a [&'a Path],
    shared: Vec<PathBuf>,
    private: Vec<PathBuf>,
    found: Toolchains,
    /// The folders already searched for credential files. Several ways lead to most folders.
    searched: BTreeSet<PathBuf>,
}

impl Finder<'_> {
    /// Takes a folder on `PATH`, and the installations that its programs link to.
    fn programs(&mut self, folder: &Path) {
        let Some(real) = self.admit(folder).filter(|real| !super::system::holds(&real.path)) else {
            return;
        };
        // A project that is on `PATH` for one script is still another workspace.
        if real.path.join(".git").exists() || real.path.join(".env").exists() {
            return;
        }
        let is_manager = |(_, top): &(_, OsString)| Path::new(top) == folder;
        if !self.found.variables.iter().any(is_manager) {
            self.open(folder);
        }
        self.around(folder);
        let entries = fs::read_dir(folder).into_iter().flatten().flatten().take(MAX_PROGRAMS);
        for link in entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink())) {
            if let Some(program) = self.admit(&link.path()).filter(is_program) {
                let is_new = !self.is_open(&program.path);
                if let Some(folder) = program.path.parent().filter(|_| is_new) {
                    self.around(folder);
                }
                if is_new || program.links.len() > 1 {
                    self.found.parts.push(program);
                }
            }
        }
    }

    fn around(&mut self, programs: &Path) {
        let Some(top) = programs.parent().filter(|_| programs.ends_with("bin")) else { return };
        if self.homes.iter().any(|home| top == home.path.join(".local")) {
            // Where `pip install --user` and `npm install --global` put their code.
            self.open(&top.join("lib"));
        } else if !top.join(".git").exists() {
            self.installation(top);
        }
    }

    fn installation(&mut self, top: &Path) {
        if self.open_parts(top, INSTALLED) && top.join("pkg/tool").is_dir() {
            self.open_parts(top, INSTALLED_GO);
        }
    }

    /// Grants these parts of an installation, or all of it if none is named.
    fn open_parts(&mut self, top: &Path, parts: &[&str]) -> bool {
        if self.admit(top).is_none() {
            return false;
        }
        if parts.is_empty() {
            self.open(top);
        }
        self.note_credentials(top);
        for list in ["versions", "versions/node"] {
            for version in fs::read_dir(top.join(list)).into_iter().flatten().flatten() {
                self.note_credentials(&version.path());
            }
        }
        for part in parts {
            let path = top.join(part);
            if part.starts_with("config") && may_hold_credentials(&path) {
                self.found.withheld.push(path);
            } else if CACHES.contains(part) {
                self.found.caches.extend(self.admit(&path).filter(|at| at.kind == Kind::Folder));
            } else if *part != "conf" || top.join("release").is_file() {
                self.open(&path);
            }
        }
        true
    }

    fn open(&mut self, path: &Path) {
        if let Some(part) = self.admit(path) {
            if part.kind == Kind::Folder {
                self.note_credentials(&part.path);
            }
            self.found.parts.push(part);
        }
    }

    fn note_credentials(&mut self, folder: &Path) {
        if !self.searched.insert(folder.into()) {
            return;
        }
        let files = CREDENTIALS.iter().map(|name| folder.join(name));
        self.found.credentials.extend(files.filter(|file| file.is_file()));
    }

    fn is_open(&self, path: &Path) -> bool {
        super::system::holds(path) || self.found.parts.iter().any(|at| path.is_under(&at.path))
    }

    fn admit(&self, path: &Path) -> Option<Resolved> {
        let real = Resolved::new(path).ok()?;
        let is_writable = |path: &Path| self.writable.iter().any(|open| path.is_under(open));
        let is_refused = !matches!(real.kind, Kind::Folder | Kind::File)
            || is_writable(&real.path)
            || real.links.iter().any(|link| is_writable(&link.path))
            || self.writable.iter().any(|open| open.is_under(&real.path))
            || self.shared.iter().any(|shared| shared.is_under(&real.path))
            || self.private.iter().any(|private| real.path.is_under(private))
            || ["/tmp", "/var/tmp", "/run"].iter().any(|at| Path::new(at).is_under(&real.path))
            || ["/proc", "/sys", "/dev", "/etc"].iter().any(|at| real.path.is_under(at));
        (!is_refused).then_some(real)
    }
}

fn named_folder(variable: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os(variable)?).next().filter(|path| path.is_absolute())
}

fn is_program(file: &Resolved) -> bool {
    use std::os::unix::fs::MetadataExt;
    fs::metadata(&file.path).is_ok_and(|found| found.is_file() && found.mode() & 0o111 != 0)
}

/// Cargo's configuration names mirrors and linkers, but can also hold a token, a password in a
/// URL, or variables for every build.
fn may_hold_credentials(file: &Path) -> bool {
    read_small(file, 1 << 20).is_some_and(|bytes| {
        let text = String::from_utf8_lossy(&bytes).to_lowercase();
        ["token", "secret", "password", "@", "[env", "env."].iter().any(|sign| text.contains(sign))
    })
}
