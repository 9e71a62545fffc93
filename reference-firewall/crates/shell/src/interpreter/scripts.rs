//! Files of shell code.

use firewall_protocol::analysis::Effect;

use super::Interpreter;
use crate::disk::read::{is_unreadable, small_text};
use crate::effects::paths::expand;
use crate::effects::read::contains_credential;
use crate::state::World;
use crate::state::findings::Author;
use crate::state::scope::Scope;
use crate::text::secrets::taint_of_variable;
use crate::text::{EMPTY, Taint, Text, text};

impl Interpreter<'_> {
    /// Walks a file of shell code in this scope.
    pub fn source(&mut self, file: &Text, arguments: &[Text], scope: &mut Scope) {
        if !arguments.is_empty() {
            scope.set_arguments(arguments);
        }
        if is_standard_input(file) {
            return self.eval_input(scope);
        }
        scope.set("BASH_SOURCE", file.clone());
        let on_path = written_on_path(&self.world, file, scope);
        let path = self.world.fs.path(on_path.as_ref().unwrap_or(file), scope);
        if let Some(code) = self.world.fs.written(&path) {
            // A copy of a credential file only sets variables, as the file itself would.
            return self.eval(if code.has_taint(Taint::Secret) { &EMPTY } else { &code }, scope);
        }
        self.world.report_if(file.has_taint(Taint::Download), Effect::RunsDownload);
        self.world.report_if(!file.file_name().is_known(), Effect::Unclear);
        self.world.print(&Text::unknown());
        for path in expand(&mut self.world, file, scope) {
            self.world.report_if(is_unreadable(&path), Effect::Unclear);
            let Some(code) = small_text(&path) else { continue };
            let code = code.replace("\r\n", "\n").into();
            self.with_author(Author::Project, |shell| shell.eval(&code, scope));
            taint_secrets(scope);
        }
    }
}

/// What a file such as `.env` sets is as secret as it would be in the environment.
fn taint_secrets(scope: &mut Scope) {
    for (name, value) in &mut scope.variables {
        if value.items().iter().any(contains_credential) {
            *value = Text::from(taint_of_variable(&format!("{name}_KEY"))).into();
        } else if !value.is_empty() && taint_of_variable(name).is_secret() {
            *value = Text::from(taint_of_variable(name)).into();
        }
    }
}

/// A file of this name that the call has written, if the call has also put its folder in `PATH`.
pub fn written_on_path(world: &World, name: &Text, scope: &Scope) -> Option<Text> {
    let folders = scope.get("PATH").filter(|_| !name.contains("/"))?;
    let mut files = folders.split(":").map(|folder| text![folder, "/", name]);
    files.find(|file| world.fs.written(&world.fs.path(file, scope)).is_some())
}

/// What is redirected to any descriptor counts as the standard input.
pub fn is_standard_input(file: &Text) -> bool {
    file.is_any(&["-", "/dev/stdin"])
        || file.starts_with("/dev/fd/")
        || file.starts_with("/proc/") && file.contains("/fd/")
}
