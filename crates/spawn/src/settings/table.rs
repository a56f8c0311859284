//! Every cvar, once: its field, name, default, range and meaning.

use super::{Cvar, value::CvarValue};
use crate::PerClass;

macro_rules! cvars {
    ($($group:literal { $($field:ident: $kind:ty = $default:expr, $name:literal, $min:literal..=$max:literal, $help:literal;)* })*) => {
        /// The plugin's cvars, and under `mapscope_` names the settings of our stand-ins.
        #[derive(Debug, Clone, PartialEq)]
        pub struct Settings {
            $($(#[doc = $help] pub $field: $kind,)*)*
        }

        impl Default for Settings {
            fn default() -> Self {
                Self { $($($field: $default,)*)* }
            }
        }

        pub(super) const CVARS: &[Cvar] = &[$($(Cvar {
            name: $name,
            group: $group,
            help: $help,
            is_switch: <$kind>::IS_SWITCH,
            read: |settings, text| <$kind>::read(text, &($min as f32..=$max as f32)).map(|value| settings.$field = value),
            write: |settings| settings.$field.write(),
        },)*)*];
    };
}

cvars! {
    "Waves" {
        limit: usize = 6, "l4d_infected_limit", 0..=64, "SI in a wave, and the most alive at once";
        respawn_interval: f32 = 16.0, "versus_special_respawn_interval", 0..=600, "Countdown to the next wave, in seconds";
        dynamic_level: usize = 0, "ah_ai_dynamic_current_level", 0..=6, "Difficulty level; 0 uses the fallback level";
        fallback_level: usize = 3, "inf_ai_difficulty_fallback_level", 1..=6, "Difficulty level while the dynamic one is 0";
        kill_windows: [f32; 6] = [16.0, 12.0, 10.0, 8.0, 6.0, 6.0], "inf_ai_wave_check_time", 0..=600, "Longest kill phase at each level, in seconds";
        low_pressure: [f32; 6] = [0.12, 0.2, 0.27, 0.34, 0.5, 0.5], "inf_ai_wave_low_si_ratio", 0..=1, "Share of SI left at which the kill phase may end, at each level";
        survivor_limit: usize = 4, "survivor_limit", 1..=32, "Team size, for the rule on how many may be down";
        antibait_enabled: bool = true, "inf_antibait_enable", 0..=1, "Hold waves while the team waits for them";
        antibait_mode: bool = true, "inf_AntiBaitMode", 0..=1, "Anti-bait needs this as well as inf_antibait_enable";
    }
    "Classes" {
        enabled_classes: usize = 63, "inf_EnableSIoption", 0..=63, "Sum of Smoker 1, Boomer 2, Hunter 4, Spitter 8, Jockey 16, Charger 32";
        all_chargers: bool = false, "inf_AllChargerMode", 0..=1, "Only Chargers";
        all_hunters: bool = false, "inf_AllHunterMode", 0..=1, "Only Hunters";
        smoker_cap: i32 = -1, "z_smoker_limit", -1..=64, "Most Smokers; -1 follows the mode's presets for the limit";
        boomer_cap: i32 = -1, "z_boomer_limit", -1..=64, "Most Boomers; -1 follows the mode's presets for the limit";
        hunter_cap: i32 = -1, "z_hunter_limit", -1..=64, "Most Hunters; -1 follows the mode's presets for the limit";
        spitter_cap: i32 = -1, "z_spitter_limit", -1..=64, "Most Spitters; -1 follows the mode's presets for the limit";
        jockey_cap: i32 = -1, "z_jockey_limit", -1..=64, "Most Jockeys; -1 follows the mode's presets for the limit";
        charger_cap: i32 = -1, "z_charger_limit", -1..=64, "Most Chargers; -1 follows the mode's presets for the limit";
        smoker_override: i32 = -1, "inf_smoker_limit", -1..=64, "Overrides z_smoker_limit unless -1";
        boomer_override: i32 = -1, "inf_boomer_limit", -1..=64, "Overrides z_boomer_limit unless -1";
        hunter_override: i32 = -1, "inf_hunter_limit", -1..=64, "Overrides z_hunter_limit unless -1";
        spitter_override: i32 = -1, "inf_spitter_limit", -1..=64, "Overrides z_spitter_limit unless -1";
        jockey_override: i32 = -1, "inf_jockey_limit", -1..=64, "Overrides z_jockey_limit unless -1";
        charger_override: i32 = -1, "inf_charger_limit", -1..=64, "Overrides z_charger_limit unless -1";
        control_cooldown: f32 = 1.0, "inf_DeathCooldownKiller", 0..=600, "Seconds before a control class is refilled";
        support_cooldown: f32 = 2.0, "inf_DeathCooldownSupport", 0..=600, "Seconds before a support class is refilled";
        cooldown_bypass: f32 = 1.5, "inf_DeathCooldown_BypassAfter", 0..=600, "Seconds without a spawn that waive the refill cooldowns";
        cooldown_underfill: f32 = 0.5, "inf_DeathCooldown_Underfill", 0..=1, "Share of the limit alive below which the refill cooldowns are waived";
        unlock_count: i32 = -1, "inf_support_unlock_killers", -1..=64, "Control SI needed before support; -1 uses the ratio";
        unlock_ratio: f32 = 0.4, "inf_support_unlock_ratio", 0..=1, "Control SI needed before support, as a share of the limit";
        unlock_grace: f32 = 1.0, "inf_support_unlock_grace", 0..=600, "Longest that support waits for control SI, in seconds";
        gate_waive_chance: f32 = 0.15, "inf_support_gate_waive_prob", 0..=1, "Chance that support does not wait in a wave";
        scarcity_jitter: f32 = 0.06, "inf_class_scarcity_jitter", 0..=1, "Randomness in the order of classes";
    }
    "Search" {
        team_field: bool = true, "inf_nav_team_nearest", 0..=1, "1 measures to the nearest survivor; 0 is the older single-target mode";
        distance_min: f32 = 250.0, "inf_SpawnDistanceMin", 0..=100000, "Exclusion radius around each eye, in units; never below 250";
        distance_max: f32 = 1500.0, "inf_SpawnDistanceMax", 0..=100000, "No band reaches beyond twice this, in units";
        safety_range: f32 = 250.0, "z_spawn_safety_range", 0..=100000, "Least distance of the engine's fallback points, in units";
        eye_ray_mode: usize = 2, "inf_VisEyeRayMode", 0..=2, "0: one sight ray; 1: three; 2: three while at most four survivors live";
        attempts_per_think: usize = 8, "inf_spawn_attempts_per_frame", 1..=1000, "Slices in one think";
        rows_per_slice: usize = 512, "inf_spawn_nav_candidates_per_slice", 1..=100000, "Rows read in one slice";
        traced_per_slice: usize = 24, "inf_spawn_nav_expensive_per_slice", 1..=100000, "Rows that reach the traces in one slice";
        pool_budget: i32 = 12, "inf_spawn_candidate_budget", 1..=1000, "Pool size before the level's bonus; the result is 1 to 12";
        pool_bonus: [f32; 6] = [-3.0, -2.0, -1.0, 0.0, 0.0, 0.0], "inf_ai_spawn_budget_bonus", -100..=100, "Added to the pool size at each level";
        band_timeout: f32 = 3.0, "inf_spawn_nav_band_timeout", 0..=600, "Seconds in the bands before the fallback; 0 is off";
        cycle_retry: f32 = 0.1, "inf_spawn_failed_cycle_retry", 0..=600, "Pause after a wholly failed cycle, in seconds";
        think_step: f32 = 0.02, "inf_FrameThinkStepActive", 0..=600, "Seconds between thinks; 0.01 at most while work is queued";
        first_fit: bool = false, "inf_NavBucketFirstFit", 0..=1, "End a slice at the first total of 80 or more";
        separation: f32 = 100.0, "inf_spawn_sep_radius", 0..=100000, "Least distance from a recent spawn, in units";
        separation_memory: f32 = 1.5, "inf_spawn_sep_ttl", 0..=600, "How long a spawn counts as recent, in seconds";
        bucket_ratio: f32 = 0.0, "inf_spawn_bucket_ratio", 0..=100, "Most SI in one bucket, as a share of the limit; 0 is off";
        borrow_flow: bool = true, "inf_NavBucketMapInvalid", 0..=1, "Areas without flow borrow the nearest area's";
        borrow_radius: f32 = 2000.0, "inf_NavBucketAssignRadius", 0..=1000000, "How far an area without flow looks for one to borrow from, in units; 0 is unlimited";
        boss_buffer: f32 = 2200.0, "versus_boss_buffer", 0..=100000, "Added to flow before bucketing, in units";
        behind_gap: i32 = 8, "inf_score_behind_reject_gap", -1..=100, "Buckets that an area may trail its owner; -1 is off";
        behind_gap_melee: i32 = 4, "inf_score_behind_reject_gap_hjc", -1..=100, "Buckets that a Hunter's, Jockey's or Charger's area may trail its owner; -1 uses the general gap";
        behind_soft_bucket: i32 = 90, "inf_score_behind_soft_pct", 0..=101, "Owner's bucket from which trailing is only penalised";
        behind_budget: usize = 32, "inf_spawn_behind_eval_budget", 0..=100000, "Rows far behind the owner that a band admits near the route's end; 0 is all";
    }
    "Score" {
        distance_weights: PerClass<f32> = PerClass([1.2, 0.9, 1.05, 0.95, 1.35, 1.6]), "inf_score_w_dist", -100..=100, "Weight of distance: Smoker, Boomer, Hunter, Spitter, Jockey, Charger";
        height_weights: PerClass<f32> = PerClass([2.2, 1.05, 1.3, 1.55, 0.45, 0.6]), "inf_score_w_hght", -100..=100, "Weight of height, by class";
        flow_weights: PerClass<f32> = PerClass([1.55, 1.0, 1.05, 1.45, 1.2, 1.55]), "inf_score_w_flow", -100..=100, "Weight of flow, by class";
        dispersion_weights: PerClass<f32> = PerClass([2.2, 1.9, 1.1, 1.6, 0.75, 0.65]), "inf_score_w_disp", -100..=100, "Weight of dispersion, by class";
        width_scales: [f32; 6] = [1.25, 1.15, 1.08, 1.0, 1.0, 1.0], "inf_ai_dist_width_scale", 0..=100, "Widens the best distance at each level";
        sweet_offsets: [f32; 6] = [0.0; 6], "inf_ai_dist_sweet_offset", -1..=1, "Moves the best distance at each level, as a share of the band";
        behind_penalty: f32 = 2.0, "inf_score_behind_per_flow", 0..=1000, "Points off for each bucket behind";
        behind_melee_scale: f32 = 2.5, "inf_score_behind_hjc_scale", 0..=1000, "Multiplies the points off for trailing, for Hunter, Jockey and Charger";
        behind_cap: f32 = 100.0, "inf_score_behind_cap", 0..=1000, "Most points off for trailing";
        low_start: f32 = 50.0, "inf_score_low_height_start", 0..=100000, "Depth below the owner's feet at which a penalty begins, in units";
        low_per_100: f32 = 10.0, "inf_score_low_height_per_100", 0..=1000, "Points off for each 100 units of depth";
        low_behind_scale: f32 = 2.0, "inf_score_low_height_behind_multiplier", 0..=1000, "Multiplies the points off for low ground when also behind";
        low_cap: f32 = 100.0, "inf_score_low_height_cap", 0..=1000, "Most points off for low ground";
        high_start: f32 = 64.0, "inf_nav_high_sort_min_height", 0..=100000, "Rise above the eye at which high ground begins, in units";
        high_per_50: f32 = 3.0, "inf_score_high_height_per_50", 0..=1000, "Smoker's and Hunter's bonus for each 50 units of high ground";
        high_cap: f32 = 20.0, "inf_score_high_height_cap", 0..=1000, "Most bonus for high ground";
        bad_flow_penalty: f32 = 30.0, "inf_flow_bad_penalty_points", 0..=1000, "Off the flow term where an area's own flow is invalid";
        kernel_radius: f32 = 280.0, "inf_spawn_kernel_radius", 1..=100000, "How far crowding reaches, in units";
        kernel_points: f32 = 50.0, "inf_spawn_kernel_points", 0..=1000, "Off the dispersion term for one SI on the same spot";
        score_floor: f32 = 0.0, "inf_spawn_score_floor", 0..=1000, "Least total that may spawn; a total of 0 never does";
    }
    "Capacity" {
        auto_capacity: bool = true, "SI_target_limit_auto", 0..=1, "Work out each survivor's capacity from the limit";
        manual_capacity: usize = 3, "SI_target_limit_manual", 0..=100, "Each survivor's capacity while SI_target_limit_auto is off";
        runner_only: bool = true, "SI_target_rushman_scope", 0..=1, "1 raises only a runner's capacity; 0 raises everyone's";
    }
    "Teleport" {
        teleport: bool = true, "inf_TeleportSi", 0..=1, "Respawn SI that are left behind unseen";
        teleport_after: f32 = 5.0, "inf_TeleportCheckTime", 0..=600, "Seconds unseen before an SI that is left behind respawns";
        teleport_after_runner: f32 = 1.5, "inf_TeleportRunnerFast", 0..=600, "Seconds unseen before an SI respawns while someone runs ahead";
        teleport_grace: f32 = 2.5, "inf_TeleportSpawnGrace", 0..=600, "Seconds after birth in which an SI is left alone";
        teleport_distance_min: f32 = 400.0, "inf_TeleportDistanceMin", 0..=100000, "Exclusion radius when an SI that was left behind respawns, in units";
        teleport_distance: f32 = 400.0, "inf_TeleportDistance", 0..=100000, "Replaces inf_TeleportDistanceMin unless 400";
        ignore_incapacitated_sight: bool = true, "inf_IgnoreIncappedSurvivorSight", 0..=1, "Incapacitated survivors see nothing in teleport checks";
    }
    "Single-target mode" {
        high_sort_scales: PerClass<f32> = PerClass([0.85, 1.0, 0.95, 1.0, 1.0, 1.0]), "inf_nav_high_sort_scale", -100..=100, "Moves high ground up the list, by class";
        shuffle: bool = true, "inf_spawn_candidate_shuffle", 0..=1, "Shuffle each page of rows";
        near_quota: usize = 6, "inf_spawn_budget_near", 0..=100, "Pool places for the near third of a ring";
        middle_quota: usize = 5, "inf_spawn_budget_mid", 0..=100, "Pool places for the middle third of a ring";
        far_quota: usize = 1, "inf_spawn_budget_far", 0..=100, "Pool places for the far third of a ring";
    }
    "Stand-ins" {
        team_speed: f32 = 180.0, "mapscope_team_speed", 1..=2000, "How fast a walking team moves, in units a second";
        infected_speed: f32 = 250.0, "mapscope_si_speed", 0..=2000, "How fast SI approach, in units a second";
        fight_time: f32 = 2.0, "mapscope_si_fight_time", 0..=600, "Seconds that an SI lives once it reaches its owner";
        lifetime: f32 = 30.0, "mapscope_si_lifetime", 0..=6000, "Seconds after which any SI dies; 0 is never";
        hold_limit: f32 = 10.0, "mapscope_hold_limit", 0..=6000, "Seconds until a team stops waiting out a held wave; 0 is never, as on a server";
        finale: bool = false, "mapscope_finale", 0..=1, "A finale is running: only FINALE and unmarked areas are used, and anti-bait is off";
        panic_event: bool = false, "mapscope_panic_event", 0..=1, "A panic event is running: anti-bait is off";
        fill_pool: bool = false, "mapscope_fill_pool", 0..=1, "Pick only when the pool is full or the band ends";
        count_all_load: bool = false, "mapscope_count_all_load", 0..=1, "Every SI counts against capacity, which comes from the whole limit";
    }
}
