# Links a running game to lodscope: reloads the policies beside this script when an export changes
# them, and records the player's route as CSV for `lodscope simulate --route`.
extends Node

# The policies keep their identity, so connect this only to redo what was built from their values.
signal policies_changed

# The node that the camera follows.
export var focus: NodePath
# How far above that node the camera aims, in metres.
export var focus_height: float = 1.0
# Off, only X and Z are recorded, and lodscope uses its scene's ground and follow camera.
export var record_heights_and_camera: bool = true
# Recording starts with the game if this is set, for example to "user://route.csv".
export var route_file: String = ""
# Time between looks at the policy files.
export var poll_seconds: float = 0.25

var occlusion_policy: Resource
var terrain_lod_policy: Resource

var _digests: Dictionary = {}
var _seconds_since_poll: float = 0.0
var _route: File
var _route_seconds: float = 0.0
var _route_has_eye: bool = false
var _is_loading: bool = false


func _init() -> void:
	var folder: String = get_script().resource_path.get_base_dir()
	occlusion_policy = load(folder.plus_file("occlusion_policy.tres"))
	terrain_lod_policy = load(folder.plus_file("terrain_lod_policy.tres"))
	for policy in [occlusion_policy, terrain_lod_policy]:
		_digests[policy] = File.new().get_md5(policy.resource_path)


func _ready() -> void:
	if route_file != "":
		start_recording(route_file)


func _process(delta: float) -> void:
	_seconds_since_poll += delta
	if _seconds_since_poll >= poll_seconds:
		_seconds_since_poll = 0.0
		reload_changed_policies()
	if _route != null:
		_record_row(delta)


func _exit_tree() -> void:
	stop_recording()


# Compares contents, because Godot gives a file's time only to the second.
func reload_changed_policies() -> void:
	var any_changed: bool = false
	for policy in _digests:
		var digest: String = File.new().get_md5(policy.resource_path)
		if digest != "" and digest != _digests[policy]:
			_digests[policy] = digest
			any_changed = _reload(policy) or any_changed
	if any_changed:
		emit_signal("policies_changed")


func start_recording(path: String) -> void:
	stop_recording()
	if not get_node_or_null(focus) is Spatial:
		push_error("lodscope: set `focus` to the player before recording a route")
		return
	var file: File = File.new()
	if file.open(path, File.WRITE) != OK:
		push_error("lodscope: cannot write " + path)
		return
	_route = file
	_route_seconds = 0.0


func stop_recording() -> void:
	if _route != null:
		_route.close()
		_route = null


# Call where a loading screen starts, so that lodscope lets the terrain catch up there.
func mark_loading() -> void:
	_is_loading = true


# A file that does not load leaves the last good values in place.
func _reload(policy: Resource) -> bool:
	var fresh: Resource = ResourceLoader.load(policy.resource_path, "", true)
	if fresh == null:
		return false
	for property in fresh.get_property_list():
		if property.usage & PROPERTY_USAGE_STORAGE and property.name != "script":
			policy.set(property.name, fresh.get(property.name))
	policy.emit_signal("changed")
	return true


func _record_row(delta: float) -> void:
	var player: Spatial = get_node_or_null(focus) as Spatial
	var camera: Camera = get_viewport().get_camera()
	if _route.get_position() == 0:
		_route_has_eye = record_heights_and_camera and camera != null
		var more: String = ",y,eye_x,eye_y,eye_z" if _route_has_eye else ""
		_route.store_line("time,loading,x,z" + more)
	else:
		_route_seconds += delta
	if player == null or (_route_has_eye and camera == null):
		return
	var at: Vector3 = player.global_transform.origin
	var row: String = "%.6f,%d,%.3f,%.3f" % [_route_seconds, int(_is_loading), at.x, at.z]
	if _route_has_eye:
		var eye: Vector3 = camera.global_transform.origin
		row += ",%.3f,%.3f,%.3f,%.3f" % [at.y + focus_height, eye.x, eye.y, eye.z]
	_route.store_line(row)
	# A game that is stopped from the editor never closes its files. Seeking flushes, and Godot 3.2
	# has no flush().
	_route.seek_end()
	_is_loading = false
