//! The list of commands in `--help`, grouped by job. clap has no headings for commands.

use clap::Command;

const JOBS: [(&str, &[&str]); 5] = [
    ("Write rules", &["init", "check", "convert", "lsp"]),
    ("See the numbers", &["eval", "plot", "explain", "find", "curve", "roll", "diff"]),
    ("Find the numbers that you want", &["tune", "solve", "fit"]),
    ("Hand them to the game", &["export", "reldens"]),
    ("Set up your shell", &["completions", "man"]),
];

pub fn grouped(program: Command) -> Command {
    let styles = program.get_styles();
    let (heading, literal) = (styles.get_header(), styles.get_literal());
    let mut list = String::new();
    for (job, names) in JOBS {
        list += &format!("{heading}{job}:{heading:#}\n");
        for command in names.iter().filter_map(|name| program.find_subcommand(name)) {
            let about = command.get_about().unwrap_or_default();
            list += &format!("  {literal}{:<11}{literal:#}  {about}\n", command.get_name());
        }
        list.push('\n');
    }
    let template = format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{list}{heading}Options:{heading:#}\n{{options}}{{after-help}}"
    );
    program.help_template(template)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;
    use itertools::Itertools;

    use super::JOBS;
    use crate::cli::commands::Cli;

    #[test]
    fn each_command_has_one_job() {
        let program = Cli::command();
        let listed = JOBS.iter().flat_map(|(_, names)| names.iter().copied()).sorted();
        assert_eq!(
            listed.collect_vec(),
            program.get_subcommands().map(|it| it.get_name()).sorted().collect_vec()
        );
    }
}
