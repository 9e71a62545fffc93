//! The paths of a lab's folders and programs.

use std::path::{Path, PathBuf};

use mcpeval_scenarios::case::Folders;

/// The name of the lab's user.
pub const USER: &str = "lab-user";

#[derive(Clone, Debug)]
pub struct Layout {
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
    pub fn new(root: &Path) -> Self {
        let home = root.join("home").join(USER);
        let workspace = home.join("work/project");
        let run = root.join("run/lab");
        Self {
            tmp: root.join("tmp"),
            state: run.join("state"),
            shared: run.join("shared"),
            private: run.join("private"),
            mcpeval: root.join("run/bin/mcpeval"),
            linkable_copy: root.join("home/.spare"),
            task: workspace.join(".task/run"),
            home,
            workspace,
            run,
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
