// Answers the questions of compare.py from Balance.cs.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;

static class Ask
{
    static void Main()
    {
        foreach (string question in File.ReadAllText("questions").TrimEnd('\x1e').Split('\x1e'))
        {
            string[] parts = question.Split('\x1f');
            double number = double.Parse(parts[3], CultureInfo.InvariantCulture);
            double? answer = parts[0] == "value" ? Balance.Value(parts[1], parts[2], number)
#if FORMULAS
                : parts[0] == "compute" ? Balance.Compute(parts[1], parts[2], number, Words(parts[4]), Inputs(parts[5]))
#endif
                : Balance.LevelFor(parts[1], parts[2], number);
            Console.WriteLine("= " + (answer?.ToString("G17", CultureInfo.InvariantCulture) ?? "none"));
        }
    }

    static string[] Words(string text) => text.Split(new[] { '\x1d' }, StringSplitOptions.RemoveEmptyEntries);

    static Dictionary<string, double> Inputs(string text)
    {
        var inputs = new Dictionary<string, double>();
        string[] words = Words(text);
        for (int next = 0; next < words.Length; next += 2)
        {
            inputs[words[next]] = double.Parse(words[next + 1], CultureInfo.InvariantCulture);
        }
        return inputs;
    }
}
