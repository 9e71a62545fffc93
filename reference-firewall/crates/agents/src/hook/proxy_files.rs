//! The policies and settings of the proxies on this machine, which the agent must not change either.
//!
//! They are named on the proxies' command lines: in the clients' configurations, and in `/proc`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use firewall_base::text_file::TextFile;

use super::place::Place;
use crate::install::client::Client;
use crate::install::{self, tree};

const FILE_FLAGS: [&str; 6] =
    ["--policy", "--config", "--state", "--servers", "--isolation", "--token-file"];
/// Nobody keeps settings in these, so an edit of one is spared the search.
const CODE_ENDINGS: [&str; 16] = [
    "c", "cpp", "cs", "css", "go", "h", "html", "java", "js", "jsx", "md", "py", "rb", "rs", "ts",
    "tsx",
];
const MAX_CONFIG_BYTES: usize = 128 << 20;

pub fn may_be_one(path: &Path) -> bool {
    !path.extension().is_some_and(|ending| CODE_ENDINGS.iter().any(|code| ending == *code))
}

/// `named_in` gives the files that a proxy's config names.
pub fn all(place: &Place, named_in: fn(&Path) -> Vec<PathBuf>) -> Vec<String> {
    let mut files = BTreeSet::new();
    for (folder, words) in configured(place).into_iter().chain(running()) {
        let words = words.iter().take_while(|word| *word != "--");
        let words = Vec::from_iter(words.flat_map(|word| match word.split_once('=') {
            Some((flag, value)) if FILE_FLAGS.contains(&flag) => vec![flag, value],
            _ => vec![word.as_str()],
        }));
        for (flag, value) in
            words.iter().zip(words.iter().skip(1)).filter(|it| FILE_FLAGS.contains(it.0))
        {
            let path = place.resolve(&folder, value);
            if *flag == "--config" {
                files.extend(named_in(&path));
            }
            files.insert(path);
        }
    }
    files.iter().map(|path| path.to_string_lossy().into_owned()).collect()
}

/// The folder and the arguments of each proxy that a client would start.
fn configured(place: &Place) -> Vec<(PathBuf, Vec<String>)> {
    let project = place.workspace(&place.cwd);
    let mut configs = BTreeSet::from_iter(install::elsewhere::all());
    for folder in [project, &place.cwd] {
        configs.extend(Client::value_variants().iter().flat_map(|client| client.files(folder)));
    }
    let proxies = |config: &PathBuf| {
        let text = config.is_file().then(|| TextFile::read(config, MAX_CONFIG_BYTES).ok())??.text;
        let is_toml = config.extension().is_some_and(|ending| ending == "toml");
        let syntax = if is_toml { tree::Syntax::Toml } else { tree::Syntax::Json };
        text.contains("mcpeval").then(|| install::proxy_arguments(&text, syntax).ok())?
    };
    configs.iter().filter_map(proxies).flatten().map(|words| (project.to_owned(), words)).collect()
}

/// Likewise, of each proxy or kernel that is running.
fn running() -> Vec<(PathBuf, Vec<String>)> {
    let one = |process: PathBuf| {
        process.file_name()?.to_str()?.parse::<u32>().ok()?;
        std::fs::read(process.join("comm")).ok().filter(|name| name.starts_with(b"mcpeval"))?;
        let line = std::fs::read_to_string(process.join("cmdline")).ok()?;
        let words = Vec::from_iter(line.split('\0').map(str::to_owned));
        let serves = words.iter().skip(1).take(2).any(|word| word == "proxy" || word == "kernel");
        serves.then(|| Some((process.join("cwd").read_link().ok()?, words)))?
    };
    let processes = Path::new("/proc").read_dir().into_iter().flatten().flatten();
    processes.filter_map(|entry| one(entry.path())).collect()
}
