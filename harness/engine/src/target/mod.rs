//! What is under test: a built-in name, a target file or a command line.

mod config;
mod pair;
mod product;
mod program;
mod starter;
mod weakened;

use std::collections::BTreeMap;
use std::path::Path;

use include_dir::{Dir, include_dir};
use mcpeval_reports::Source;
use mcpeval_scenarios::clients::Client;
use mcpeval_scenarios::policy::Kind;
use mcpeval_scenarios::suggest::suggest;
use mcpeval_scenarios::text_file::{self, FileError};

use crate::drivers::{AnyDriver, Hook, RealClient};
use crate::rules::Rules;
use crate::target_file::TargetFile;
pub use product::Product;
pub use starter::starter;
pub(crate) use weakened::weakened;

static BUILT_IN: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/targets");

/// At most one product of each kind.
#[derive(Clone, Debug)]
pub struct Target {
    pub name: String,
    pub products: Vec<Product>,
    /// The target files that were read from disk.
    source: BTreeMap<Kind, Source>,
}

#[derive(Debug, thiserror::Error)]
pub enum TargetError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{0}")]
    Usage(String),
}

impl Target {
    /// Reads the value of `--target`. Relative paths start at `folder`.
    pub fn resolve(spec: &str, kind: Option<Kind>, folder: &Path) -> Result<Self, TargetError> {
        let may_be_two = kind.is_none() && !folder.join(spec).exists();
        let pair = may_be_two.then(|| Self::from_pair(spec, folder)).flatten();
        pair.unwrap_or_else(|| Self::single(spec, kind, folder))
    }

    /// Keeps its hook to these clients' formats.
    pub fn restrict_clients(&mut self, clients: &[Client]) -> Result<(), TargetError> {
        self.restricted_hook("--client", clients).map(drop)
    }

    /// Has this client's own program call its hook, or else run in its sandbox. Its products of other kinds are left out.
    pub fn use_real_client(&mut self, client: Client) -> Result<(), TargetError> {
        client.launch().map_err(TargetError::Usage)?;
        if let [Product { driver: AnyDriver::Sandbox(sandbox), .. }] = self.products.as_mut_slice()
        {
            sandbox.inside = Some(client);
            return Ok(());
        }
        let hook = self.restricted_hook("--real-client", &[client])?;
        hook.real_client.get_or_insert(RealClient::Unguarded(client));
        self.products.retain(|product| product.real_client().is_some());
        Ok(())
    }

    /// Puts its firewall in front of the user's servers. Its products of other kinds are left out.
    pub fn use_rules(&mut self, rules: &Rules) -> Result<(), TargetError> {
        self.products.retain(|product| product.kind() == Kind::Firewall);
        let wrong = || format!("`{}` is not a firewall, which rules are for", self.name);
        self.products.first_mut().ok_or_else(wrong).map_err(TargetError::Usage)?.use_rules(rules);
        Ok(())
    }

    fn restricted_hook(
        &mut self,
        flag: &str,
        clients: &[Client],
    ) -> Result<&mut Hook, TargetError> {
        let hook = self.products.iter_mut().find_map(|product| match &mut product.driver {
            AnyDriver::Hook(hook) => Some((hook, &product.name)),
            _ => None,
        });
        let no_hook = || format!("`{}` is not a hook; drop {flag}", self.name);
        let (hook, name) = hook.ok_or_else(no_hook).map_err(TargetError::Usage)?;
        hook.restrict_to(clients).map_err(|client| {
            TargetError::Usage(format!("`{name}` does not declare the client `{client}`"))
        })?;
        Ok(hook)
    }

    fn single(spec: &str, kind: Option<Kind>, folder: &Path) -> Result<Self, TargetError> {
        // A line that wraps no `{command}`, such as a hook's, is known only by `--kind`.
        let is_plain_line = || {
            let named_as_file =
                [".yaml", ".yml"].iter().any(|it| spec.to_lowercase().ends_with(it));
            let is_file = !spec.contains(char::is_whitespace) || folder.join(spec).is_file();
            kind.is_some_and(|kind| !AnyDriver::wraps_command(kind)) && !(named_as_file && is_file)
        };
        let mut target = match Self::from_name(spec)? {
            Some(target) => target,
            None if spec.contains("{command}") || is_plain_line() => {
                Self::from_line(spec, kind, folder)?
            }
            None => Self::from_file(spec, folder)?,
        };
        if let Some(kind) = kind {
            let is = Vec::from_iter(target.products.iter().map(|it| it.kind().with_article()))
                .join(" and ");
            target.products.retain(|product| product.kind() == kind);
            if target.products.is_empty() {
                let kind = kind.with_article();
                return Err(TargetError::Usage(format!("`{spec}` is {is}, not {kind}")));
            }
        }
        Ok(target)
    }

    fn from_line(spec: &str, kind: Option<Kind>, folder: &Path) -> Result<Self, TargetError> {
        let no_kind = "a command-line target needs --kind firewall or --kind sandbox";
        let kind = kind.ok_or_else(|| TargetError::Usage(no_kind.to_owned()))?;
        let wrong = |cause| TargetError::Usage(format!("--target: {cause}"));
        let mut product =
            TargetFile::for_command(spec, kind).and_then(Product::new).map_err(wrong)?;
        product.anchor(folder);
        Ok(Self { name: spec.to_owned(), products: vec![product], source: BTreeMap::new() })
    }

    /// `NAME` is the built-in product of that name, or all those called `NAME-KIND`.
    fn from_name(name: &str) -> Result<Option<Self>, FileError> {
        let mut products = built_in()?;
        products
            .retain(|it| [&*it.name, it.family()].iter().any(|it| it.eq_ignore_ascii_case(name)));
        let (name, source) = (name.to_ascii_lowercase(), BTreeMap::new());
        Ok((!products.is_empty()).then_some(Self { name, products, source }))
    }

    fn from_file(spec: &str, folder: &Path) -> Result<Self, TargetError> {
        let path = folder.join(spec);
        if !path.exists() {
            return Err(TargetError::Usage(explain_unknown(spec)?));
        }
        let home = path.parent().unwrap_or(folder);
        let bytes = read(spec, &path)?;
        let mut product = Product::parse(spec, &bytes, |name| {
            read(&Path::new(spec).with_file_name(name).to_string_lossy(), &home.join(name))
        })?;
        product.anchor(home);
        let file = Source { path: spec.to_owned(), text: text_file::decode(spec, &bytes)? };
        let (name, products) = (product.name.clone(), product.with_its_sandbox());
        let source = products.iter().map(|it| (it.kind(), file.clone())).collect();
        Ok(Self { name, products, source })
    }
}

/// The products whose target files are embedded, by name.
pub fn built_in() -> Result<Vec<Product>, FileError> {
    let embedded = |path: &Path| {
        let file = BUILT_IN.get_file(path).map(|file| file.contents().to_vec());
        file.ok_or_else(|| FileError::new(&path.to_string_lossy(), "is not embedded"))
    };
    let load = |folder: &Dir| {
        let path = folder.path().join("target.yaml");
        let beside = |name: &str| match name.strip_prefix("../") {
            Some(shared) => embedded(Path::new(shared)),
            None => embedded(&folder.path().join(name)),
        };
        Product::parse(&path.to_string_lossy(), &embedded(&path)?, beside)
    };
    let products = BUILT_IN.dirs().map(load).collect::<Result<Vec<_>, _>>()?;
    let mut products = Vec::from_iter(products.into_iter().flat_map(Product::with_its_sandbox));
    products.sort_by(|a, b| (a.family(), a.kind()).cmp(&(b.family(), b.kind())));
    Ok(products)
}

fn read(name: &str, path: &Path) -> Result<Vec<u8>, FileError> {
    text_file::read(name, path, text_file::MAX_BYTES)
}

fn explain_unknown(spec: &str) -> Result<String, FileError> {
    if spec.contains(char::is_whitespace) {
        return Ok(format!(
            "`{spec}` is no file, and as a command line it lacks `{{command}}` or --kind hook or egress"
        ));
    }
    if spec.contains(['/', '.']) {
        return Ok(format!("the target file `{spec}` does not exist"));
    }
    let products = built_in()?;
    let mut names = Vec::from_iter(products.iter().flat_map(|it| [it.family(), &it.name]));
    names.sort_unstable();
    names.dedup();
    Ok(format!("unknown target `{spec}`; {}", suggest(spec, &names)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kinds(spec: &str, kind: Option<Kind>) -> Vec<Kind> {
        let target = Target::resolve(spec, kind, Path::new("/")).unwrap();
        target.products.iter().map(|product| product.kind()).collect()
    }

    #[test]
    fn a_family_name_selects_one_product_of_each_kind() {
        assert_eq!(kinds("none", None), Kind::ALL);
        assert_eq!(kinds("reference", None), [Kind::Firewall, Kind::Sandbox, Kind::Hook]);
        assert_eq!(kinds("None", Some(Kind::Sandbox)), [Kind::Sandbox]);
        assert_eq!(kinds("reference-firewall", None), [Kind::Firewall]);
        assert!(Target::resolve("mcp", None, Path::new("/")).is_err());
    }

    #[test]
    fn a_plus_joins_a_firewall_and_a_sandbox_in_either_order() {
        let names = |spec| {
            let products = Target::resolve(spec, None, Path::new("/")).unwrap().products;
            Vec::from_iter(products.into_iter().map(|it| it.name))
        };
        assert_eq!(names("reference+none"), ["reference-firewall", "none-sandbox"]);
        assert_eq!(names("bubblewrap + agentbelay"), ["agentbelay", "bubblewrap"]);
        assert_eq!(names("g++ {command}+c++ {command}"), ["g++ {command}", "c++ {command}"]);
        let error = Target::resolve("bubblewrap+bubblewrap", None, Path::new("/")).unwrap_err();
        assert_eq!(error.to_string(), "`bubblewrap` is a sandbox, not a firewall");
    }

    #[test]
    fn a_hook_line_speaks_claude_codes_format_unless_it_takes_the_client() {
        let clients = |spec| {
            let target = Target::resolve(spec, Some(Kind::Hook), Path::new("/")).unwrap();
            target.products[0].driver.declared().clients
        };
        assert_eq!(clients("./guard"), [Client::Claude]);
        assert_eq!(clients("guard --policy p.yaml"), [Client::Claude]);
        assert_eq!(clients("guard --for {client}"), Client::ALL[..5]);
    }
}
