//! Making and entering folders.

use super::history::record_origin;
use crate::state::World;
use crate::state::scope::Scope;
use crate::state::streams::Status;
use crate::text::{Text, text};

pub fn make_folder(world: &mut World, folder: &Text, scope: &Scope) {
    let path = world.fs.path(folder, scope);
    if Text::from_path(&path).is_known() && !path.exists() && world.context.sees_workspace() {
        record_origin(world, &path);
        world.fs.new_folders.insert(path);
    }
}

/// Changes the working folder, as `cd` does.
pub fn change_folder(world: &mut World, folder: &Text, scope: &mut Scope) {
    // Nothing says where an unknown folder is, so it counts as one that holds source.
    let folder = if folder.starts_unknown() { text!["./", folder] } else { folder.clone() };
    let path = world.fs.path(&folder, scope);
    let cwd = Text::from_path(&path);
    let exists = path.is_dir() || world.fs.new_folders.iter().any(|new| new.starts_with(&path));
    let fails = !exists && cwd.is_known() && !cwd.is_glob();
    world.status = if fails { Status::FailedCd } else { Status::Succeeds };
    let previous = std::mem::replace(&mut scope.cwd, cwd);
    scope.set("OLDPWD", previous);
}
