// Answers the questions of compare.py from Balance.cs.
using System;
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
            double? answer = parts[0] == "value"
                ? Balance.Value(parts[1], parts[2], number)
                : Balance.LevelFor(parts[1], parts[2], number);
            Console.WriteLine("= " + (answer?.ToString("G17", CultureInfo.InvariantCulture) ?? "none"));
        }
    }
}
