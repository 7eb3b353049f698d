//! Checks the dependencies between the files of `src`, excluding test-only code.
//!
//! The scan works on tokens rather than a syntax tree, so it also finds the paths in macro bodies.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::iter::Peekable;
use std::path::{Path, PathBuf};

use pathfinding::directed::strongly_connected_components::strongly_connected_components;
use proc_macro2::{Delimiter, TokenStream, TokenTree, token_stream};

/// Each layer, with the other layers that it may import. `lib.rs` may import all of them.
const LAYERS: &[(&str, &[&str])] = &[
    ("base", &[]),
    ("lang", &["base"]),
    ("task", &["base"]),
    ("search", &["base", "task"]),
    ("heuristics", &["base", "task", "search"]),
    ("compile", &["base", "lang", "task"]),
    ("solver", &["base", "lang", "task", "search", "heuristics", "compile"]),
    ("cli", &["base", "lang", "solver"]),
    ("main", &[]),
];
const CLI_ONLY_IDENTIFIERS: &[&str] = &["print", "println", "eprint", "eprintln", "stdin", "clap", "clap_complete"];
const TEST_ONLY_DIRECTORY: &str = "solver/differential";

/// The segments of a path from the crate root.
type ItemPath = Vec<String>;
type Tokens = Peekable<token_stream::IntoIter>;

#[derive(Default)]
struct SourceFile {
    /// Relative to `src`.
    path: PathBuf,
    used_paths: Vec<ItemPath>,
    identifiers: BTreeSet<String>,
}

impl SourceFile {
    /// Records the paths and identifiers in `stream`, which is code of `module`.
    fn scan_tokens(&mut self, stream: TokenStream, module: &[String]) {
        let mut tokens = stream.into_iter().peekable();
        while let Some(token) = tokens.next() {
            match token {
                // Skips the item that has the attribute.
                _ if is_group(&token, Delimiter::Bracket) && token.to_string().replace(' ', "") == "[cfg(test)]" => {
                    tokens.find(|token| is_punctuation(token, ';') || is_group(token, Delimiter::Brace));
                }
                TokenTree::Group(group) => self.scan_tokens(group.stream(), module),
                // A visibility such as `pub(in crate::lang)` is not an import.
                TokenTree::Ident(keyword) if keyword == "pub" => {
                    tokens.next_if(|token| is_group(token, Delimiter::Parenthesis));
                }
                TokenTree::Ident(keyword) if keyword == "mod" => {
                    if let Some(name) = tokens.next()
                        && let Some(TokenTree::Group(body)) = tokens.next()
                    {
                        self.scan_tokens(body.stream(), &[module, &[name.to_string()]].concat());
                    }
                }
                TokenTree::Ident(name) => self.scan_path(name.to_string(), &mut tokens, module.to_vec()),
                _ => {}
            }
        }
    }

    /// Records the path, or tree of paths, that continues from `path` with `segment` and then `tokens`.
    fn scan_path(&mut self, segment: String, tokens: &mut Tokens, mut path: ItemPath) {
        match segment.as_str() {
            "crate" => path.clear(),
            "super" => path.truncate(path.len() - 1),
            "self" => {}
            _ => path.push(segment.clone()),
        }
        self.identifiers.insert(segment);
        let mut consume_colon = || tokens.next_if(|token| is_punctuation(token, ':')).is_some();
        if !(consume_colon() && consume_colon()) {
            return self.used_paths.push(path);
        }
        match tokens.next() {
            Some(TokenTree::Ident(name)) => self.scan_path(name.to_string(), tokens, path),
            Some(TokenTree::Group(group)) => self.scan_tokens(group.stream(), &path),
            _ => self.used_paths.push(path),
        }
    }
}

fn is_punctuation(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punctuation) if punctuation.as_char() == character)
}

fn is_group(token: &TokenTree, delimiter: Delimiter) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == delimiter)
}

/// Returns the files of `src` by their module path.
fn scan_sources() -> BTreeMap<ItemPath, SourceFile> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut files = BTreeMap::new();
    let mut pending = vec![PathBuf::new()];
    while let Some(path) = pending.pop() {
        let absolute_path = root.join(&path);
        if absolute_path.is_dir() && path != Path::new(TEST_ONLY_DIRECTORY) {
            pending.extend(fs::read_dir(absolute_path).unwrap().map(|entry| path.join(entry.unwrap().file_name())));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let mut module: ItemPath = path.with_extension("").iter().map(|name| name.display().to_string()).collect();
            module.pop_if(|name| name == "mod" || name == "lib");
            let mut file = SourceFile { path, ..SourceFile::default() };
            file.scan_tokens(fs::read_to_string(absolute_path).unwrap().parse().unwrap(), &module);
            files.insert(module, file);
        }
    }
    files
}

/// Returns the other files that each file imports. A path imports the file of its longest prefix that is a module.
fn build_import_graph() -> BTreeMap<PathBuf, BTreeSet<PathBuf>> {
    let files = scan_sources();
    let find_file = |path: &ItemPath| (0..=path.len()).rev().find_map(|len| files.get(&path[..len])).unwrap();
    let mut graph = BTreeMap::new();
    for file in files.values() {
        let mut imports: BTreeSet<_> = file.used_paths.iter().map(|path| find_file(path).path.clone()).collect();
        imports.remove(&file.path);
        graph.insert(file.path.clone(), imports);
    }
    assert!(graph[Path::new("lib.rs")].contains(Path::new("cli/mod.rs")), "the scan missed a known import");
    graph
}

/// Returns the top-level directory of `path`, or the stem of a top-level file.
fn get_layer(path: &Path) -> &str {
    path.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs")
}

#[test]
fn imports_follow_layer_order() {
    let mut violations = Vec::new();
    for (path, imports) in build_import_graph() {
        let layer = get_layer(&path);
        if layer == "lib" {
            continue;
        }
        let Some((_, allowed_layers)) = LAYERS.iter().find(|(name, _)| *name == layer) else {
            panic!("`LAYERS` has no entry for `{layer}`");
        };
        for import in &imports {
            if get_layer(import) != layer && !allowed_layers.contains(&get_layer(import)) {
                violations.push(format!("{} imports {}", path.display(), import.display()));
            }
        }
    }
    assert!(violations.is_empty(), "imports that `LAYERS` does not allow: {violations:#?}");
}

#[test]
fn imports_have_no_cycles() {
    let graph = build_import_graph();
    let paths: Vec<_> = graph.keys().collect();
    let mut cycles = strongly_connected_components(&paths, |&path| &graph[path]);
    cycles.retain(|component| component.len() > 1);
    assert!(cycles.is_empty(), "groups of files that import each other: {cycles:#?}");
}

#[test]
fn only_cli_uses_standard_streams_and_clap() {
    let mut violations = Vec::new();
    for file in scan_sources().values().filter(|file| !matches!(get_layer(&file.path), "cli" | "main")) {
        for &identifier in CLI_ONLY_IDENTIFIERS {
            if file.identifiers.contains(identifier) {
                violations.push(format!("{} uses `{identifier}`", file.path.display()));
            }
        }
    }
    assert!(violations.is_empty(), "uses outside src/cli and src/main.rs: {violations:#?}");
}
