//! What each file of a crate names, resolved to the file that defines it. Test code is left out.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{Item, ItemUse, UseTree, Visibility};

type Path = Vec<String>;

pub struct Import {
    /// The module of the importing file, such as `roll::decide::gate`.
    pub from: Path,
    pub target: Target,
}

pub enum Target {
    Module(Path),
    Item {
        file: Path,
        name: String,
    },
    /// A path in another crate.
    External(Path),
}

/// `read` gives a file of the source folder.
pub fn imports(read: &dyn Fn(&str) -> Option<String>) -> Vec<Import> {
    let mut tree = Tree::default();
    tree.load(Vec::new(), read);
    let named = tree.0.iter().flat_map(|(from, file)| file.named.iter().map(move |path| (from, path)));
    named.map(|(from, path)| Import { from: from.clone(), target: tree.resolve(from, path) }).collect()
}

#[derive(Default)]
struct Tree(BTreeMap<Path, File>);

#[derive(Default)]
struct File {
    /// What `use` brings into scope, by its name there.
    aliases: BTreeMap<String, Path>,
    globs: Vec<Path>,
    defined: BTreeSet<String>,
    /// Every path in it, but for those that it only exports again.
    named: BTreeSet<Path>,
}

impl Tree {
    fn load(&mut self, module: Path, read: &dyn Fn(&str) -> Option<String>) {
        let stem = if module.is_empty() { "lib".into() } else { module.join("/") };
        let text = read(&format!("{stem}.rs")).or_else(|| read(&format!("{stem}/mod.rs"))).expect(&stem);
        let mut syntax = syn::parse_file(&text).expect(&stem);
        let mut file = File::default();
        syntax.items.retain(|item| !item.to_token_stream().to_string().starts_with("# [cfg (test)]"));
        for item in &syntax.items {
            match item {
                Item::Mod(child) if child.content.is_none() => {
                    self.load(join(&module, &[child.ident.to_string()]), read)
                }
                item => file.defined.extend(name_of(item)),
            }
        }
        file.visit_file_mut(&mut syntax);
        file.scan(syntax.to_token_stream());
        self.0.insert(module, file);
    }

    fn resolve(&self, from: &Path, path: &[String]) -> Target {
        let mut module = from.clone();
        for (index, name) in path.iter().enumerate() {
            let (file, rest) = (&self.0[&module], &path[index + 1..]);
            let child = Some(join(&module, &path[index..=index])).filter(|child| self.0.contains_key(child));
            // A function may have the name of the module that it is exported from.
            let applies = |alias: &&Path| if child.is_some() { rest.is_empty() } else { alias[0] != *name };
            let alias = file.aliases.get(name).filter(applies);
            match (name.as_str(), alias, child) {
                ("crate", ..) => module.clear(),
                ("super", ..) => drop(module.pop()),
                ("self", ..) => {}
                (_, Some(alias), _) => return self.resolve(&module, &join(alias, rest)),
                (_, None, Some(child)) => module = child,
                _ if index == 0 && !file.defined.contains(name) => return Target::External(path.to_vec()),
                _ => return Target::Item { file: self.definer(module, name), name: name.clone() },
            }
        }
        Target::Module(module)
    }

    fn definer(&self, module: Path, name: &str) -> Path {
        if self.0[&module].defined.contains(name) {
            return module;
        }
        let globbed = self.0[&module].globs.iter().find_map(|glob| match self.resolve(&module, glob) {
            Target::Module(source) if self.0[&source].defined.contains(name) => Some(source),
            _ => None,
        });
        globbed.unwrap_or(module)
    }
}

impl VisitMut for File {
    /// Takes the tree out of the syntax, so that `scan` sees only paths in code.
    fn visit_item_use_mut(&mut self, item: &mut ItemUse) {
        let tree = std::mem::replace(&mut item.tree, syn::parse_quote!({}));
        // `::name` is another crate, whatever else has that name here.
        let root = item.leading_colon.map(|_| "::".to_owned());
        self.add_use(root.into_iter().collect(), &tree, matches!(item.vis, Visibility::Inherited));
        visit_mut::visit_item_use_mut(self, item);
    }
}

impl File {
    fn add_use(&mut self, mut path: Path, tree: &UseTree, is_import: bool) {
        let (original, alias) = match tree {
            UseTree::Path(step) => return self.add_use(join(&path, &[step.ident.to_string()]), &step.tree, is_import),
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.add_use(path.clone(), tree, is_import));
            }
            UseTree::Glob(_) => {
                self.named.extend(is_import.then(|| path.clone()));
                return self.globs.push(path);
            }
            UseTree::Name(name) => (&name.ident, &name.ident),
            UseTree::Rename(rename) => (&rename.ident, &rename.rename),
        };
        path.extend((original != "self").then(|| original.to_string()));
        let alias = if alias == "self" { path[path.len() - 1].clone() } else { alias.to_string() };
        self.named.extend(is_import.then(|| path.clone()));
        self.aliases.insert(alias, path);
    }

    /// By tokens, because macros' arguments are not parsed.
    fn scan(&mut self, tokens: TokenStream) {
        let (mut path, mut colons) = (Path::new(), 0);
        for token in tokens.into_iter().map(Some).chain([None]) {
            match &token {
                Some(TokenTree::Punct(mark)) if mark.as_char() == ':' => {
                    colons += 1;
                    continue;
                }
                Some(TokenTree::Ident(name)) if colons == 2 && !path.is_empty() => path.push(name.to_string()),
                _ => {
                    self.named.extend(Some(std::mem::take(&mut path)).filter(|path| path.len() > 1));
                    match token {
                        Some(TokenTree::Ident(name)) if colons == 2 => path = vec!["::".into(), name.to_string()],
                        Some(TokenTree::Ident(name)) => path.push(name.to_string()),
                        Some(TokenTree::Group(group)) => self.scan(group.stream()),
                        _ => {}
                    }
                }
            }
            colons = 0;
        }
    }
}

fn name_of(item: &Item) -> Option<String> {
    let name = match item {
        Item::Const(item) => &item.ident,
        Item::Enum(item) => &item.ident,
        Item::Fn(item) => &item.sig.ident,
        Item::Mod(item) => &item.ident,
        Item::Static(item) => &item.ident,
        Item::Struct(item) => &item.ident,
        Item::Trait(item) => &item.ident,
        Item::Type(item) => &item.ident,
        _ => return None,
    };
    Some(name.to_string())
}

fn join(head: &[String], tail: &[String]) -> Path {
    [head, tail].concat()
}
