// Times one value with five effects on, by the exported formulas and by the same rules written by hand.
using System;
using System.Diagnostics;

static class Worn
{
    const int Count = 2000000;

    sealed class Gear
    {
        public double Gain, Bonus, Factor = 1;
    }

    static readonly Gear[] gear =
    {
        new Gear { Bonus = 20 },
        new Gear { Gain = 0.25 },
        new Gear { Bonus = 45 },
        new Gear { Gain = 0.1, Bonus = 3 },
        new Gear { Factor = 1.15 },
    };

    static double might = 12;

    static double ByHand(double level)
    {
        double multiplier = 1 + 0.15 * (level - 1), bonus = level >= 20 ? 6 : 0, factor = 1;
        foreach (Gear piece in gear)
        {
            multiplier += piece.Gain;
            bonus += piece.Bonus;
            factor *= piece.Factor;
        }
        return Math.Floor(((10 + 2 * might) * multiplier + bonus) * factor + 1e-9);
    }

    static double Time(Func<double, double> attack)
    {
        double sum = 0;
        Stopwatch watch = Stopwatch.StartNew();
        for (int turn = 0; turn < Count; turn++) sum += attack(1 + turn % 30);
        return sum > 0 ? watch.Elapsed.TotalSeconds / Count : double.NaN;
    }

    static void Main()
    {
        var hero = new Balance.Outfit(Balance.Entity.Hero);
        foreach (Balance.Effect effect in Enum.GetValues(typeof(Balance.Effect))) hero.PutOn(effect);
        Func<double, double> exported = level => Balance.Compute(hero, Balance.StatName.Attack, level).Value;
        for (int level = 1; level <= 30; level++)
        {
            if (exported(level) != ByHand(level)) throw new Exception("they differ at level " + level);
        }
        double ours = double.MaxValue, theirs = double.MaxValue;
        for (int round = 0; round < 5; round++)
        {
            ours = Math.Min(ours, Time(exported));
            theirs = Math.Min(theirs, Time(ByHand));
        }
        System.IO.File.WriteAllText("times", FormattableString.Invariant($"{ours} {theirs}"));
    }
}
