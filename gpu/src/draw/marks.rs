//! Uploads and draws a sketch's lines and fills, and the shadows of bodies.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec2, Vec3};
use lodscope_core::Problem;
use wgpu::BufferUsages;

use super::Shading;
use super::pipelines::{Kind, Pipelines};
use crate::annotations::Line;
use crate::colors::Color;
use crate::resources::FrameBuffer;
use crate::{Annotations, Gpu};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Stroke {
    ends: [Vec3; 2],
    nudges: [Vec2; 2],
    width: f32,
    is_on_top: u32,
    color: Color,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Corner(Vec3, Color);

pub(super) struct MarkPass {
    strokes: FrameBuffer,
    corners: FrameBuffer,
    stroke_count: u32,
    corner_count: u32,
}

impl MarkPass {
    pub fn new(gpu: &Gpu) -> Self {
        let [strokes, corners] = ["overlay lines", "overlay fills"]
            .map(|label| FrameBuffer::new(gpu, label, BufferUsages::VERTEX));
        Self { strokes, corners, stroke_count: 0, corner_count: 0 }
    }

    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        annotations: &Annotations,
        view: Shading,
        shadows: &[(DVec3, Color)],
        eye: DVec3,
    ) -> Result<(), Problem> {
        // A mark at the eye itself has no place on screen.
        let is_placed =
            |line: &&Line| line.ends.iter().all(|&end| end.distance_squared(eye) > 1e-4);
        let stroke = |&Line { ends, nudges, pen }: &Line| Stroke {
            ends: ends.map(|end| (end - eye).as_vec3()),
            nudges,
            width: pen.width,
            is_on_top: pen.is_on_top.into(),
            color: pen.color,
        };
        let strokes: Vec<_> = annotations.lines.iter().filter(is_placed).map(stroke).collect();
        let corners: Vec<_> = shadows
            .iter()
            .chain(annotations.washes_in(view))
            .chain(&annotations.fills)
            .map(|&(point, color)| Corner((point - eye).as_vec3(), color))
            .collect();
        self.strokes.fill(gpu, &strokes)?;
        self.corners.fill(gpu, &corners)?;
        (self.stroke_count, self.corner_count) = (strokes.len() as u32, corners.len() as u32);
        Ok(())
    }

    /// Draws shadows and fills. They belong to the ground, so they go before what stands on it.
    pub fn draw_fills(&self, pass: &mut wgpu::RenderPass<'_>, pipelines: &mut Pipelines) {
        if self.corner_count > 0 {
            pipelines.set(pass, Kind::Fill);
            pass.set_vertex_buffer(0, self.corners.buffer.slice(..));
            pass.draw(0..self.corner_count, 0..1);
        }
    }

    pub fn draw_lines(&self, pass: &mut wgpu::RenderPass<'_>, pipelines: &mut Pipelines) {
        if self.stroke_count > 0 {
            pipelines.set(pass, Kind::Line);
            pass.set_vertex_buffer(0, self.strokes.buffer.slice(..));
            pass.draw(0..4, 0..self.stroke_count);
        }
    }

    pub fn bytes(&self) -> u64 {
        self.strokes.buffer.size() + self.corners.buffer.size()
    }
}
