use crate::Voxel;
use glam::IVec3;
use rustc_hash::FxHashMap;

/// A bit for each voxel of a brick: a word is a layer, and a byte a row along x.
pub(super) type Bits = [u64; 8];

/// The voxels of one brick whose bits are set.
pub(super) fn members(brick: IVec3, bits: Bits) -> impl Iterator<Item = Voxel> {
    (0..).zip(bits).flat_map(move |(z, word)| {
        let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
        let places = rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as i32);
        places.map(move |bit| Voxel(brick * 8 + IVec3::new(bit % 8, bit / 8, z)))
    })
}

/// The voxels up to `reach` from a centre on each axis, brick by brick.
pub(super) fn block(centre: Voxel, reach: IVec3) -> impl Iterator<Item = (IVec3, Bits)> {
    let (min, max) = (centre.moved(-reach), centre.moved(reach));
    let (first, last) = (min.brick(), max.brick());
    let rows = (first.z..last.z + 1).flat_map(move |z| (first.y..last.y + 1).map(move |y| (y, z)));
    rows.flat_map(move |(y, z)| (first.x..last.x + 1).map(move |x| IVec3::new(x, y, z))).map(move |brick| {
        let (from, to) = ((min.0 - brick * 8).max(IVec3::ZERO), (max.0 - brick * 8).min(IVec3::splat(7)));
        let row = u64::from(u8::MAX << from.x & u8::MAX >> (7 - to.x));
        let layer = (row * EVERY_ROW) & u64::MAX << (8 * from.y) & u64::MAX >> (8 * (7 - to.y));
        (brick, std::array::from_fn(|z| if (from.z..=to.z).contains(&(z as i32)) { layer } else { 0 }))
    })
}

/// The first bit of each row of a layer.
pub(super) const EVERY_ROW: u64 = 0x0101_0101_0101_0101;

/// A hash of bit-masked bricks.
#[derive(Debug, Clone, Default)]
pub(super) struct VoxelSet(FxHashMap<IVec3, Bits>);

impl VoxelSet {
    #[inline]
    pub fn bits(&self, brick: IVec3) -> Bits {
        self.0.get(&brick).copied().unwrap_or_default()
    }

    #[inline]
    pub fn contains(&self, voxel: Voxel) -> bool {
        let (word, bit) = voxel.slot();
        self.0.get(&voxel.brick()).is_some_and(|bits| bits[word] >> bit & 1 != 0)
    }

    /// Whether any member is in a [`block`].
    pub fn touches(&self, centre: Voxel, reach: IVec3) -> bool {
        block(centre, reach).any(|(brick, mask)| self.bits(brick).iter().zip(mask).any(|(own, mask)| own & mask != 0))
    }

    /// True if it was not there before.
    #[inline]
    pub fn insert(&mut self, voxel: Voxel) -> bool {
        let (word, bit) = voxel.slot();
        let word = &mut self.0.entry(voxel.brick()).or_default()[word];
        std::mem::replace(word, *word | 1 << bit) >> bit & 1 == 0
    }

    /// Returns how many were not there before.
    pub fn insert_bits(&mut self, brick: IVec3, bits: Bits) -> usize {
        let add = |(own, bits): (&mut u64, u64)| (bits & !std::mem::replace(own, *own | bits)).count_ones() as usize;
        self.0.entry(brick).or_default().iter_mut().zip(bits).map(add).sum()
    }

    /// Moves the members in a [`block`] to a list.
    pub fn take(&mut self, centre: Voxel, reach: IVec3, taken: &mut Vec<Voxel>) {
        for (brick, mask) in block(centre, reach) {
            if let Some(own) =
                self.0.get_mut(&brick).filter(|own| own.iter().zip(mask).any(|(own, mask)| own & mask != 0))
            {
                taken.extend(members(brick, std::array::from_fn(|z| own[z] & mask[z])));
                *own = std::array::from_fn(|z| own[z] & !mask[z]);
            }
        }
    }
}
