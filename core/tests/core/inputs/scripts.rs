//! A Godot resource's missing values, which are its script's defaults.

use lodscope_core::import::import_with_notes;
use lodscope_core::preset::Preset;
use lodscope_core::{Checked, Problems};

use super::assert_notes;

const RESOURCE: &str = "[gd_resource type=\"Resource\" format=3]
[ext_resource type=\"Script\" path=\"res://scripts/fade.gd\" id=\"1_a\"]
[resource]
script = ExtResource(\"1_a\")
";

/// Imports a resource from a project that has these scripts.
fn import(resource: &str, scripts: &[(&str, &str)]) -> Result<Checked<Preset>, Problems> {
    let project = tempfile::tempdir().unwrap();
    let others = [("project.godot", ""), ("data/fade.tres", resource)];
    for (name, text) in scripts.iter().chain(&others) {
        let path = project.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    import_with_notes(&[project.path().join("data/fade.tres")], "imported")
}

#[test]
fn a_resource_of_only_defaults_takes_them_however_they_are_declared() {
    for script in [
        "extends Resource\n@export var fade_alpha: float = 0.6\n@export var max_occluder_cast_depth: int = 2\n@export var occluder_group: String = \"a#b\"\n",
        "export(float, 0, 1) var fade_alpha = .6 # was 0.9\r\nexport var max_occluder_cast_depth := 0x2 setget set_depth\r\nexport(String) var occluder_group = 'a#b'",
        "const ALPHA := 3.0 / 5.0\n@export_range(0.0, 1.0,\n\t0.01)\nvar fade_alpha := ALPHA:\n\tset(value):\n\t\tfade_alpha = value\n@export_group(\"It's (odd\")\nvar enabled = false\n@export var max_occluder_cast_depth = \\\n\t2\n@export var occluder_group := &\"a#b\"\n\"\"\"\n@export var fade_seconds = 9\n\"\"\"",
        "extends \"base.gd\"\n@export var fade_alpha = 0.6\nclass Inner:\n\t@export var enabled = false\n",
    ] {
        let base = "@export var max_occluder_cast_depth = 2\n@export var occluder_group = \"a#b\"";
        let imported =
            import(RESOURCE, &[("scripts/fade.gd", script), ("scripts/base.gd", base)]).unwrap();
        let mut expected = Preset::default().occlusion;
        (expected.fade_alpha, expected.max_occluder_cast_depth) = (0.6, 2);
        expected.occluder_group = "a#b".into();
        assert_eq!(imported.value.occlusion, expected, "{script}");
        assert_notes(&imported.warnings, "`fade_alpha = 0.6`");
    }
}

#[test]
fn the_resources_own_values_win_and_a_script_may_be_inside_it() {
    let resource = "[gd_resource type=\"Resource\" format=2]
[sub_resource type=\"GDScript\" id=1]
script/source = \"export var fade_alpha = 0.6\nexport var fade_seconds = 0.5\"
[resource]
script = SubResource( 1 )
fade_alpha = 0.1
";
    let occlusion = import(resource, &[]).unwrap().value.occlusion;
    assert_eq!((occlusion.fade_alpha, occlusion.fade_seconds), (0.1, 0.5));
}

#[test]
fn defaults_that_cannot_be_known_are_named() {
    let resource = format!("{RESOURCE}fade_seconds = 1.0\n");
    let computed = [("scripts/fade.gd", "\n@export var fade_alpha = Settings.alpha()")];
    let warnings = import(&resource, &computed).unwrap().warnings;
    assert_notes(&warnings, "fade.gd:2: the script's default for `fade_alpha`");
    assert_notes(
        &import(&resource, &[]).unwrap().warnings,
        "`res://scripts/fade.gd` was not found",
    );
    assert_notes(&import(RESOURCE, &[]).unwrap_err().0, "was not found");
}
