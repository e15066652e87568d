//! Which cells read which, and an order in which they can be computed.
//!
//! A column of running sums names most cells many times over, so no walk here lists a range's cells.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use crate::syntax::book::Book;

#[derive(Debug)]
pub struct Formulas {
    pub book: Book,
    /// The cells that have a formula, each after all that it reads.
    pub order: Vec<usize>,
    /// A cell of each circle of references.
    pub circular: HashSet<usize>,
    /// The cells that were saved without a result, and have been given one.
    pub computed: Vec<usize>,
}

/// A set of cells that only shrinks, and finds the first of a range at once.
struct Remaining {
    /// For each cell, itself while it remains, and then some later one.
    next: Vec<usize>,
}

impl Remaining {
    fn new(book: &Book, is_member: impl Fn(usize) -> bool) -> Self {
        let count = book.cells.len();
        Self {
            next: (0..=count).map(|it| it + usize::from(it < count && !is_member(it))).collect(),
        }
    }

    fn first_in(&mut self, range: &Range<usize>) -> Option<usize> {
        let mut cell = range.start;
        while self.next[cell] != cell {
            self.next[cell] = self.next[self.next[cell]];
            cell = self.next[cell];
        }
        (cell < range.end).then_some(cell)
    }

    fn remove(&mut self, cell: usize) {
        self.next[cell] = cell + 1;
    }
}

impl Formulas {
    pub fn new(book: Book) -> Self {
        enum Task {
            Visit(Range<usize>),
            Finish(usize),
        }
        let mut unfinished = Remaining::new(&book, |cell| book.cells[cell].formula.is_some());
        let (mut order, mut circular) = (Vec::new(), HashSet::new());
        let mut is_begun = vec![false; book.cells.len()];
        let mut tasks = vec![Task::Visit(0..book.cells.len())];
        while let Some(task) = tasks.pop() {
            match task {
                Task::Finish(cell) => {
                    unfinished.remove(cell);
                    order.push(cell);
                }
                Task::Visit(cells) => {
                    let Some(cell) = unfinished.first_in(&cells) else { continue };
                    tasks.push(Task::Visit(cell + 1..cells.end));
                    if std::mem::replace(&mut is_begun[cell], true) {
                        unfinished.remove(cell);
                        circular.insert(cell);
                    } else {
                        tasks.push(Task::Finish(cell));
                        tasks.extend(book.read_by(cell).map(Task::Visit));
                    }
                }
            }
        }
        Self { book, order, circular, computed: Vec::new() }
    }

    /// The other cells whose formulas read any of these, directly or not, in order.
    pub fn reached_by(&self, changed: &[usize]) -> Vec<usize> {
        let mut reached = Marked::new(&self.book);
        changed.iter().for_each(|&cell| reached.insert(cell));
        // In a circle, a cell comes before one that it reads.
        for _ in 0..=self.circular.len() {
            let before = reached.cells.len();
            for &cell in &self.order {
                let reads_anything = self.book.formula(cell).is_some_and(|it| it.reads_anything);
                if reads_anything || reached.read_by(cell).is_some() {
                    reached.insert(cell);
                }
            }
            if reached.cells.len() == before {
                break;
            }
        }
        changed.iter().for_each(|&cell| reached.is_marked[cell] = false);
        self.order.iter().copied().filter(|&cell| reached.is_marked[cell]).collect()
    }

    /// The cells that these read, directly or not. The nearer ones come first.
    pub fn behind(&self, cells: impl IntoIterator<Item = usize>, most: usize) -> Vec<usize> {
        let (mut unseen, mut found) = (Remaining::new(&self.book, |_| true), Vec::new());
        let mut waiting = std::collections::VecDeque::from_iter(cells);
        while let Some(reader) = waiting.pop_front() {
            for run in self.book.read_by(reader) {
                while let Some(cell) = unseen.first_in(&run).filter(|_| found.len() < most) {
                    unseen.remove(cell);
                    found.push(cell);
                    waiting.push_back(cell);
                }
            }
        }
        found
    }
}

/// A set of cells that only grows.
pub struct Marked<'b> {
    book: &'b Book,
    cells: BTreeSet<usize>,
    is_marked: Vec<bool>,
}

impl<'b> Marked<'b> {
    pub fn new(book: &'b Book) -> Self {
        Self { book, cells: BTreeSet::new(), is_marked: vec![false; book.cells.len()] }
    }

    pub fn insert(&mut self, cell: usize) {
        self.is_marked[cell] = true;
        self.cells.insert(cell);
    }

    /// One of them that the cell's formula names.
    pub fn read_by(&self, cell: usize) -> Option<usize> {
        let first_in = |run: Range<usize>| match run.len() {
            1 => self.is_marked[run.start].then_some(run.start),
            _ => self.cells.range(run).next().copied(),
        };
        (!self.cells.is_empty()).then(|| self.book.read_by(cell).find_map(first_in))?
    }
}
