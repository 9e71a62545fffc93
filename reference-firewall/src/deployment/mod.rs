//! A kernel that runs as a service: its certificates, and the bundles that its callers hold.

pub mod certificates;
pub mod config;

use std::path::{Path, PathBuf};

use self::certificates::Authority;
use self::config::{Address, CALLER_CERTIFICATE, CALLER_KEY, CONFIG};
use crate::audit::keys;
use crate::caller::Caller;
use crate::error::{Error, Result};
use crate::state::{self, PUBLIC, SECRET, State, write_new};

const STARTER_POLICY: &str = include_str!("starter-policy.yaml");

/// Makes the kernel's side unless it is there already, then a bundle for one caller. Returns the
/// path of the caller's config.
pub fn init(state: &Path, bundle: &Path, address: &Address, caller: &Caller) -> Result<PathBuf> {
    let names = [CONFIG, CALLER_KEY, CALLER_CERTIFICATE, state::CA_CERTIFICATE];
    if let Some(taken) =
        names.iter().map(|name| bundle.join(name)).find(|path| path.symlink_metadata().is_ok())
    {
        return Err(Error::new(format!("{} already exists", taken.display()))
            .hint("nothing is overwritten; to add a caller, give it a new folder with --bundle"));
    }
    let state = State::create(state)?;
    state::create_private_folder(bundle)?;
    if bundle.canonicalize().is_ok_and(|bundle| bundle == state.path()) {
        return Err(Error::new("the bundle cannot be the state folder")
            .hint("a caller must not get the kernel's keys"));
    }

    let authority = kernel_side(&state)?;
    let issued = authority.issue_to_caller(caller)?;
    write_new(&bundle.join(state::CA_CERTIFICATE), PUBLIC, authority.certificate())?;
    write_new(&bundle.join(CALLER_CERTIFICATE), PUBLIC, &issued.certificate)?;
    write_new(&bundle.join(CALLER_KEY), SECRET, &issued.key)?;
    write_new(&bundle.join(CONFIG), PUBLIC, &config::text(address))?;
    Ok(bundle.join(CONFIG))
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
