//! The ground that no rectangle covers, kept up to date as rectangles come and go.

use glam::DVec2;

use crate::base::geometry::Rect;
use crate::base::rect_index::RectIndex;

/// Takes a hole's nearest point, if that is within `radius` and nearer than the best so far.
pub(super) fn keep_nearer(nearest: &mut Option<DVec2>, hole: &Rect, focus: DVec2, radius: f64) {
    let point = hole.nearest(focus);
    let squared = focus.distance_squared(point);
    if squared <= radius * radius && nearest.is_none_or(|it| squared < focus.distance_squared(it)) {
        *nearest = Some(point);
    }
}

#[derive(Debug, Default)]
pub(super) struct Holes {
    /// The ground that should be covered.
    window: Option<Rect>,
    /// They do not overlap. Slivers between meshes are among them.
    open: Vec<Rect>,
    /// Nothing thinner is kept: rounding, for the smallest mesh.
    thinnest: f64,
    /// Nothing thicker is rounding, even for the largest mesh.
    thickest_sliver: f64,
}

impl Holes {
    pub fn among(rects: impl Iterator<Item = Rect>) -> Self {
        let slacks = rects.map(|rect| rect.slack());
        let [thinnest, thickest_sliver] =
            slacks.fold([f64::MAX, 0.0], |[least, most], it| [least.min(it), most.max(it)]);
        Self { thinnest, thickest_sliver, ..Self::default() }
    }

    /// Catches up with `drawn`, which differs from before only within `changed`.
    pub fn update(&mut self, window: Option<Rect>, changed: &[Rect], drawn: &RectIndex<u32>) {
        let before = std::mem::replace(&mut self.window, window);
        let Some(window) = window else { return self.open.clear() };
        if before != Some(window) {
            self.open.iter_mut().for_each(|hole| *hole = hole.common(&window));
            self.open.retain(|hole| hole.size.min_element() > self.thinnest);
            let mut fresh = vec![window];
            before.iter().for_each(|before| before.cut_from(&mut fresh, self.thinnest));
            fresh.into_iter().for_each(|strip| self.open_up(strip, drawn));
        }
        for rect in changed {
            rect.cut_from(&mut self.open, self.thinnest);
            self.open_up(rect.common(&window), drawn);
        }
    }

    fn open_up(&mut self, area: Rect, drawn: &RectIndex<u32>) {
        if area.size.min_element() <= self.thinnest {
            return;
        }
        let (mut covers, mut is_covered) = (Vec::new(), false);
        drawn.near(&area, |rect, _| {
            is_covered |= rect.holds(&area);
            covers.extend((!is_covered).then_some(*rect));
        });
        if !is_covered {
            covers.sort_by(|a, b| b.area().total_cmp(&a.area()).then(a.bits().cmp(&b.bits())));
            let mut left = vec![area];
            covers.iter().for_each(|cover| cover.cut_from(&mut left, self.thinnest));
            self.open.append(&mut left);
        }
    }

    /// The holes that are more than rounding between the meshes beside them.
    pub fn real(&self, drawn: &RectIndex<u32>) -> impl Iterator<Item = Rect> {
        self.open.iter().copied().filter(|hole| {
            let (width, mut slack) = (hole.size.min_element(), None::<f64>);
            if width <= self.thickest_sliver {
                drawn.near(hole, |rect, _| {
                    slack = Some(rect.slack().min(slack.unwrap_or(f64::MAX)))
                });
            }
            slack.is_none_or(|slack| width > slack)
        })
    }
}
