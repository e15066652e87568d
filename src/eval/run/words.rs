//! The way back from a register that holds a word's id to the word as it is written.

use super::frame::Frame;
use super::machine::Machine;
use crate::diagnostic::Name;
use crate::eval::program::{Instance, Op, Reg};
use crate::eval::random::Dice;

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
