//! The systemd units that run a kernel under a user of its own.

use firewall_base::error::{Error, Result};
use firewall_client::bundle::Address;
use firewall_kernel::files::write_new;
use firewall_kernel::server::webhook;
use firewall_protocol::state::{self, PUBLIC, State};

pub const FOLDER: &str = "systemd";
const CONFINEMENT: &str = include_str!("units/confinement");
const UNITS: [(&str, &str); 4] = [
    ("mcpeval-firewall.service", include_str!("units/kernel.service")),
    ("mcpeval-firewall-checkpoint.service", include_str!("units/checkpoint.service")),
    ("mcpeval-firewall-checkpoint.timer", include_str!("units/checkpoint.timer")),
    ("mcpeval-firewall.conf", include_str!("units/sysusers.conf")),
];

/// Writes those that are missing.
pub fn write_units(state: &State, address: &Address, program: &[String]) -> Result<()> {
    let folder = state.file(FOLDER);
    state::create_private_folder(&folder)?;
    let program = program.iter().map(|word| quoted(word)).collect::<Result<Vec<_>>>()?.join(" ");
    let path = quoted(&state.path().to_string_lossy())?;
    for (name, template) in UNITS.iter().filter(|(name, _)| !folder.join(name).exists()) {
        let unit = template
            .replace("{confinement}", CONFINEMENT.trim_end())
            .replace("{webhook}", webhook::VARIABLE)
            .replace("{listen}", &address.listening().to_string())
            .replace("{program}", &program)
            .replace("{policy}", &quoted(&state.file(state::POLICY).to_string_lossy())?)
            .replace("{state}", &path);
        write_new(&folder.join(name), PUBLIC, &unit)?;
    }
    Ok(())
}

/// One word, whatever it holds. A line break would start a directive of its own.
fn quoted(word: &str) -> Result<String> {
    if word.contains(char::is_control) {
        return Err(Error::new(format!("`{word}` cannot be written in a systemd unit"))
            .hint("choose a path with no control character"));
    }
    let escaped =
        word.replace('\\', "\\\\").replace('"', "\\\"").replace('%', "%%").replace("${", "$${");
    Ok(format!("\"{escaped}\""))
}
