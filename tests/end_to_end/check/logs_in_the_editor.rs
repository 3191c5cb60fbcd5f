//! Saying in the window how a game's log is read.

use eframe::egui::Key;

use crate::window::{Window, project};

#[test]
fn a_dropped_log_with_no_header_is_given_its_columns_and_previewed() {
    let project = project();
    project.write("run.csv", "0,5,100\n0.5,35,140\n");
    let mut window = Window::open(&project);
    window.drop_files(&project, &["run.csv"]);
    window.click("Scene");
    window.wait_for_text("no header names");
    window.click("Add to the scene");
    for (menu, column) in [("X", "2: 5"), ("Z", "3: 100"), ("Time", "1: 0")] {
        let menu = format!("{menu} column value");
        window.wait_for_text(&menu);
        window.click(&menu);
        window.click(column);
    }
    window.wait_for_text("Path from above: X 30 m by Z 40 m");
    window.wait_for_text("2 rows, 50 m long, 0.5 s at 100 m/s");
    window.wait("the route", |window| window.run().course.track.frames() == 31);
    window.command(Key::S);
    let saved = project.read("scene.toml");
    assert!(saved.contains(r#"columns = ["x=2", "z=3", "time=1"]"#), "{saved}");
}

#[test]
fn a_capture_is_not_offered_as_a_log_of_columns() {
    let project = project();
    project.write("run.csv", "x,z\n5,100\n");
    project.write("play.jsonl", "{\"lodscope_capture\":1}\n{\"focus\":[0,1,0]}\n");
    let mut window = Window::open(&project);
    window.drop_files(&project, &["run.csv"]);
    window.click("Scene");
    window.wait_for_text("Add to the scene");
    window.drop_files(&project, &["play.jsonl"]);
    window.wait("the capture", |window| window.run().is_game());
    assert!(!window.shows("Add to the scene") && !window.shows("no header names"));
}
