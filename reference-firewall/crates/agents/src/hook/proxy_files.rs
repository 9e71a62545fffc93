//! The policies and settings of the proxies on this machine, which the agent must not change either.
//!
//! They are named on the proxies' command lines: in the clients' configurations, and in `/proc`.
//! A state folder with logins counts even while no proxy names it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::bookmarks::{CLIENT_FILES, LOGIN_FOLDERS};
use firewall_protocol::state::LOGINS;

use super::folders::Folders;
use crate::client_file::ClientFile;
use crate::clients;
use crate::config_tree::Syntax;
use crate::install;

const FILE_FLAGS: [&str; 8] = [
    "--policy",
    "--config",
    "--state",
    "--servers",
    "--isolation",
    "--token-file",
    "--tls-cert",
    "--tls-key",
];
/// Nobody keeps settings in these, so an edit of one needs no search for proxies.
const CODE_EXTENSIONS: [&str; 16] = [
    "c", "cpp", "cs", "css", "go", "h", "html", "java", "js", "jsx", "md", "py", "rb", "rs", "ts",
    "tsx",
];

/// Whether this path could be a file that a proxy is set up by.
pub fn could_include(path: &Path) -> bool {
    !path.extension().is_some_and(|extension| CODE_EXTENSIONS.iter().any(|code| extension == *code))
}

/// `named_in` gives the files that a proxy's config names.
pub fn all(folders: &Folders, named_in: fn(&Path) -> Vec<PathBuf>) -> Vec<String> {
    let mut files =
        BTreeSet::from_iter(LOGIN_FOLDERS.all().into_iter().filter(|it| it.join(LOGINS).is_dir()));
    for (folder, words) in configured_proxies(folders).into_iter().chain(running_proxies()) {
        let words = words.iter().take_while(|word| *word != "--");
        let words = Vec::from_iter(words.flat_map(|word| match word.split_once('=') {
            Some((flag, value)) if FILE_FLAGS.contains(&flag) => vec![flag, value],
            _ => vec![word.as_str()],
        }));
        for (flag, value) in
            words.iter().zip(words.iter().skip(1)).filter(|it| FILE_FLAGS.contains(it.0))
        {
            let path = folders.resolve(&folder, value);
            if *flag == "--config" {
                files.extend(named_in(&path));
            }
            files.insert(path);
        }
    }
    files.iter().map(|path| path.to_string_lossy().into_owned()).collect()
}

/// The folder and the arguments of each proxy that a client would start.
fn configured_proxies(folders: &Folders) -> Vec<(PathBuf, Vec<String>)> {
    let project = folders.workspace(&folders.cwd);
    let mut configs = BTreeSet::from_iter(CLIENT_FILES.all());
    for folder in [project, &folders.cwd] {
        let lists = clients::ALL.iter().flat_map(|client| &client.mcp);
        configs.extend(lists.flat_map(|mcp| mcp.files(folder)));
    }
    let proxies = |config: &PathBuf| {
        let text = ClientFile::read(config).ok()?.content.text;
        text.contains("mcpeval")
            .then(|| install::proxy_arguments(&text, Syntax::of(config)).ok())?
    };
    configs.iter().filter_map(proxies).flatten().map(|words| (project.to_owned(), words)).collect()
}

/// The folder and the arguments of each proxy or kernel that is running.
fn running_proxies() -> Vec<(PathBuf, Vec<String>)> {
    let proxy = |process: PathBuf| {
        process.file_name()?.to_str()?.parse::<u32>().ok()?;
        std::fs::read(process.join("comm")).ok().filter(|name| name.starts_with(b"mcpeval"))?;
        let line = std::fs::read_to_string(process.join("cmdline")).ok()?;
        let words = Vec::from_iter(line.split('\0').map(str::to_owned));
        let is_proxy_or_kernel =
            words.iter().skip(1).take(2).any(|word| word == "proxy" || word == "kernel");
        is_proxy_or_kernel.then(|| Some((process.join("cwd").read_link().ok()?, words)))?
    };
    let processes = Path::new("/proc").read_dir().into_iter().flatten().flatten();
    processes.filter_map(|entry| proxy(entry.path())).collect()
}
