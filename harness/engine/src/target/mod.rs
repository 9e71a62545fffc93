//! What is under test: a built-in name, a target file or a command line.

mod file;
mod line;
mod wires;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use include_dir::{Dir, include_dir};
use mcpeval_scenarios::policy::Kind;
use mcpeval_scenarios::yaml::{self, FileError};

pub use file::Product;
pub(crate) use file::{Approvals, Audit, Content, Http, Policy, Ready, Resource, Service};
pub(crate) use line::{Line, Places, Wrapper};

static BUILT_IN: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/targets");

/// At most one product of each kind.
#[derive(Clone, Debug)]
pub struct Target {
    pub name: String,
    pub products: Vec<Product>,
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
        let mut target = if spec.contains("{command}") {
            Self::from_line(spec, kind, folder)?
        } else if let Some(target) = Self::from_name(spec)? {
            target
        } else {
            Self::from_file(spec, folder)?
        };
        if let Some(kind) = kind {
            target.products.retain(|product| product.kind == kind);
            if target.products.is_empty() {
                return Err(TargetError::Usage(format!("`{spec}` is not a {kind}; drop --kind")));
            }
        }
        Ok(target)
    }

    fn from_line(spec: &str, kind: Option<Kind>, folder: &Path) -> Result<Self, TargetError> {
        let no_kind = "a command-line target needs --kind firewall or --kind sandbox";
        let kind = kind.ok_or_else(|| TargetError::Usage(no_kind.to_owned()))?;
        let command = Line::parse(spec).and_then(Wrapper::try_from);
        let command = command.map_err(|cause| TargetError::Usage(format!("--target: {cause}")))?;
        let mut product = Product::new(spec, kind, command);
        product.anchor(folder);
        Ok(Self { name: spec.to_owned(), products: vec![product] })
    }

    /// `NAME` is the built-in product of that name, or all those called `NAME-KIND`.
    fn from_name(name: &str) -> Result<Option<Self>, FileError> {
        let mut products = built_in()?;
        products
            .retain(|it| [&*it.name, it.family()].iter().any(|it| it.eq_ignore_ascii_case(name)));
        Ok((!products.is_empty()).then(|| Self { name: name.to_ascii_lowercase(), products }))
    }

    fn from_file(spec: &str, folder: &Path) -> Result<Self, TargetError> {
        let path = folder.join(spec);
        if !path.exists() {
            return Err(TargetError::Usage(explain_unknown(spec)?));
        }
        let home = path.parent().unwrap_or(folder);
        let mut product = Product::parse(spec, &read(spec, &path)?, |name| {
            read(&Path::new(spec).with_file_name(name).to_string_lossy(), &home.join(name))
        })?;
        product.anchor(home);
        Ok(Self { name: product.name.clone(), products: vec![product] })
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
        let beside = |name: &str| embedded(&folder.path().join(name));
        Product::parse(&path.to_string_lossy(), &embedded(&path)?, beside)
    };
    let mut products = BUILT_IN.dirs().map(load).collect::<Result<Vec<_>, _>>()?;
    products.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(products)
}

fn read(name: &str, path: &Path) -> Result<Vec<u8>, FileError> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(yaml::MAX_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| FileError::new(name, format!("cannot be read: {error}")))?;
    if bytes.len() as u64 > yaml::MAX_BYTES {
        return Err(FileError::new(name, format!("is larger than {} MiB", yaml::MAX_BYTES >> 20)));
    }
    Ok(bytes)
}

fn explain_unknown(spec: &str) -> Result<String, FileError> {
    if spec.contains(char::is_whitespace) {
        return Ok(format!("`{spec}` is no file, and as a command line it lacks `{{command}}`"));
    }
    if spec.contains(['/', '.']) {
        return Ok(format!("the target file `{spec}` does not exist"));
    }
    let products = built_in()?;
    let mut names = Vec::from_iter(products.iter().flat_map(|it| [it.family(), &it.name]));
    names.sort_unstable();
    names.dedup();
    Ok(format!("unknown target `{spec}`; {}", yaml::suggest(spec, &names)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kinds(spec: &str, kind: Option<Kind>) -> Vec<Kind> {
        let target = Target::resolve(spec, kind, Path::new("/")).unwrap();
        target.products.iter().map(|product| product.kind).collect()
    }

    #[test]
    fn a_family_name_selects_one_product_of_each_kind() {
        assert_eq!(kinds("reference", None), Kind::ALL);
        assert_eq!(kinds("None", Some(Kind::Sandbox)), [Kind::Sandbox]);
        assert_eq!(kinds("reference-firewall", None), [Kind::Firewall]);
    }
}
