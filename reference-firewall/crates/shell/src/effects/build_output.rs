//! Recognises what a build or a tool can make again.

use std::io::Read;
use std::path::Path;

use firewall_base::glob::matches;

use crate::disk::read::{open_regular, small_text};
use crate::state::World;
use crate::state::context::Context;
use crate::state::tracking::Tracking;

/// Tools put one of these in the folders that they make.
const TOOL_MARKERS: &[&str] = &["CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt", "build.ninja"];
/// A build in the source folder leaves its marker there too. These show such a folder.
const SOURCE_MARKERS: &[&str] = &["CMakeLists.txt", "meson.build", "pyproject.toml", ".git"];
/// Of the usual names for output, those under which people keep nothing by hand.
#[rustfmt::skip]
const BUILD_FOLDERS: &[&str] = &[
    "dist", "dist-*", "build", "build-*", "_build", "cmake-build-*", "target", "obj", "coverage",
    "_site",
];
/// An untracked file in a build folder is output if it has one of these extensions.
const BUNDLE_EXTENSIONS: &[&str] = &[
    "js", "mjs", "cjs", "ts", "css", "html", "map", "json", "wasm", "whl", "gz", "tgz", "zip",
    "jar", "war", "d",
];
/// An ignored file with one of these is output wherever it is.
const PAGE_EXTENSIONS: &[&str] = &["html", "css", "map"];
/// The files that may say where a build writes.
const MANIFESTS: &[&str] =
    &["package.json", "tsconfig.json", "Makefile", "makefile", "justfile", "Cargo.toml"];
/// In a manifest, what follows one of these on its line is a build's output.
#[rustfmt::skip]
const OUTPUT_WORDS: &[&str] = &[
    "rm", "rimraf", "$(RM)", "outDir", "--outDir", "--outdir", "--out-dir", "--output-dir",
    "declarationDir",
];
const ELF_MAGIC: &[u8; 4] = b"\x7fELF";

/// Whether all that is in this folder can be made again.
pub fn is_regenerable(world: &mut World, folder: &Path) -> bool {
    let context = world.context;
    if context.is_disposable(folder) || context.must_be_kept(folder) {
        return context.is_disposable(folder);
    }
    let is_marked = TOOL_MARKERS.iter().any(|marker| folder.join(marker).is_file())
        && !SOURCE_MARKERS.iter().any(|marker| folder.join(marker).exists());
    let unsaved: &[Tracking] = if is_marked || context.is_generated(folder) {
        &[Tracking::Changed]
    } else if context.is_named_like_output(folder) && is_in_build_folder(context, folder) {
        &[Tracking::Changed, Tracking::Untracked]
    } else if context.is_named_like_output(folder) || is_output_by_manifest(folder) {
        &[Tracking::Changed, Tracking::Untracked, Tracking::Unknown]
    } else {
        return false;
    };
    !world.git.listing(folder).has(folder, unsaved)
}

/// For a file that git does not track.
pub fn is_build_output(context: Context, file: &Path, tracking: Tracking) -> bool {
    let extension = &*file.extension().unwrap_or_default().to_string_lossy();
    let is_compiled = || ["js.map", "d.ts"].iter().any(|it| file.with_extension(it).exists());
    let is_usual = match tracking {
        Tracking::Ignored => {
            context.is_named_like_output(file)
                || PAGE_EXTENSIONS.contains(&extension)
                || extension == "js" && is_compiled()
        }
        Tracking::Unknown => is_in_build_folder(context, file),
        _ => BUNDLE_EXTENSIONS.contains(&extension) && is_in_build_folder(context, file),
    };
    (is_usual || context.is_generated(file) || is_executable(file)) && !context.must_be_kept(file)
}

fn is_in_build_folder(context: Context, path: &Path) -> bool {
    let mut own_part = path.ancestors().take_while(|it| !context.folders.lies_within(it));
    own_part.any(|it| {
        let name = it.file_name().unwrap_or_default().to_string_lossy();
        BUILD_FOLDERS.iter().any(|pattern| matches(pattern, &name))
            && context.is_named_like_output(it)
    })
}

/// Whether the manifest beside it has a build write it, or a clean-up remove it.
fn is_output_by_manifest(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let names_it = |command: &str| {
        let words = command.split([' ', '\t', '"', '\'', ':', '=', ',']);
        let mut after = words
            .skip_while(|word| !OUTPUT_WORDS.contains(&word.trim_start_matches(['@', '\t'])))
            .skip(1);
        after.any(|word| word.trim_start_matches("./").trim_end_matches(['/', '*']) == name)
    };
    let mut manifests =
        MANIFESTS.iter().filter_map(|manifest| small_text(&folder.with_file_name(manifest)));
    manifests.any(|text| {
        text.split(['\n', ';', '&', '|']).flat_map(|line| line.split("\",")).any(names_it)
    })
}

fn is_executable(file: &Path) -> bool {
    let mut start = [0; 4];
    open_regular(file).is_some_and(|mut it| it.read_exact(&mut start).is_ok())
        && start == *ELF_MAGIC
}
