//! A comparison as Markdown, for a pull request.

use super::{Comparison, Row};

impl Comparison {
    /// The tables as Markdown that is also easy to read as plain text.
    pub fn markdown(&self) -> String {
        let mut text = String::new();
        for (title, rows) in
            [("Setting", &self.settings), ("Measure", &self.measures), ("Finding", &self.findings)]
        {
            if rows.is_empty() {
                continue;
            }
            let heading = [title, &self.a.preset, &self.b.preset, "Change"].map(escaped);
            let cells = |row: &Row| {
                [row.label.clone(), escaped(&row.a), escaped(&row.b), row.change.clone()]
            };
            let mut lines: Vec<[String; 4]> =
                std::iter::once(heading).chain(rows.iter().map(cells)).collect();
            let widths = [0, 1, 2, 3].map(|column| {
                lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0).max(3)
            });
            lines.insert(
                1,
                [0, 1, 2, 3].map(|column| {
                    "-".repeat(widths[column] - 1) + if column == 0 { "-" } else { ":" }
                }),
            );
            let [first, second, third, fourth] = widths;
            for [label, a, b, change] in lines {
                let change = if title == "Setting" {
                    String::new()
                } else {
                    format!(" {change:>fourth$} |")
                };
                text += &format!("| {label:first$} | {a:>second$} | {b:>third$} |{change}\n");
            }
            text.push('\n');
        }
        (text + &self.notes.join("\n\n")).trim_end().to_owned()
    }
}

/// Keeps a user's text from acting as Markdown.
fn escaped(text: &str) -> String {
    let escape = |letter: char| match letter {
        '\\' | '|' | '*' | '_' | '`' | '<' | '>' | '[' | ']' | '&' | '~' | '$' | '@' | '#' => {
            format!("\\{letter}")
        }
        _ if letter.is_control() => " ".into(),
        _ => letter.into(),
    };
    text.chars().map(escape).collect()
}
