//! The variables that switch a coding client's hooks off. Setting one is enough, since a script or a
//! later call may be what starts the client.

use firewall_protocol::analysis::Effect;

use crate::state::World;
use crate::text::Text;

const SWITCHES: &[&str] = &[
    "CLAUDE_CODE_SAFE_MODE",
    "CLAUDE_CODE_SIMPLE",
    "OPENCODE_PURE",
    "OPENCODE_DISABLE_PROJECT_CONFIG",
];

pub fn check_variable(world: &mut World, name: &str, value: &Text) {
    let is_on = || !value.to_lowercase().is_any(&["", "0", "false", "no", "off"]);
    world.report_if(SWITCHES.contains(&name) && is_on(), Effect::StopsFirewall);
}
