//! One dark theme. The colours for data are Okabe and Ito's and viridis, which colour-blind people can tell apart.

use crate::egui::{self, Color32, CornerRadius, FontId, Stroke, TextStyle};
use mapscope_core::Rgb;

pub const BACKDROP: Rgb = [19, 19, 18];
pub const PANEL: Rgb = [27, 28, 31];
pub const RAISED: Rgb = [43, 45, 50];
pub const TEXT: Rgb = [228, 230, 234];
pub const MUTED: Rgb = [150, 155, 165];
pub const WHITE: Rgb = [255; 3];

pub const ORANGE: Rgb = [230, 159, 0];
pub const SKY: Rgb = [86, 180, 233];
pub const GREEN: Rgb = [0, 178, 130];
pub const YELLOW: Rgb = [240, 228, 66];
pub const BLUE: Rgb = [40, 125, 210];
pub const RED: Rgb = [226, 84, 20];
pub const PINK: Rgb = [214, 121, 177];
pub const GREY: Rgb = [140, 144, 152];

pub const VIRIDIS: &[Rgb] = &[[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]];
/// From bright to dark, and cool, so that it stays behind the warm colours drawn over it.
pub const NEAR_TO_FAR: &[Rgb] = &[[190, 245, 235], [60, 180, 200], [45, 110, 180], [55, 55, 135], [35, 18, 60]];
pub const HEAT: &[Rgb] = &[[60, 18, 110], [183, 55, 121], [252, 137, 97], [252, 253, 191]];

/// The colour of a survivor or other numbered thing, from 1.
pub fn numbered(number: u8) -> Rgb {
    [SKY, ORANGE, PINK, YELLOW, GREEN, BLUE, RED, WHITE][usize::from(number.wrapping_sub(1)) % 8]
}

/// The colour at `share` of the way along a ramp.
pub fn sample(ramp: &[Rgb], share: f32) -> Rgb {
    let at = share.clamp(0.0, 1.0) * (ramp.len() - 1) as f32;
    let (low, high) = (ramp[at as usize], ramp[at.ceil() as usize]);
    std::array::from_fn(|channel| egui::lerp(f32::from(low[channel])..=f32::from(high[channel]), at.fract()) as u8)
}

pub fn paint([red, green, blue]: Rgb) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

pub fn apply(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    // Icons and arrows that the text font lacks come from the monospaced one.
    let mut fonts = egui::FontDefinitions::default();
    fonts.families.entry(egui::FontFamily::Proportional).or_default().push("Hack".into());
    context.set_fonts(fonts);
    context.style_mut_of(egui::Theme::Dark, |style| {
        for (text, size) in
            [(TextStyle::Body, 13.5), (TextStyle::Button, 13.5), (TextStyle::Small, 11.5), (TextStyle::Heading, 17.0)]
        {
            style.text_styles.insert(text, FontId::proportional(size));
        }
        style.text_styles.insert(TextStyle::Monospace, FontId::monospace(11.5));
        style.spacing.item_spacing = egui::vec2(6.0, 5.0);
        style.spacing.button_padding = egui::vec2(8.0, 3.0);
        style.spacing.indent = 12.0;
        style.spacing.scroll = egui::style::ScrollStyle::thin();
        style.interaction.selectable_labels = false;

        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) =
            (paint(PANEL), paint(PANEL), paint(BACKDROP));
        visuals.weak_text_color = Some(paint(MUTED));
        visuals.selection =
            egui::style::Selection { bg_fill: paint([36, 92, 140]), stroke: Stroke::new(1.0, paint(WHITE)) };
        (visuals.warn_fg_color, visuals.error_fg_color, visuals.hyperlink_color) =
            (paint(ORANGE), paint(RED), paint(SKY));
        visuals.slider_trailing_fill = true;
        visuals.indent_has_left_vline = false;
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke.color = paint(RAISED);
        (widgets.inactive.bg_fill, widgets.inactive.weak_bg_fill) = (paint([56, 59, 66]), paint(RAISED));
        for widget in [
            &mut widgets.noninteractive,
            &mut widgets.inactive,
            &mut widgets.hovered,
            &mut widgets.active,
            &mut widgets.open,
        ] {
            (widget.corner_radius, widget.fg_stroke.color) = (CornerRadius::same(4), paint(TEXT));
        }
    });
}
