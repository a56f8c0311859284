use crate::{SpawnCommand, SpawnDirector, Spawns, place_team, survivors};
use bevy::prelude::*;
use mapscope_core::Timeline;
use mapscope_spawn::{Member, Situation, Status, Team};
use mapscope_viewer::{
    egui::{self, Ui},
    theme, widgets,
};

pub(super) fn show(ui: &mut Ui, world: &mut World) {
    let director = world.resource::<SpawnDirector>();
    let (team, mut walking) = (director.team.clone(), director.walking);
    let mut flows: Vec<_> = team.living().filter_map(|member| member.flow).collect();
    flows.sort_by(f32::total_cmp);
    let mut percent = director
        .ground()
        .map
        .flow
        .percent(flows.get(flows.len().saturating_sub(1) / 2).copied().unwrap_or(0.0))
        .round();

    team.members.iter().for_each(|member| row(ui, world, member, &team));
    ui.horizontal(|ui| {
        ui.spacing_mut().slider_width = ui.available_width() - 132.0;
        let slider = ui
            .add(egui::Slider::new(&mut percent, 0.0..=100.0).integer().suffix(" %"))
            .on_hover_text("Where on the route the team stands");
        if slider.changed() {
            widgets::issue_from::<Spawns>(world, &slider.ctx, place_team(world, percent, Situation::Together));
        }
        if ui.checkbox(&mut walking, "Walk").on_hover_text("The team walks the route by itself").changed() {
            world.issue::<Spawns>(SpawnCommand::Walk(walking));
        }
    });
    let situations = [
        (Situation::Together, "Together", "In a loose file"),
        (Situation::OneRunningAhead, "Runner", "Survivor 1 is far ahead of the rest"),
        (Situation::OneDown, "One down", "Survivor 4 is incapacitated"),
        (Situation::PastNinety, "Past 90 %", "Near the end, where SI may come from far behind"),
    ];
    ui.horizontal_wrapped(|ui| {
        (ui.spacing_mut().item_spacing.x, ui.spacing_mut().button_padding.x) = (3.0, 5.0);
        for (situation, label, help) in situations {
            if ui.button(label).on_hover_text(help).clicked() {
                world.issue::<Spawns>(place_team(world, percent, situation));
            }
        }
    });
    if survivors(world).is_empty() {
        widgets::warning(ui, "There is no route to stand on. Set its start in the Map tab.");
    }
}

fn row(ui: &mut Ui, world: &mut World, member: &Member, team: &Team) {
    let (client, mut status, mut yaw) = (member.client(), member.survivor.status, member.survivor.view.yaw);
    ui.horizontal(|ui| {
        widgets::chip(ui, theme::numbered(client.0));
        ui.label(client.to_string());
        egui::ComboBox::from_id_salt(client).width(78.0).truncate().selected_text(format!("{status:?}")).show_ui(
            ui,
            |ui| {
                Status::ALL
                    .into_iter()
                    .for_each(|option| _ = ui.selectable_value(&mut status, option, format!("{option:?}")));
            },
        );
        if status != member.survivor.status {
            world.issue::<Spawns>(SpawnCommand::SetStatus(client, status));
        }
        let dial =
            ui.add(egui::DragValue::new(&mut yaw).fixed_decimals(0).suffix("°")).on_hover_text("The way they face");
        if dial.changed() {
            widgets::issue_from::<Spawns>(world, &dial.ctx, SpawnCommand::Turn(client, yaw));
        }
        let role =
            [(team.runner, "runner "), (team.leader, "leader ")].into_iter().find(|&(who, _)| who == Some(client));
        let text = format!("{}{} / {}", role.map_or("", |(_, name)| name), member.load, member.capacity);
        let text = if member.area.is_some() { text } else { "off the nav".into() };
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            let colour =
                theme::paint(if member.is_full() || member.area.is_none() { theme::ORANGE } else { theme::TEXT });
            ui.colored_label(colour, text)
                .on_hover_text("Load against capacity. The leader's is doubled, and a full survivor gets no more SI");
        });
    });
}
