bitflags::bitflags! {
    /// An area's base attributes. Those from `TANK_ONLY` on are Left 4 Dead's.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
    pub struct Attributes: u32 {
        const CROUCH = 1;
        const JUMP = 1 << 1;
        const PRECISE = 1 << 2;
        const NO_JUMP = 1 << 3;
        const STOP = 1 << 4;
        const RUN = 1 << 5;
        const WALK = 1 << 6;
        const AVOID = 1 << 7;
        const TRANSIENT = 1 << 8;
        const DONT_HIDE = 1 << 9;
        const STAND = 1 << 10;
        const NO_HOSTAGES = 1 << 11;
        const STAIRS = 1 << 12;
        const NO_MERGE = 1 << 13;
        const OBSTACLE_TOP = 1 << 14;
        const CLIFF = 1 << 15;
        const TANK_ONLY = 1 << 16;
        const MOB_ONLY = 1 << 17;
        const PLAYERCLIP = 1 << 18;
        const BREAKABLEWALL = 1 << 19;
        const FLOW_BLOCKED = 1 << 27;
        const OUTSIDE_WORLD = 1 << 28;
        const MOSTLY_FLAT = 1 << 29;
        const HAS_ELEVATOR = 1 << 30;
        const NAV_BLOCKER = 1 << 31;
    }

    /// Left 4 Dead's second attribute word.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
    pub struct SpawnAttributes: u32 {
        const EMPTY = 0x2;
        const STOP_SCAN = 0x4;
        const BATTLESTATION = 0x20;
        const FINALE = 0x40;
        const PLAYER_START = 0x80;
        const BATTLEFIELD = 0x100;
        const IGNORE_VISIBILITY = 0x200;
        const NOT_CLEARABLE = 0x400;
        const CHECKPOINT = 0x800;
        const OBSCURED = 0x1000;
        const NO_MOBS = 0x2000;
        const THREAT = 0x4000;
        const RESCUE_VEHICLE = 0x8000;
        const RESCUE_CLOSET = 0x1_0000;
        const ESCAPE_ROUTE = 0x2_0000;
        const DESTROYED_DOOR = 0x4_0000;
        const NOTHREAT = 0x8_0000;
        const LYINGDOWN = 0x10_0000;
    }
}
