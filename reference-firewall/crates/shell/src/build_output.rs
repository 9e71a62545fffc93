//! What a build or a tool makes again. A name alone decides only where tools own that name.

use std::io::Read;
use std::path::Path;

use firewall_base::glob::matches;

use crate::disk::{open_regular, small_text};
use crate::git::tracking::Tracking;
use crate::machine::Machine;
use crate::marks::among;

/// Tools put one of these in the folders that they make.
const TOOL_MARKERS: [&str; 4] = ["CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt", "build.ninja"];
/// Of the names for output, those under which people keep nothing by hand.
const BUILD_FOLDERS: &str =
    "dist dist-* build build-* _build cmake-build-* target obj coverage _site";
const BUNDLE_ENDINGS: &str = "js mjs cjs ts css html map json wasm whl gz tgz zip jar war d";
const PAGE_ENDINGS: &str = "html css map";
const MANIFESTS: [&str; 6] =
    ["package.json", "tsconfig.json", "Makefile", "makefile", "justfile", "Cargo.toml"];
/// In a manifest, what follows one of these on its line is a build's output.
const OUTPUT_WORDS: &str =
    "rm rimraf $(RM) outDir --outDir --outdir --out-dir --output-dir declarationDir";
const EXECUTABLE: &[u8; 4] = b"\x7fELF";

impl Machine<'_> {
    pub fn is_disposable(&self, path: &Path) -> bool {
        self.lists.disposable.cover_apart(path, self.site)
    }

    /// For what is not on the kernel's disk.
    pub fn has_name_of_output(&self, path: &Path) -> bool {
        self.is_generated(path)
            || self.is_disposable(path)
            || self.lists.generated_if_ignored.cover_apart(path, self.site) && !self.is_kept(path)
    }

    pub fn is_generated(&self, path: &Path) -> bool {
        self.lists.generated.cover_apart(path, self.site) && !self.is_kept(path)
    }

    /// The policy says outright that it is not disposable.
    fn is_kept(&self, path: &Path) -> bool {
        self.lists.disposable.except(path, self.site)
    }

    /// Whether that holds for all that is in this folder.
    pub fn is_made_again(&mut self, folder: &Path) -> bool {
        if self.is_disposable(folder) || self.is_kept(folder) {
            return self.is_disposable(folder);
        }
        // A build in the source folder leaves its marker there too.
        let is_marked = TOOL_MARKERS.iter().any(|marker| folder.join(marker).is_file())
            && !["CMakeLists.txt", "meson.build", "pyproject.toml", ".git"]
                .iter()
                .any(|it| folder.join(it).exists());
        let unsaved: &[Tracking] = if is_marked || self.is_generated(folder) {
            &[Tracking::Changed]
        } else if self.has_name_of_output(folder) && self.is_in_build_folder(folder) {
            &[Tracking::Changed, Tracking::Untracked]
        } else if self.has_name_of_output(folder) || is_output_by_manifest(folder) {
            &[Tracking::Changed, Tracking::Untracked, Tracking::Unknown]
        } else {
            return false;
        };
        !self.listing(folder).has(folder, unsaved)
    }

    /// For a file that git does not track.
    pub fn is_build_output(&self, file: &Path, tracking: Tracking) -> bool {
        let ending = file.extension().unwrap_or_default().to_string_lossy();
        let is_compiled = || ["js.map", "d.ts"].iter().any(|it| file.with_extension(it).exists());
        let is_usual = match tracking {
            Tracking::Ignored => {
                self.has_name_of_output(file)
                    || among(&ending, PAGE_ENDINGS)
                    || ending == "js" && is_compiled()
            }
            Tracking::Unknown => self.is_in_build_folder(file),
            _ => among(&ending, BUNDLE_ENDINGS) && self.is_in_build_folder(file),
        };
        (is_usual || self.is_generated(file) || is_executable(file)) && !self.is_kept(file)
    }

    fn is_in_build_folder(&self, path: &Path) -> bool {
        let mut own_part = path.ancestors().take_while(|it| !self.site.lies_within(it));
        own_part.any(|it| {
            let name = it.file_name().unwrap_or_default().to_string_lossy();
            BUILD_FOLDERS.split(' ').any(|pattern| matches(pattern, &name))
                && self.has_name_of_output(it)
        })
    }
}

/// Whether the manifest beside it has a build write it, or a clean-up remove it.
fn is_output_by_manifest(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let names_it = |command: &str| {
        let words = command.split([' ', '\t', '"', '\'', ':', '=', ',']);
        let mut after = words
            .skip_while(|word| !among(word.trim_start_matches(['@', '\t']), OUTPUT_WORDS))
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
        && start == *EXECUTABLE
}
