//! With `--json`, a command that gives no result says why in JSON too.

use lodscope_core::Problem;

use super::output;

/// Prints nothing without `--json`, or after a result, so that the output stays one document.
pub fn print(program: &clap::Command, problems: &[Problem]) {
    if is_asked_for(program) && !output::has_printed() {
        let error = problems.iter().find(|problem| problem.is_error()).map(ToString::to_string);
        // The problems have been shown on standard error, or are about to be.
        _ = output::json(&serde_json::json!({ "ok": false, "error": error, "problems": problems }));
    }
}

/// Reads the arguments as they were typed, since they may be what is wrong.
fn is_asked_for(program: &clap::Command) -> bool {
    let mut arguments = std::env::args_os().skip(1).take_while(|argument| argument != "--");
    let command = arguments.next().and_then(|name| program.find_subcommand(name));
    command.is_some_and(|command| command.get_arguments().any(|it| it.get_long() == Some("json")))
        && arguments.any(|argument| argument == "--json")
}

/// Its first paragraph says what is wrong, and the rest how the command is used.
pub fn problem_of(error: &clap::Error) -> Problem {
    let text = error.render().to_string();
    let (message, fix) = text.split_once("\n\n").unwrap_or((&text, ""));
    let [message, fix] = [message.trim_start_matches("error:"), fix]
        .map(|text| Vec::from_iter(text.split_whitespace()).join(" "));
    Problem::error(message, fix)
}
