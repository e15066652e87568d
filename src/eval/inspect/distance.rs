//! How far a condition is from holding, which guides a search and ranks offenders.
//!
//! It reads the program and not the formula, so it sees through `and`, `or`, `not` and `if`, and
//! into functions and stats that are comparisons themselves.

use std::collections::HashMap;

use crate::eval::program::{Binary, Code, Op, Program, Reg, Unary};
use crate::eval::run::Frame;

/// A tolerant `==` holds to within this part of its sides, or of a tenth where one of them is 0.
const TOLERANCE: f64 = 1e-6;
/// Added to the miss of an inequality, so that a search aims just inside it.
const MARGIN: f64 = 1e-5;
/// Deeper conditions count only as holding or not.
const MOST_DEPTH: usize = 200;

pub struct ConditionDistance {
    /// Each needs only earlier ones.
    nodes: Vec<Node>,
    /// The nodes that must all hold.
    parts: Vec<usize>,
    /// For each node, how far it is from being false, and from being true.
    distances: Vec<[f64; 2]>,
    /// For each node, which way it misses, if that is by an `==`.
    gaps: Vec<Option<f64>>,
    is_tolerant: bool,
}

#[derive(Clone, Copy)]
enum Node {
    /// Its result, and its sides.
    Comparison(Binary, Reg, [Reg; 2]),
    Not(usize),
    /// A condition, then, and otherwise.
    Choice([usize; 3]),
    Constant(bool),
    /// Any other number, which is true unless it is 0.
    Number(Reg),
    /// What the search cannot move, such as a test of the level.
    Fixed(Reg),
}

/// How one part of a condition stands.
#[derive(Clone, Copy)]
pub struct Miss {
    pub holds: bool,
    /// About the logarithm of the ratio of its sides. It is 0 if it holds exactly, has a sign for
    /// `==`, and is NaN for a fault.
    pub by: f64,
    /// Whether it hangs on one `==` that is not exact.
    pub is_gap: bool,
}

impl ConditionDistance {
    /// If it `is_tolerant`, an `==` may miss by a hair. `is_moved` says for each register whether a
    /// search can move it; without it, all can be moved.
    pub fn new(
        program: &Program,
        holds: Reg,
        is_tolerant: bool,
        is_moved: Option<&[bool]>,
    ) -> Self {
        let mut builder = Builder { program, is_moved, nodes: Vec::new(), known: HashMap::new() };
        let (mut waiting, mut parts) = (vec![builder.node(holds, 0)], Vec::new());
        while let Some(node) = waiting.pop() {
            match builder.nodes[node] {
                Node::Choice([first, second, otherwise])
                    if matches!(builder.nodes[otherwise], Node::Constant(false)) =>
                {
                    waiting
                        .extend([second, first].into_iter().filter(|part| !parts.contains(part)));
                }
                _ => parts.push(node),
            }
            waiting.sort_unstable();
            waiting.dedup();
        }
        let nodes = builder.nodes;
        Self {
            distances: vec![[0.0; 2]; nodes.len()],
            gaps: vec![None; nodes.len()],
            nodes,
            parts,
            is_tolerant,
        }
    }

    pub fn has_equality(&self) -> bool {
        self.nodes.iter().any(|node| matches!(node, Node::Comparison(Binary::Equal, ..)))
    }

    /// One for each part.
    pub fn misses(&mut self, frame: Frame) -> impl Iterator<Item = Miss> {
        for (index, &node) in self.nodes.iter().enumerate() {
            self.distances[index] = distances(node, frame, &self.distances, self.is_tolerant);
            self.gaps[index] = self.signed_gap(node, frame);
        }
        self.parts.iter().map(|&part| {
            let [_, to_true] = self.distances[part];
            Miss {
                holds: to_true == 0.0,
                by: self.gaps[part].unwrap_or(to_true),
                is_gap: self.gaps[part].is_some(),
            }
        })
    }

    /// Where all hangs on one `==` that is not exact, how far its left side is above its right.
    fn signed_gap(&self, node: Node, frame: Frame) -> Option<f64> {
        let is_fixed = |index: usize| matches!(self.nodes[index], Node::Fixed(_));
        match node {
            Node::Comparison(Binary::Equal, result, [a, b]) if frame.get(result) != 1.0 => {
                Some(gap(frame.get(a), frame.get(b)))
            }
            Node::Choice([condition, then, otherwise]) if is_fixed(condition) => {
                self.gaps[if self.distances[condition][1] == 0.0 { then } else { otherwise }]
            }
            _ => None,
        }
    }
}

struct Builder<'p> {
    program: &'p Program,
    /// For each register. Without it, all count as moved.
    is_moved: Option<&'p [bool]>,
    nodes: Vec<Node>,
    known: HashMap<Reg, usize>,
}

impl Builder<'_> {
    fn node(&mut self, reg: Reg, depth: usize) -> usize {
        let reg = self.bare(reg);
        if let Some(&known) = self.known.get(&reg) {
            return known;
        }
        let node = match (self.program.op(reg), self.comparison(reg)) {
            _ if depth > MOST_DEPTH => Node::Number(reg),
            (&Op::Constant(value), _) if !value.is_nan() => Node::Constant(value != 0.0),
            _ if self.is_moved.is_some_and(|it| !it[reg.index()]) => Node::Fixed(reg),
            (_, Some((_, [word, _]))) if self.program.is_text(word) => Node::Fixed(reg),
            (_, Some((op, [x, zero]))) if self.bare(zero) == Code::ZERO && self.is_condition(x) => {
                match op {
                    Binary::NotEqual => return self.node(x, depth + 1),
                    Binary::Equal => Node::Not(self.node(x, depth + 1)),
                    _ => Node::Comparison(op, reg, [x, zero]),
                }
            }
            (_, Some((op, sides))) => Node::Comparison(op, reg, sides),
            (&Op::Select(operands), _) => Node::Choice(operands.map(|it| self.node(it, depth + 1))),
            _ => Node::Number(reg),
        };
        self.nodes.push(node);
        *self.known.entry(reg).or_insert(self.nodes.len() - 1)
    }

    /// Whether it can only be 0 or 1, as far as its last choices tell.
    fn is_condition(&self, reg: Reg) -> bool {
        match *self.program.op(self.bare(reg)) {
            Op::Select([_, then, otherwise]) => {
                let is_plain = |it| {
                    [Code::ZERO, Code::ONE].contains(&self.bare(it))
                        || self.comparison(it).is_some()
                };
                is_plain(then) && is_plain(otherwise)
            }
            _ => self.comparison(reg).is_some(),
        }
    }

    fn comparison(&self, reg: Reg) -> Option<(Binary, [Reg; 2])> {
        use Binary::{Equal, Less, LessOrEqual, NotEqual};
        match *self.program.op(self.bare(reg)) {
            Op::Binary(op @ (Equal | NotEqual | Less | LessOrEqual), sides) => Some((op, sides)),
            _ => None,
        }
    }

    /// Past the operations that leave a truth as it is.
    fn bare(&self, mut reg: Reg) -> Reg {
        while let Op::Unary(Unary::Copy | Unary::Round15 | Unary::Single, inner) =
            *self.program.op(reg)
        {
            reg = inner;
        }
        reg
    }
}

/// How far the node is from being false, and from being true.
fn distances(node: Node, frame: Frame, earlier: &[[f64; 2]], is_tolerant: bool) -> [f64; 2] {
    let by_truth = |is_true: bool, far: f64| if is_true { [far, 0.0] } else { [0.0, far] };
    match node {
        Node::Comparison(op, result, sides) => {
            let [a, b] = sides.map(|side| frame.get(side));
            let far = gap(a, b).abs();
            let size = if a == 0.0 || b == 0.0 { 0.1 } else { a.abs().min(b.abs()) };
            let is_near = is_tolerant && op == Binary::Equal && (a - b).abs() <= TOLERANCE * size;
            if far.is_nan() {
                [far; 2]
            } else {
                by_truth(is_near || frame.get(result) != 0.0, far + MARGIN)
            }
        }
        Node::Not(inner) => [earlier[inner][1], earlier[inner][0]],
        Node::Choice([condition, ..]) if earlier[condition][0].is_nan() => [f64::NAN; 2],
        Node::Choice([condition, then, otherwise]) => {
            let [to_otherwise, to_then] = earlier[condition];
            if earlier[if to_then == 0.0 { then } else { otherwise }][0].is_nan() {
                return [f64::NAN; 2];
            }
            // `min` passes over the NaN of a branch that is not taken.
            [0, 1].map(|wanted| {
                f64::min(to_then + earlier[then][wanted], to_otherwise + earlier[otherwise][wanted])
            })
        }
        Node::Constant(is_true) => by_truth(is_true, f64::INFINITY),
        Node::Number(reg) if frame.get(reg).is_finite() => by_truth(frame.get(reg) != 0.0, 1.0),
        Node::Fixed(reg) if frame.get(reg).is_finite() => {
            by_truth(frame.get(reg) != 0.0, f64::INFINITY)
        }
        Node::Number(_) | Node::Fixed(_) => [f64::NAN; 2],
    }
}

/// How far `a` is above `b`. It is relative, so that goals of all sizes weigh alike, and it still
/// leads the right way across 0.
fn gap(a: f64, b: f64) -> f64 {
    let size = if a == 0.0 || b == 0.0 { 1.0 } else { a.abs().max(b.abs()).min(1.0) };
    let gap = libm::asinh(a / size) - libm::asinh(b / size);
    if gap.is_finite() { gap } else { f64::NAN }
}
