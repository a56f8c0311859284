use bevy::{asset::RenderAssetUsages, platform::collections::HashMap, prelude::*, render::storage::ShaderBuffer};

/// The most bricks that the box around all lifted voxels may hold. Beyond it, the far ones stay veiled.
const MAX_BRICKS: IVec3 = IVec3::new(512, 512, 64);

/// Darkens the map, except where it has been lifted, voxel by voxel and facing by facing.
///
/// A surface belongs to the voxel 1 unit in front of it. Touch this resource only to change it: it is uploaded whole.
#[derive(Resource, Default)]
pub struct Veil {
    /// In units. Without one there is no veil, though what was lifted is remembered.
    pub voxel_size: Option<f32>,
    /// Two bits for each facing of each voxel.
    bricks: HashMap<IVec3, Box<[u16; 512]>>,
}

impl Veil {
    pub fn clear(&mut self) {
        self.bricks.clear();
    }

    /// `facing` counts +x, -x, +y, -y, +z, -z from 0. `level` runs from 0, veiled, to 3, clear.
    pub fn lift(&mut self, voxel: IVec3, facing: usize, level: u8) {
        let brick = self.bricks.entry(voxel >> 3).or_insert_with(|| Box::new([0; 512]));
        let own = &mut brick[(voxel & 7).dot(IVec3::new(1, 8, 64)) as usize];
        *own = *own & !(3 << (facing * 2)) | u16::from(level.min(3)) << (facing * 2);
    }

    pub(crate) fn buffer(&self) -> ShaderBuffer {
        let shown = || self.bricks.iter().filter(|_| self.voxel_size.is_some());
        let first = shown().map(|(&brick, _)| brick).reduce(IVec3::min).unwrap_or_default();
        let size = (shown().map(|(&brick, _)| brick).fold(first, IVec3::max) - first + 1).min(MAX_BRICKS);
        let mut words = vec![0_u32; size.element_product() as usize];
        for (brick, voxels) in
            shown().map(|(&brick, voxels)| (brick - first, voxels)).filter(|(brick, _)| brick.cmplt(size).all())
        {
            words[(brick.x + size.x * (brick.y + size.y * brick.z)) as usize] = words.len() as u32;
            words.extend(voxels.as_chunks().0.iter().map(|&[low, high]| u32::from(low) | u32::from(high) << 16));
        }
        // The shader's struct is a whole number of 16-byte rows.
        words.resize(words.len().next_multiple_of(4), 0);
        let header = [first.extend(self.voxel_size.unwrap_or(0.0).to_bits().cast_signed()), size.extend(0)];
        let bytes: Vec<u8> = [bytemuck::cast_slice(&header), bytemuck::cast_slice(&words)].concat();
        ShaderBuffer::new(&bytes, RenderAssetUsages::RENDER_WORLD)
    }
}
