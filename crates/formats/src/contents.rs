bitflags::bitflags! {
    /// What a brush is made of. A trace meets whatever shares a bit with its mask.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
    pub struct Contents: u32 {
        const SOLID = 0x1;
        const WINDOW = 0x2;
        const GRATE = 0x8;
        const SLIME = 0x10;
        const WATER = 0x20;
        const BLOCK_LOS = 0x40;
        const OPAQUE = 0x80;
        const TEAM_1 = 0x800;
        const TEAM_2 = 0x1000;
        const MOVEABLE = 0x4000;
        const AREA_PORTAL = 0x8000;
        const PLAYER_CLIP = 0x1_0000;
        const NPC_CLIP = 0x2_0000;
        const MONSTER = 0x200_0000;
        const DETAIL = 0x800_0000;
        const TRANSLUCENT = 0x1000_0000;
        const LADDER = 0x2000_0000;
    }

    /// How a surface is drawn. These do not decide collision.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
    pub struct SurfaceFlags: u32 {
        const SKY_2D = 0x2;
        const SKY = 0x4;
        const WARP = 0x8;
        const TRANSLUCENT = 0x10;
        const TRIGGER = 0x40;
        const NO_DRAW = 0x80;
        const HINT = 0x100;
        const SKIP = 0x200;
        const NO_LIGHT = 0x400;
    }
}
