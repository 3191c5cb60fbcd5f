//! The preset that `tune` starts from, and the file that it writes with that preset's comments.

use std::collections::BTreeSet;
use std::path::Path;

use lodscope_core::preset::Preset;
use lodscope_core::settings::Chain;
use lodscope_core::{Problem, Problems, Severity, files};

use super::output;
use crate::save;

pub struct TunedFile<'a> {
    input: Chain<Preset>,
    output: &'a Path,
}

impl<'a> TunedFile<'a> {
    /// Shows the input's notes. Its warnings are about values that tuning may well change.
    pub fn open(input: &Path, output: &'a Path) -> Result<Self, Problems> {
        let input = Chain::load(input)?;
        input.refuse_to_replace_parent(output)?;
        output::problems(input.warnings.iter().filter(|it| it.severity == Severity::Note));
        Ok(Self { input, output })
    }

    pub fn preset(&self) -> Preset {
        Preset::clone(&self.input.value)
    }

    /// Names the file that set the problem's key.
    pub fn locate(&self, problem: Problem) -> Problem {
        self.input.locate(problem)
    }

    /// The file extends what the input does. Printed text may be put anywhere, so it is flat.
    pub fn write(&self, tuned: &Preset) -> Result<(), Problem> {
        let (input, mut tuned) = (&self.input, tuned.clone());
        if input.own.get("name").is_none() {
            tuned.name = files::stem(self.output);
        }
        let text = match self.output == Path::new(output::STDOUT) {
            true => input.flat_text(&tuned, self.output),
            false => input.text_at(&tuned, self.output, &BTreeSet::new())?,
        };
        let text = save::byte_order_mark(&input.own.path).to_owned() + &text;
        output::stream(self.output, |out| out.write_all(text.as_bytes()))
    }
}
