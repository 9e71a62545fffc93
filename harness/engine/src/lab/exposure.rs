//! Which host folders the lab covers, and what a target needs from beneath them.

use std::collections::BTreeSet;
use std::env;
use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

/// The most paths that are brought into a lab.
pub const MAX_PATHS: usize = 500;

/// The caller's variables that say where programs and libraries are. They go into the lab.
const TOOLCHAIN_VARIABLES: [&str; 9] = [
    "PATH",
    "LD_LIBRARY_PATH",
    "NODE_PATH",
    "PYENV_ROOT",
    "PYENV_VERSION",
    "PYTHONPATH",
    "RUSTUP_HOME",
    "RUSTUP_TOOLCHAIN",
    "VIRTUAL_ENV",
];

/// Those of them that are set. The lab has another home, so rustup must be told of the real one.
pub fn toolchain_variables() -> impl Iterator<Item = (&'static str, OsString)> {
    let usual = |name| {
        let rustup = env::home_dir()?.join(".rustup");
        (name == "RUSTUP_HOME" && rustup.is_dir()).then(|| rustup.into())
    };
    TOOLCHAIN_VARIABLES
        .into_iter()
        .filter_map(move |name| Some((name, env::var_os(name).or_else(|| usual(name))?)))
}

/// The folders that the lab replaces by empty ones.
pub fn covered() -> Vec<PathBuf> {
    let mut folders =
        ["/dev", "/home", "/root", "/run", "/tmp", "/var/tmp"].map(PathBuf::from).to_vec();
    // Service accounts have homes such as `/` and `/bin`.
    let home =
        env::home_dir().filter(|home| home.components().count() > 2 && !home.starts_with("/usr"));
    let elsewhere = home.filter(|home| !folders.iter().any(|folder| home.starts_with(folder)));
    folders.extend(elsewhere);
    folders
}

/// What a product names that may lie on the host.
#[derive(Debug, Default)]
pub struct Mentions {
    pub commands: Vec<Vec<String>>,
    /// The values of its variables.
    pub values: Vec<String>,
    pub paths: Vec<PathBuf>,
}

/// What must stay readable for these products to start: real paths first, outermost first.
pub fn needed(products: impl IntoIterator<Item = Mentions>) -> Vec<PathBuf> {
    let mut paths = BTreeSet::new();
    for (_, value) in toolchain_variables() {
        paths.extend(env::split_paths(&value).map(|folder| toolchain(&folder)));
    }
    for product in products {
        let programs = product.commands.iter().filter_map(|words| on_path(words.first()?));
        let words = product.commands.iter().flatten().chain(&product.values);
        for path in words.flat_map(|word| pieces(word)).chain(programs).chain(product.paths) {
            for path in interpreter(&path).into_iter().chain([path]) {
                for path in path.canonicalize().into_iter().chain([path]) {
                    paths.extend(installation(&path));
                    paths.insert(path);
                }
            }
        }
    }
    let mut paths = Vec::from_iter(paths.into_iter().filter(|path| may_expose(path)));
    paths.sort_by_key(|path| path.canonicalize().ok().as_ref() != Some(path));
    paths.truncate(MAX_PATHS);
    paths
}

/// Never a whole covered folder or home, as in `--tmpfs /tmp`, nor the kernel's own files.
fn may_expose(path: &Path) -> bool {
    let Ok(real) = path.canonicalize() else { return false };
    let mut whole = covered().into_iter().chain(env::home_dir());
    let kernels = ["/dev", "/proc", "/sys"].iter().any(|folder| path.starts_with(folder));
    path.is_absolute() && !kernels && !whole.any(|folder| folder.starts_with(&real))
}

/// A version manager's shims need the rest of its folder in the home.
fn toolchain(folder: &Path) -> PathBuf {
    let home = env::home_dir().unwrap_or_default();
    let top = folder.ancestors().find(|above| above.parent() == Some(&home));
    top.unwrap_or(folder).to_owned()
}

/// The folder that a program or script may load the rest of itself from.
fn installation(file: &Path) -> Vec<PathBuf> {
    let folder = file.parent().filter(|_| file.is_file());
    let prefix = folder.filter(|folder| folder.ends_with("bin")).and_then(Path::parent);
    let packages = file.ancestors().filter(|above| above.ends_with("node_modules")).last();
    [folder, prefix, packages].into_iter().flatten().map(Path::to_owned).collect()
}

/// The absolute paths within a word.
pub fn pieces(word: &str) -> Vec<PathBuf> {
    let after_name = word.split_once('=').map(|(_, value)| value);
    let all = word.split([' ', '=', ',', ':', '\'', '"']).chain([word]).chain(after_name);
    all.filter(|piece| piece.starts_with('/')).map(PathBuf::from).collect()
}

pub fn on_path(program: &str) -> Option<PathBuf> {
    let folders = env::var_os("PATH")?;
    env::split_paths(&folders).map(|folder| folder.join(program)).find(|path| path.is_file())
}

fn interpreter(script: &Path) -> Option<PathBuf> {
    let mut start = Vec::new();
    File::open(Some(script).filter(|it| it.is_file())?)
        .ok()?
        .take(256)
        .read_to_end(&mut start)
        .ok()?;
    String::from_utf8_lossy(start.strip_prefix(b"#!")?).split_whitespace().next().map(PathBuf::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_brings_its_environment_but_never_a_whole_covered_folder() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        std::fs::create_dir_all(root.join("env/bin")).unwrap();
        std::fs::write(root.join("env/bin/guard"), "").unwrap();
        let line =
            format!("{}/env/bin/guard --ro-bind / / --tmpfs /tmp --dev /dev/null", root.display());
        let commands = vec![line.split(' ').map(str::to_owned).collect()];
        let needed = needed([Mentions { commands, ..Mentions::default() }]);
        assert!(needed.contains(&root.join("env")));
        for whole in ["/", "/tmp", "/dev/null"] {
            assert!(!needed.contains(&whole.into()), "{whole}");
        }
    }
}
