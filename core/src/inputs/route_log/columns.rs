//! Which column holds each field: the user's choice, then a field's own name, then a usual name.

use csv::StringRecord;

use super::cells;
use super::names::{Name, Subject};
use super::options::{Choice, LengthUnit, LogOptions, Place, TimeUnit};
use crate::{Problem, words};

words! {
    /// A column that a route uses.
    Field {
        X = "x",
        Y = "y",
        Z = "z",
        EyeX = "eye_x",
        EyeY = "eye_y",
        EyeZ = "eye_z",
        LookX = "look_x",
        LookY = "look_y",
        LookZ = "look_z",
        Loading = "loading",
        Time = "time",
    }
}

impl Field {
    pub const POSITION: [Self; 3] = [Self::X, Self::Y, Self::Z];
    pub const EYE: [Self; 3] = [Self::EyeX, Self::EyeY, Self::EyeZ];
    pub const LOOK: [Self; 3] = [Self::LookX, Self::LookY, Self::LookZ];

    /// The game's two level axes, which every log needs.
    pub fn level(options: &LogOptions) -> [Self; 2] {
        [Self::X, if options.axes.unwrap_or_default().is_z_up() { Self::Y } else { Self::Z }]
    }
}

/// Why a column holds its field.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reason {
    Chosen,
    OwnName,
    UsualName,
}

#[derive(Clone, Debug)]
pub(super) struct Column {
    pub index: usize,
    /// Which part of the cell's vector it is, if the cell holds one.
    pub part: Option<usize>,
    /// As the header spells it, or its number.
    pub name: String,
    pub reason: Reason,
    /// How many of its units make a metre or a second, if the user or the header says.
    pub per_unit: Option<f64>,
}

/// Each field's column.
#[derive(Clone, Default)]
pub(super) struct Columns([Option<Column>; Field::ALL.len()]);

impl Columns {
    pub fn get(&self, field: Field) -> Option<&Column> {
        self.0[field as usize].as_ref()
    }

    pub fn remove(&mut self, field: Field) -> Option<Column> {
        self.0[field as usize].take()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Field, &Column)> {
        Field::ALL.iter().filter_map(|&field| Some((field, self.get(field)?)))
    }
}

/// Why a line gives no columns.
pub(super) enum Miss {
    /// It is no header, though it may come this close to one.
    NotHere(Option<Problem>),
    /// It is the header, and is wrong.
    Refused(Problem),
}

/// The columns of one position: a vector's, or those whose names share a stem.
struct Group<'a> {
    stem: &'a str,
    /// Each axis's index and part.
    axes: [Option<(usize, Option<usize>)>; 3],
}

/// Gives fields their columns, from one line that may be the header and the row below it.
pub(super) struct Binder<'a> {
    names: &'a [Name<'a>],
    first_row: &'a StringRecord,
    options: &'a LogOptions,
    columns: Columns,
    /// The fields that the user has placed or ruled out.
    chosen: Vec<Field>,
    doubts: Vec<Problem>,
}

impl<'a> Binder<'a> {
    pub fn new(
        names: &'a [Name<'a>],
        first_row: &'a StringRecord,
        options: &'a LogOptions,
    ) -> Self {
        let (columns, chosen, doubts) = Default::default();
        Self { names, first_row, options, columns, chosen, doubts }
    }

    /// The columns, and notes on those that were left out. `may_guess` lets usual names give the
    /// position.
    pub fn bind(
        mut self,
        choices: &[Choice],
        may_guess: bool,
    ) -> Result<(Columns, Vec<Problem>), Miss> {
        self.take_choices(choices)?;
        let repeated = self.take_own_names();
        if may_guess && self.absent_axis().is_some() {
            self.guess_positions().map_err(Miss::Refused)?;
        }
        if let Some(field) = self.absent_axis() {
            return Err(Miss::NotHere(self.half_a_position(field)));
        }
        if let Some(field) = repeated {
            let message = format!("two columns are named `{field}`");
            let fix = format!(
                "rename or delete one, or choose by number, as in `columns = [\"{field}=2\"]`"
            );
            return Err(Miss::Refused(Problem::error(message, fix)));
        }
        self.guess_time().and_then(|()| self.finish()).map_err(Miss::Refused)?;
        Ok((self.columns, self.doubts))
    }

    fn set(&mut self, field: Field, (index, part): (usize, Option<usize>), reason: Reason) {
        let written = self.names.get(index).map(|name| name.written).filter(|it| !it.is_empty());
        let name = written.map_or_else(|| (index + 1).to_string(), str::to_owned);
        self.columns.0[field as usize] = Some(Column { index, part, name, reason, per_unit: None });
    }

    fn is_open(&self, field: Field) -> bool {
        self.columns.get(field).is_none() && !self.chosen.contains(&field)
    }

    fn is_free(&self, index: usize) -> bool {
        self.columns.iter().all(|(_, column)| column.index != index)
    }

    fn absent_axis(&self) -> Option<Field> {
        Field::level(self.options).into_iter().find(|&field| self.columns.get(field).is_none())
    }

    fn holds_vector(&self, index: usize) -> bool {
        self.first_row.get(index).is_some_and(cells::is_vector)
    }

    fn take_choices(&mut self, choices: &[Choice]) -> Result<(), Miss> {
        let mut next = 0;
        for &Choice { fields, place } in choices {
            self.chosen.extend(fields);
            let index = match place {
                Place::Nowhere => continue,
                Place::Next => next,
                Place::Numbered(index) => index,
                Place::Named(name) => match self.index_of(name) {
                    Some(index) => index,
                    None => {
                        self.take_chosen_group(fields, name)?;
                        continue;
                    }
                },
            };
            let is_vector = fields.len() == 3 && self.holds_vector(index);
            for (axis, &field) in fields.iter().enumerate() {
                let cell = if is_vector { (index, Some(axis)) } else { (index + axis, None) };
                self.set(field, cell, Reason::Chosen);
            }
            next = index + if is_vector { 1 } else { fields.len().max(1) };
        }
        Ok(())
    }

    fn index_of(&self, name: &str) -> Option<usize> {
        let letters = Name::new(name).letters;
        let exact = self.names.iter().position(|it| it.written == name);
        exact.or_else(|| self.names.iter().position(|it| it.letters == letters))
    }

    /// `position=Player` stands for `PlayerX`, `PlayerY` and `PlayerZ`.
    fn take_chosen_group(&mut self, fields: &[Field], name: &str) -> Result<(), Miss> {
        let stem = Name::new(name).letters;
        let group = self.groups().into_iter().find(|it| it.stem == stem && fields.len() == 3);
        let Some(group) = group else {
            let message = format!("no header has a column named `{name}`");
            let fix = "correct `columns`, which takes a column's name or its number from 1";
            return Err(Miss::NotHere(Some(Problem::error(message, fix))));
        };
        for (&field, cell) in fields.iter().zip(group.axes) {
            cell.into_iter().for_each(|cell| self.set(field, cell, Reason::Chosen));
        }
        Ok(())
    }

    /// Gives a field that two columns are named for.
    fn take_own_names(&mut self) -> Option<Field> {
        let mut repeated = None;
        for (index, name) in self.names.iter().enumerate() {
            match name.field() {
                Some(field) if self.chosen.contains(&field) || !self.is_free(index) => {}
                Some(field) if self.is_open(field) => {
                    self.set(field, (index, None), Reason::OwnName)
                }
                field => repeated = repeated.or(field),
            }
        }
        repeated
    }

    fn groups(&self) -> Vec<Group<'a>> {
        const MOST_GROUPS: usize = 1_000;
        let mut groups = Vec::<Group>::new();
        for (index, name) in self.names.iter().enumerate().filter(|(index, _)| self.is_free(*index))
        {
            if groups.len() == MOST_GROUPS {
                break;
            }
            let is_spread = name.axis().is_some() && self.names.len() > self.first_row.len();
            if self.holds_vector(index) && !is_spread && !name.is_only_a_unit() {
                let axes = [0, 1, 2].map(|part| Some((index, Some(part))));
                groups.push(Group { stem: name.stem(), axes });
            } else if let Some((stem, axis)) = name.axis() {
                let has_room = |group: &Group| group.stem == stem && group.axes[axis].is_none();
                let at = groups.iter().position(has_room).unwrap_or_else(|| {
                    groups.push(Group { stem, axes: [None; 3] });
                    groups.len() - 1
                });
                groups[at].axes[axis] = Some((index, None));
            }
        }
        groups
    }

    fn guess_positions(&mut self) -> Result<(), Problem> {
        let mut needed = Field::level(self.options).to_vec();
        needed.retain(|&field| self.columns.get(field).is_none());
        if needed.iter().any(|field| self.chosen.contains(field)) {
            return Ok(());
        }
        let mut groups = self.groups();
        groups.retain(|group| needed.iter().all(|&field| group.axes[field as usize].is_some()));
        let of = |subject| groups.iter().filter(move |group| Subject::of(group.stem) == subject);
        let (mut players, mut cameras): (Vec<_>, Vec<_>) =
            (of(Subject::Player).collect(), of(Subject::Camera).collect());
        // In a first-person game the camera is the player.
        if players.is_empty() {
            std::mem::swap(&mut players, &mut cameras);
        }
        match players[..] {
            [] => return Ok(()),
            [player] => self.take_group(Field::POSITION, player),
            _ => {
                let firsts = players.iter().filter_map(|it| it.axes.iter().flatten().next());
                let message = format!(
                    "{} could each be the player's position",
                    self.listed(firsts.map(|&(index, _)| index))
                );
                let entry = format!("position={}", players[0].stem);
                return Err(Problem::error(message, format!("to choose, {}", choose(&entry))));
            }
        }
        if let [camera] = cameras[..]
            && camera.axes.iter().all(Option::is_some)
            && Field::EYE.iter().all(|&field| self.is_open(field))
        {
            self.take_group(Field::EYE, camera);
        }
        Ok(())
    }

    fn take_group(&mut self, fields: [Field; 3], group: &Group) {
        for (field, cell) in fields.into_iter().zip(group.axes) {
            if let Some(cell) = cell.filter(|_| self.is_open(field)) {
                self.set(field, cell, Reason::UsualName);
            }
        }
    }

    fn guess_time(&mut self) -> Result<(), Problem> {
        let is_time = |&index: &usize| self.names[index].is_time() && self.is_free(index);
        let times: Vec<usize> = (0..self.names.len()).filter(is_time).collect();
        match times[..] {
            _ if !self.is_open(Field::Time) => {}
            [] => {}
            [index] => {
                self.set(Field::Time, (index, None), Reason::UsualName);
                if let Err(unknown) = self.per_unit(Field::Time, index) {
                    self.columns.remove(Field::Time);
                    self.doubt_time(unknown)?;
                }
            }
            [first, ..] => {
                let message =
                    format!("{} could each be the time", self.listed(times.iter().copied()));
                let entry = format!("time={}", self.names[first].written);
                self.doubt_time(Problem::error(message, format!("to choose, {}", choose(&entry))))?;
            }
        }
        Ok(())
    }

    /// A log with `x` and `z` is whole without a time, so a doubtful one only draws a note.
    fn doubt_time(&mut self, problem: Problem) -> Result<(), Problem> {
        if !self.columns.get(Field::X).is_some_and(|column| column.reason == Reason::OwnName) {
            return Err(problem);
        }
        let message = format!("{}, so no time is read and a row is a frame", problem.message);
        self.doubts.push(Problem::note(message, problem.fix));
        Ok(())
    }

    fn finish(&mut self) -> Result<(), Problem> {
        // A game that logs part of a direction, such as a level heading, has logged no camera.
        if Field::LOOK.iter().any(|&field| self.columns.get(field).is_none()) {
            Field::LOOK.iter().for_each(|&field| drop(self.columns.remove(field)));
        }
        let absent: Vec<_> =
            Field::EYE.iter().filter(|&&it| self.columns.get(it).is_none()).collect();
        if let [field] | [field, _] = absent[..] {
            return Err(Problem::error(
                format!("the header has no `{field}` column"),
                "give all of `eye_x`, `eye_y` and `eye_z`, or none",
            ));
        }
        for &field in Field::ALL {
            if let Some(column) = self.columns.remove(field) {
                let per_unit = self.per_unit(field, column.index)?;
                self.columns.0[field as usize] = Some(Column { per_unit, ..column });
            }
        }
        Ok(())
    }

    fn per_unit(&self, field: Field, index: usize) -> Result<Option<f64>, Problem> {
        let name = self.names.get(index);
        let (per_unit, key, words) = if field == Field::Time {
            let unit = self.options.time_unit.or_else(|| name?.time_unit());
            (unit.map(TimeUnit::per_second), "time_unit", TimeUnit::WORDS)
        } else {
            let unit = self.options.units.or_else(|| name?.length_unit());
            (unit.map(LengthUnit::per_metre), "units", LengthUnit::WORDS)
        };
        match name.filter(|name| !name.bracketed.is_empty() && field != Field::Loading) {
            Some(name) if per_unit.is_none() => Err(Problem::error(
                format!("the unit of the column `{}` is not known", name.written),
                format!("convert it, or set `{key}` to one of {}", words.join(", ")),
            )),
            _ => Ok(per_unit),
        }
    }

    /// The problem with a line that names one level axis, and not `absent`.
    fn half_a_position(&self, absent: Field) -> Option<Problem> {
        let groups = self.groups();
        let flat = groups.iter().find(|group| matches!(group.axes, [Some(_), Some(_), None]));
        let absent = if flat.is_some() { Field::level(self.options)[1] } else { absent };
        let second = match flat.and_then(|group| group.axes[1]) {
            Some((index, _)) => Some(self.names[index].written),
            None => self.columns.get(Field::Y).map(|column| column.name.as_str()),
        };
        let fix = match second.filter(|_| absent == Field::Z) {
            Some(name) => {
                format!("if `{name}` runs along the ground, {}", choose(&format!("z={name}")))
            }
            None => format!("add it, or {}", choose(&format!("{absent}=NAME"))),
        };
        let has_other = Field::level(self.options).iter().any(|&it| self.columns.get(it).is_some());
        (has_other || flat.is_some())
            .then(|| Problem::error(format!("the header has no `{absent}` column"), fix))
    }

    fn listed(&self, indices: impl Iterator<Item = usize>) -> String {
        let names = indices.take(8).map(|index| format!("`{}`", self.names[index].written));
        names.collect::<Vec<_>>().join(" and ")
    }
}

/// How to give one entry of `columns`, in a scene and on the command line.
pub(super) fn choose(entry: &str) -> String {
    let flag = if entry.contains(' ') { format!("\"{entry}\"") } else { entry.to_owned() };
    format!("use `--columns {flag}`, or `columns = [\"{entry}\"]` in the scene's route")
}
