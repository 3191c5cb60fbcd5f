//! Short ways to make labelled buffers, textures, bind groups and pipelines.

use bytemuck::Pod;
use lodscope_core::{Problem, units};
use wgpu::{BindingResource, BindingType, BufferUsages, ShaderStages};

use crate::Gpu;

/// The format of pictures and of detail tiles.
pub(crate) const RGBA: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

const fn buffer_binding(ty: wgpu::BufferBindingType) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}

pub(crate) const UNIFORM: BindingType = buffer_binding(wgpu::BufferBindingType::Uniform);
pub(crate) const READ: BindingType =
    buffer_binding(wgpu::BufferBindingType::Storage { read_only: true });
pub(crate) const WRITE: BindingType =
    buffer_binding(wgpu::BufferBindingType::Storage { read_only: false });
pub(crate) const SAMPLER: BindingType = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
pub(crate) const TEXTURE: BindingType = BindingType::Texture {
    sample_type: wgpu::TextureSampleType::Float { filterable: true },
    view_dimension: wgpu::TextureViewDimension::D2,
    multisampled: false,
};
pub(crate) const WRITE_TEXTURE: BindingType = BindingType::StorageTexture {
    access: wgpu::StorageTextureAccess::WriteOnly,
    format: RGBA,
    view_dimension: wgpu::TextureViewDimension::D2,
};

impl Gpu {
    pub(crate) fn buffer(&self, label: &str, bytes: u64, usage: BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size: bytes.max(64).next_multiple_of(16),
            usage: usage | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        })
    }

    pub(crate) fn buffer_of<T: Pod>(
        &self,
        label: &str,
        values: &[T],
        usage: BufferUsages,
    ) -> wgpu::Buffer {
        let buffer = self.buffer(label, size_of_val(values) as u64, usage);
        self.write(&buffer, values);
        buffer
    }

    pub(crate) fn write<T: Pod>(&self, buffer: &wgpu::Buffer, values: &[T]) {
        if !values.is_empty() {
            self.queue.write_buffer(buffer, 0, bytemuck::cast_slice(values));
        }
    }

    pub(crate) fn texture(
        &self,
        label: &str,
        [width, height]: [u32; 2],
        format: wgpu::TextureFormat,
        sample_count: u32,
        usage: wgpu::TextureUsages,
    ) -> wgpu::TextureView {
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        });
        texture.create_view(&Default::default())
    }

    /// A layout whose bindings are numbered in the order given.
    pub(crate) fn layout(
        &self,
        label: &str,
        visibility: ShaderStages,
        types: &[BindingType],
    ) -> wgpu::BindGroupLayout {
        let entry =
            |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
        let entries: Vec<_> = (0..).zip(types).map(entry).collect();
        self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some(label),
            entries: &entries,
        })
    }

    pub(crate) fn bind<const N: usize>(
        &self,
        label: &str,
        layout: &wgpu::BindGroupLayout,
        resources: [BindingResource<'_>; N],
    ) -> wgpu::BindGroup {
        let entries: Vec<_> = (0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(label),
            layout,
            entries: &entries,
        })
    }

    pub(crate) fn shader(&self, label: &str, sources: &[&str]) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(sources.join("\n").into());
        self.device
            .create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source })
    }

    pub(crate) fn pipeline_layout(
        &self,
        groups: &[&wgpu::BindGroupLayout],
    ) -> wgpu::PipelineLayout {
        let groups: Vec<_> = groups.iter().copied().map(Some).collect();
        self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &groups,
            ..Default::default()
        })
    }

    pub(crate) fn compute_pipeline(
        &self,
        module: &wgpu::ShaderModule,
        entry: &str,
        groups: &[&wgpu::BindGroupLayout],
    ) -> wgpu::ComputePipeline {
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry),
            layout: Some(&self.pipeline_layout(groups)),
            module,
            entry_point: Some(entry),
            compilation_options: Default::default(),
            cache: None,
        })
    }

    /// The most bytes that one storage buffer may hold.
    pub(crate) fn binding_limit(&self) -> u64 {
        let limits = self.device.limits();
        limits.max_buffer_size.min(limits.max_storage_buffer_binding_size)
    }
}

/// A buffer that is rewritten for each picture. It doubles when it must, so frames do not allocate.
pub(crate) struct FrameBuffer {
    label: &'static str,
    pub buffer: wgpu::Buffer,
}

impl FrameBuffer {
    pub fn new(gpu: &Gpu, label: &'static str, usage: BufferUsages) -> Self {
        Self { label, buffer: gpu.buffer(label, 1 << 14, usage) }
    }

    /// Writes `values`. Returns whether the buffer was replaced, which outdates its bind groups.
    pub fn fill<T: Pod>(&mut self, gpu: &Gpu, values: &[T]) -> Result<bool, Problem> {
        let (bytes, limit) = (size_of_val(values) as u64, gpu.binding_limit());
        if bytes > limit {
            let [bytes, limit] = [bytes, limit].map(units::bytes);
            let message = format!(
                "the {} need {bytes}, and a buffer on this device holds {limit}",
                self.label
            );
            return Err(Problem::error(message, "turn an overlay off, or stream fewer pieces"));
        }
        let must_grow = bytes > self.buffer.size();
        if must_grow {
            self.buffer = gpu.buffer(
                self.label,
                bytes.next_power_of_two().min(limit & !15),
                self.buffer.usage(),
            );
        }
        gpu.write(&self.buffer, values);
        Ok(must_grow)
    }
}
