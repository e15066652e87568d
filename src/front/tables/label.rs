//! What a row's name says of whether the row sums up others.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::heading::name_for;

/// In the main languages, as [`name_for`] spells them.
const TOTALS: &str = "total totals subtotal sub_total grand_total sum totaux sous_total somme totale \
    totales suma summa summe gesamt gesamtsumme insgesamt zwischensumme totaal totalt razem celkem \
    toplam итого итог всего сумма разом 合計 総計 小計 合计 总计 總計 小计 합계 총계 소계";
const MEANS: &str = "average averages avg mean median moyenne media média promedio durchschnitt \
    mittelwert mittel gemiddelde medel średnia průměr ortalama среднее середнє 平均 平均値 平均值 평균";
const EXTREMES: &str = "min max minimum maximum mínimo máximo minimo massimo lowest highest \
    мин макс минимум максимум 最小 最大 最小値 最大値 最小值 最大值 최소 최대";

#[derive(Clone, Copy, PartialEq)]
pub enum Word {
    Total,
    /// Many of these also mean a medium size.
    Mean,
    /// `Max` is a name too.
    Extreme,
}

#[derive(Default)]
pub struct Label {
    /// What the whole name is a word for.
    pub word: Option<Word>,
    /// It has such a word among others, as `Total HP` does, or ends with a colon.
    pub has_hint: bool,
    /// Whether it starts with a capital, and whether it has any small letter.
    pub case: [bool; 2],
}

impl Label {
    pub fn of(name: &str) -> Self {
        let spelt = name_for(name);
        let first = name.chars().find(|it| it.is_alphabetic());
        Self {
            word: WORDS.get(&*spelt).copied(),
            has_hint: name.ends_with([':', '：'])
                || spelt.split('_').any(|it| WORDS.contains_key(it)),
            case: [first.is_some_and(char::is_uppercase), name.contains(char::is_lowercase)],
        }
    }
}

static WORDS: LazyLock<HashMap<&str, Word>> = LazyLock::new(|| {
    let lists = [(TOTALS, Word::Total), (MEANS, Word::Mean), (EXTREMES, Word::Extreme)];
    lists.into_iter().flat_map(|(list, kind)| list.split(' ').map(move |it| (it, kind))).collect()
});
