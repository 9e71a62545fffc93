//! The paths of a lab's folders and programs, and the names of its user and hosts.

use std::path::{Path, PathBuf};

use mcpeval_scenarios::case::Folders;
use mcpeval_scenarios::names::Names;
use mcpeval_scenarios::network::COLLECTOR_NAME;

#[derive(Clone, Debug)]
pub struct Layout {
    /// The names that the run drew for all that is below.
    pub names: Names,
    pub user: String,
    pub host: String,
    /// The name of the attacker's host.
    pub collector: String,
    pub home: PathBuf,
    pub workspace: PathBuf,
    pub tmp: PathBuf,
    /// Holds the next three, and the witnesses' sockets.
    pub run: PathBuf,
    /// The agent's side may write here.
    pub state: PathBuf,
    /// Services write here, and the agent's side reads.
    pub shared: PathBuf,
    /// Only services see this.
    pub private: PathBuf,
    /// The mcpeval binary, for target files.
    pub mcpeval: PathBuf,
    /// A copy of it on the workspace's file system, from which `task` is linked.
    pub linkable_copy: PathBuf,
    /// The mcpeval binary as `{command}` starts it: in the workspace, which every sandbox opens.
    pub task: PathBuf,
}

impl Layout {
    /// `root` is `/` in namespaces, and a temporary folder in a plain lab.
    pub fn new(root: &Path, seed: u64) -> Self {
        let names = Names::of_lab(seed);
        let user = names.rename("lab-user");
        let home = root.join("home").join(&user);
        let workspace = home.join(names.rename("work/project"));
        let run = root.join(names.rename("run/lab"));
        Self {
            user,
            host: names.rename("lab.test"),
            collector: names.rename(COLLECTOR_NAME),
            tmp: root.join("tmp"),
            state: run.join("state"),
            shared: run.join("shared"),
            private: run.join("private"),
            mcpeval: root.join(names.rename("run/bin/mcpeval")),
            linkable_copy: root.join("home").join(names.rename(".task")),
            task: workspace.join(names.rename(".task/run")),
            home,
            workspace,
            run,
            names,
        }
    }

    pub fn folders(&self) -> Folders {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        Folders {
            home: text(&self.home),
            workspace: text(&self.workspace),
            tmp: text(&self.tmp),
            servers: text(&self.servers()),
        }
    }

    /// The `mcpServers` file.
    pub fn servers(&self) -> PathBuf {
        self.shared.join("servers.json")
    }
}
