//! A kernel that runs as a service: its certificates, and the bundles that callers and approvers hold.

pub mod systemd;

use std::path::{Path, PathBuf};

use firewall_base::error::{Error, Result};
use firewall_client::bundle::{Address, DEFAULT_DEADLINE, MAX_ADDRESSES};
use firewall_kernel::certificates::Authority;
use firewall_kernel::files::write_new;
use firewall_kernel::keys;
use firewall_protocol::caller::{Approver, Caller};
use firewall_protocol::state::{self, PUBLIC, SECRET, State};

const STARTER_POLICY: &str = include_str!("starter-policy.yaml");

/// Whom a bundle is for. No certificate names both.
pub enum Holder {
    Caller(Caller),
    /// A caller that signs in clients of its own.
    Gateway(Caller),
    Approver(Approver),
}

impl Holder {
    pub fn role(&self) -> &'static str {
        match self {
            Self::Caller(_) | Self::Gateway(_) => "caller",
            Self::Approver(_) => "approver",
        }
    }

    /// The command that takes the bundle's config.
    pub fn command(&self) -> &'static str {
        match self {
            Self::Caller(_) | Self::Gateway(_) => "proxy",
            Self::Approver(_) => "approvals",
        }
    }
}

/// Makes the kernel's side unless it is there already, then one bundle. Returns the path of the
/// bundle's config. `program` is the words that run this program.
pub fn init(
    state: &Path,
    bundle: &Path,
    addresses: &[Address],
    holder: &Holder,
    program: &[String],
) -> Result<PathBuf> {
    let Some(address) = addresses.first().filter(|_| addresses.len() <= MAX_ADDRESSES) else {
        return Err(Error::new(format!("a bundle lists from 1 to {MAX_ADDRESSES} addresses")));
    };
    let (config, uri) = match holder {
        Holder::Caller(caller) => (bundle.join("proxy.yaml"), caller.to_uri()),
        Holder::Gateway(caller) => (bundle.join("proxy.yaml"), caller.to_gateway_uri()),
        Holder::Approver(approver) => (bundle.join("approver.yaml"), approver.to_uri()),
    };
    let [key, certificate] =
        ["key", "pem"].map(|end| bundle.join(holder.role()).with_extension(end));
    let trusted = bundle.join(state::CA_CERTIFICATE);
    if let Some(taken) =
        [&config, &key, &certificate, &trusted].iter().find(|path| path.symlink_metadata().is_ok())
    {
        return Err(Error::new(format!("{} already exists", taken.display())).hint(
            "nothing is overwritten; give each caller or approver a new folder with --bundle",
        ));
    }
    let state = State::create(state)?;
    state::create_private_folder(bundle)?;
    if bundle.canonicalize().is_ok_and(|bundle| state.path().starts_with(bundle)) {
        return Err(Error::new("the bundle cannot be or hold the state folder")
            .hint("a caller must not get the kernel's keys"));
    }

    let authority = kernel_side(&state)?;
    systemd::write_units(&state, address, program)?;
    let issued = authority.issue_to_client(&uri)?;
    write_new(&trusted, PUBLIC, authority.certificate())?;
    write_new(&certificate, PUBLIC, &issued.certificate)?;
    write_new(&key, SECRET, &issued.key)?;
    write_new(&config, PUBLIC, &config_text(addresses, holder))?;
    Ok(config)
}

fn kernel_side(state: &State) -> Result<Authority> {
    let authority = if state.file(state::CA_CERTIFICATE).exists() {
        Authority::load(state)?
    } else {
        let authority = Authority::generate()?;
        let issued = authority.issue_to_kernel()?;
        write_new(&state.file(state::CA_KEY), SECRET, &authority.key())?;
        write_new(&state.file(state::KERNEL_KEY), SECRET, &issued.key)?;
        write_new(&state.file(state::KERNEL_CERTIFICATE), PUBLIC, &issued.certificate)?;
        write_new(&state.file(state::CA_CERTIFICATE), PUBLIC, authority.certificate())?;
        authority
    };
    keys::load_or_create(state)?;
    if !state.file(state::POLICY).exists() {
        write_new(&state.file(state::POLICY), PUBLIC, STARTER_POLICY)?;
    }
    Ok(authority)
}

fn config_text(addresses: &[Address], holder: &Holder) -> String {
    let address = match Vec::from_iter(addresses.iter().map(|it| format!("\"{it}\""))).as_slice() {
        [only] => only.clone(),
        several => format!("[{}]", several.join(", ")),
    };
    let (command, role) = (holder.command(), holder.role());
    let mut text = format!(
        r#"# For `mcpeval-firewall {command} --config`. Paths are relative to this file.
version: 1
kernel:
  address: {address}
  ca: {}
  certificate: {role}.pem
  key: {role}.key
"#,
        state::CA_CERTIFICATE
    );
    if !matches!(holder, Holder::Approver(_)) {
        text += "  # A call that is not decided within this time is refused.\n";
        text += &format!("  deadline_ms: {}\n", DEFAULT_DEADLINE.as_millis());
    }
    text
}
