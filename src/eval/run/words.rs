//! The way back from a register that holds a word's id to the word as it is written.

use super::frame::Frame;
use super::machine::Machine;
use crate::diagnostic::Name;
use crate::eval::program::{Instance, Op, Reg};
use crate::eval::random::Dice;

/// The words of a text over some levels, each with the row from which it holds. A fault gives the
/// empty word.
pub fn words_by_row(machine: &mut Machine, text: Reg, levels: &[f64]) -> Vec<(usize, String)> {
    let mut ids = vec![0.0; levels.len()];
    machine.fill(levels, std::iter::once(text), &mut ids);
    let (instance, dice, mut words) = (machine.instance().clone(), machine.dice(), Vec::new());
    for (row, id) in ids.iter().enumerate() {
        if row == 0 || id.to_bits() != ids[row - 1].to_bits() {
            let word =
                id.is_finite().then(|| word_in(machine.at(levels[row]), text, &instance, dice));
            words.push((row, word.flatten().unwrap_or_default().text.trim().into()));
        }
    }
    words
}

/// The word in a register of one of the instance's programs. `None` where there is a fault.
pub fn word_in(frame: Frame, mut reg: Reg, instance: &Instance, dice: Dice) -> Option<Name> {
    let of_member = |member: &Instance, read: usize, level: f64| {
        let mut machine = Machine::new(member.clone(), dice);
        let frame = member.program().reaches(level).then(|| machine.at(level))?;
        word_in(frame, member.wanted(read).value, member, dice)
    };
    loop {
        reg = match *frame.program().op(reg) {
            Op::Word(index) => {
                let Name { text, span } = &instance.words[index].written;
                return Some(Name::new(text, instance.own_span(*span)));
            }
            Op::Member { role, read, level } => {
                return of_member(&instance.members.get(role)?.instance, read, frame.get(level));
            }
            Op::Group(foreign, level) => {
                let link = &instance.groups[foreign.index];
                return of_member(link.target()?, 0, link.level_for(frame.get(level)));
            }
            _ => frame.operands_used(reg).last()?,
        };
    }
}
