//! Random well-typed handlers, from the rules in `grammar/`.
//!
//! `[sort]` starts the rules for one sort of expression or statement. Each is a weight and a
//! template, and the first is the simplest. In a template:
//!
//! | | |
//! |---|---|
//! | `#sort` | anything of that sort |
//! | `@sort` | a variable of that sort |
//! | `$a` | a new name |
//! | `~a:sort` | from here to the template's end, `$a` is a variable of that sort |
//! | `^` between spaces | a function starts, so no loop outside it can be left |
//! | `!` first, in `world.txt` | not for steps |
//!
//! A sort with a `let` line has two variables that last for the whole handler. That line gives
//! their first value, and `show` prints them at the end.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use xxhash_rust::xxh64::xxh64;

use crate::harness::Program;

type Name = &'static str;

enum Piece {
    Text(&'static str),
    Hole(Name),
    Variable(Name),
    Fresh(Name),
    Declare(Name, Name),
    Function,
}

struct Rule {
    weight: usize,
    template: &'static str,
    suits_steps: bool,
    pieces: Vec<Piece>,
}

#[derive(Default)]
struct Sort {
    rules: Vec<Rule>,
    first_value: Option<&'static str>,
    show: &'static str,
}

static GRAMMAR: LazyLock<BTreeMap<Name, Sort>> = LazyLock::new(|| {
    let (mut sorts, mut name) = (BTreeMap::<Name, Sort>::new(), "");
    for (file, has_marks) in [("language", false), ("world", true)] {
        let path = format!("{}/tests/native/grammar/{file}.txt", env!("CARGO_MANIFEST_DIR"));
        let file: &str = std::fs::read_to_string(path).unwrap().leak();
        for line in file.lines().filter(|line| !line.is_empty() && !line.starts_with("//")) {
            let Some((head, rest)) = line.split_once(' ') else {
                name = line.trim_matches(['[', ']']);
                continue;
            };
            let sort = sorts.entry(name).or_default();
            let for_rules = rest.strip_prefix('!').filter(|_| has_marks);
            match head {
                "let" => sort.first_value = Some(rest),
                "show" => sort.show = rest,
                weight => sort.rules.push(Rule {
                    weight: weight.parse().unwrap(),
                    template: rest,
                    suits_steps: for_rules.is_none(),
                    pieces: pieces(for_rules.unwrap_or(rest)),
                }),
            }
        }
    }
    sorts
});

fn pieces(mut template: &'static str) -> Vec<Piece> {
    let word = |text: &'static str| {
        text.split_at(
            text.find(|c: char| !c.is_ascii_lowercase() && c != '_').unwrap_or(text.len()),
        )
    };
    let mut pieces = Vec::new();
    while let Some(first) = template.chars().next() {
        let (name, after) = word(&template[first.len_utf8()..]);
        let piece;
        (piece, template) = match first {
            ' ' if template.starts_with(" ^ ") => (Piece::Function, &template[2..]),
            '#' => (Piece::Hole(name), after),
            '@' => (Piece::Variable(name), after),
            '$' if !name.is_empty() => (Piece::Fresh(name), after),
            '~' if !name.is_empty() => {
                let (sort, after) = word(&after[1..]);
                (Piece::Declare(name, sort), after)
            }
            _ => (Piece::Text(&template[..template.len() - after.len()]), after),
        };
        pieces.push(piece);
    }
    pieces
}

#[derive(Clone)]
enum Tree {
    Text(String),
    Made(Name, Vec<Tree>),
}

struct Generator {
    /// Each program favours a few rules, so that they meet each other often.
    seed: u64,
    random: ChaCha8Rng,
    is_step: bool,
    /// The variables in scope, with their sorts.
    scope: Vec<(Name, String)>,
    names: u32,
}

impl Generator {
    fn variables(&self, sort: Name) -> Vec<String> {
        let lasting = GRAMMAR.get(sort).and_then(|sort| sort.first_value).map(|_| [0, 0, 1]);
        let lasting = lasting.into_iter().flatten().map(|at| format!("{sort}{at}"));
        let inner = self.scope.iter().filter(|(own, _)| *own == sort).map(|(_, name)| name.clone());
        inner.clone().chain(inner).chain(lasting).collect()
    }

    /// `size` is about how many more rules may be used.
    fn make(&mut self, sort: Name, size: u32) -> Tree {
        let holes = |rule: &Rule| {
            rule.pieces.iter().filter(|it| matches!(it, Piece::Hole(_))).count() as u32
        };
        let fits = |rule: &&Rule| {
            let is_missing =
                |it: &Piece| matches!(it, Piece::Variable(of) if self.variables(of).is_empty());
            (rule.suits_steps || !self.is_step)
                && (size > 0 || holes(rule) == 0)
                && !rule.pieces.iter().any(is_missing)
        };
        let all = &GRAMMAR.get(sort).unwrap_or_else(|| panic!("there is no sort {sort}")).rules;
        let lots = all.iter().filter(fits).flat_map(|rule| {
            let is_favoured = xxh64(rule.template.as_bytes(), self.seed).is_multiple_of(12);
            std::iter::repeat_n(rule, rule.weight * if is_favoured { 20 } else { 1 })
        });
        let rule = Vec::from_iter(lots).choose(&mut self.random).copied().unwrap_or(&all[0]);

        let (outer, number) = (self.scope.clone(), self.names);
        self.names += 1;
        let share = size.saturating_sub(1).div_ceil(holes(rule).max(1));
        let mut parts = Vec::new();
        for piece in &rule.pieces {
            match *piece {
                Piece::Text(text) => parts.push(Tree::Text(text.into())),
                // A statement with no room for an operand would do next to nothing.
                Piece::Hole("do") if size > 2 => parts.push(self.make("do", share.max(2))),
                Piece::Hole(sort) => parts.push(self.make(sort, share)),
                Piece::Variable(sort) => {
                    let name = self.variables(sort).choose(&mut self.random).cloned();
                    parts.extend(name.map(Tree::Text));
                }
                Piece::Fresh(name) => parts.push(Tree::Text(format!("{name}{number}"))),
                Piece::Declare(name, sort) => self.scope.push((sort, format!("{name}{number}"))),
                Piece::Function => self.scope.retain(|(sort, _)| *sort != "loop"),
            }
        }
        self.scope = outer;
        Tree::Made(sort, parts)
    }
}

impl Tree {
    fn text(&self) -> String {
        match self {
            Tree::Text(text) => text.clone(),
            Tree::Made("do", parts) => parts.iter().map(Tree::text).collect::<String>() + "\n",
            Tree::Made(_, parts) => parts.iter().map(Tree::text).collect(),
        }
    }

    /// Each tree that has one part replaced by the simplest of its sort.
    fn simpler(&self) -> Vec<Tree> {
        let Tree::Made(sort, parts) = self else { return Vec::new() };
        let text = |piece: &Piece| if let Piece::Text(text) = piece { Some(*text) } else { None };
        let simplest: Option<String> = GRAMMAR[sort].rules[0].pieces.iter().map(text).collect();
        let mut trees = Vec::from_iter(simplest.map(Tree::Text));
        for (at, part) in parts.iter().enumerate() {
            trees.extend(part.simpler().into_iter().map(|part| {
                let mut parts = parts.clone();
                parts[at] = part;
                Tree::Made(sort, parts)
            }));
        }
        trees
    }
}

#[derive(Clone)]
pub struct Generated {
    seed: u64,
    is_step: bool,
    tree: Tree,
}

impl Generated {
    pub fn new(seed: u64) -> Generated {
        let (mut random, is_step) = (ChaCha8Rng::seed_from_u64(seed), seed.is_multiple_of(10));
        let size = 8 << random.random_range(0..6);
        let tree =
            Generator { seed, random, is_step, scope: Vec::new(), names: 0 }.make("body", size);
        Generated { seed, is_step, tree }
    }

    pub fn program(&self) -> Program {
        let (body, mut before, mut after) = (self.tree.text(), String::new(), String::new());
        for (sort, Sort { first_value, show, .. }) in &*GRAMMAR {
            for name in [0, 1].map(|at| format!("{sort}{at}")) {
                if let Some(value) = first_value.filter(|_| body.contains(&name)) {
                    before += &format!("let {name} = {value};\n");
                    after += &format!("{}\n", show.replace('@', &name));
                }
            }
        }
        Program { source: before + &body + &after, is_step: self.is_step, seed: self.seed }
    }

    /// Shorter programs that are much like this one, the shortest first.
    pub fn simpler(&self) -> Vec<Generated> {
        let mut trees = self.tree.simpler();
        let length = self.tree.text().len();
        trees.retain(|tree| tree.text().len() < length);
        trees.sort_by_cached_key(|tree| tree.text().len());
        trees.into_iter().map(|tree| Generated { tree, ..*self }).collect()
    }
}
