# Links a running game to lodscope. It keeps the policies beside this script up to date, from an
# export or over the live link, logs what the game's streamer does, and records routes as CSV.
extends Node

# The policies keep their identity, so connect this only to redo what was built from their values.
signal policies_changed
# Comes just before that for a pushed preset, with all of its tables and keys.
signal preset_pushed(preset)

# NAMES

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
# Connects to lodscope whenever it listens. Set this before the node enters the tree.
export var live: bool = false
# What lodscope says that it listens on.
export var live_url: String = "ws://127.0.0.1:7878"
# If set, the capture goes to this file in place of the link, for example "user://play.jsonl".
export var capture_file: String = ""
# More fields for the capture's header, such as {"seams": "stitch"}.
export var capture_header: Dictionary = {}

# Preloaded by name, so that an export of selected resources includes them.
var occlusion_policy: Resource = preload("occlusion_policy.tres")
var terrain_lod_policy: Resource = preload("terrain_lod_policy.tres")

var _digests: Dictionary = {}
var _seconds_since_poll: float = 0.0
var _route: File
var _route_path: String = ""
# Its `seconds` and `has_eye`, which the next scene's node carries on from.
var _route_state: Dictionary = {}
var _is_loading: bool = false
var _capture: Capture


func _init() -> void:
	for policy in [occlusion_policy, terrain_lod_policy]:
		_digests[policy] = File.new().get_md5(policy.resource_path)


func _enter_tree() -> void:
	if live or capture_file != "":
		_join_capture()
		get_tree().connect("idle_frame", self, "_end_frame")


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
	_close_route()
	if get_tree().is_connected("idle_frame", self, "_end_frame"):
		get_tree().disconnect("idle_frame", self, "_end_frame")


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


# A recording that the end of a scene cut off is carried on, as after a loading screen.
func start_recording(path: String) -> void:
	stop_recording()
	if not get_node_or_null(focus) is Spatial:
		push_error("lodscope: set `focus` to the player before recording a route")
		return
	var routes: Dictionary = _kept()["routes"] if is_inside_tree() else {}
	var carries_on: bool = routes.has(path) and File.new().file_exists(path)
	var file: File = File.new()
	if file.open(path, File.READ_WRITE if carries_on else File.WRITE) != OK:
		push_error("lodscope: cannot write " + path)
		return
	file.seek_end()
	if not carries_on:
		routes[path] = {"seconds": 0.0, "has_eye": false}
	_route = file
	_route_path = path
	_route_state = routes[path]
	_is_loading = _is_loading or carries_on


func stop_recording() -> void:
	if _route != null and is_inside_tree():
		_kept()["routes"].erase(_route_path)
	_close_route()


# Call where a loading screen starts, so that lodscope lets the terrain catch up there.
func mark_loading() -> void:
	_is_loading = true
	if _capture != null:
		_capture.is_loading = true


func _close_route() -> void:
	if _route != null:
		_route.close()
		_route = null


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
	# The last scene's node may have written since.
	_route.seek_end()
	if _route.get_position() == 0:
		_route_state["has_eye"] = record_heights_and_camera and camera != null
		var more: String = ",y,eye_x,eye_y,eye_z" if _route_state["has_eye"] else ""
		_route.store_line("time,loading,x,z" + more)
	else:
		_route_state["seconds"] += delta
	if player == null or (_route_state["has_eye"] and camera == null):
		return
	var at: Vector3 = player.global_transform.origin
	var seconds: float = _route_state["seconds"]
	var row: String = "%.6f,%d,%.3f,%.3f" % [seconds, int(_is_loading), at.x, at.z]
	if _route_state["has_eye"]:
		var eye: Vector3 = camera.global_transform.origin
		row += ",%.3f,%.3f,%.3f,%.3f" % [at.y + focus_height, eye.x, eye.y, eye.z]
	_route.store_line(row)
	# A game that is stopped from the editor never closes its files. Seeking flushes, and Godot 3.2
	# has no flush().
	_route.seek_end()
	_is_loading = false


func _view() -> Dictionary:
	var view: Dictionary = {}
	var camera: Camera = get_viewport().get_camera()
	var size: Vector2 = get_viewport().get_visible_rect().size
	if camera != null:
		view["focus"] = camera.global_transform.origin
		view["eye"] = camera.global_transform.origin
		view["look"] = -camera.global_transform.basis.z
		view["fov_degrees"] = camera.fov
	if size.x >= 1.0 and size.y >= 1.0:
		view["viewport"] = size.round()
		if camera != null and camera.keep_aspect == Camera.KEEP_WIDTH:
			var half_height: float = tan(deg2rad(camera.fov) / 2.0) / size.aspect()
			view["fov_degrees"] = rad2deg(2.0 * atan(half_height))
	var player: Spatial = get_node_or_null(focus) as Spatial
	if player != null:
		view["focus"] = player.global_transform.origin + Vector3.UP * focus_height
	return view


# JSON has only floats and plain arrays. A property that the script lacks is passed over.
func _set_property(policy: Resource, property: String, value) -> void:
	match typeof(policy.get(property)):
		TYPE_INT:
			policy.set(property, int(value))
		TYPE_REAL:
			policy.set(property, float(value))
		TYPE_INT_ARRAY:
			policy.set(property, PoolIntArray(value if value is Array else []))
		_:
			policy.set(property, value)


# Takes a capture's bytes to lodscope or to a file, and never waits.
class Wire:
	const RETRY_USEC: int = 1000000
	const CONNECT_USEC: int = 10000000
	const MOST_BUFFERED_BYTES: int = 1 << 19

	var is_open: bool = false

	var _url: String = ""
	var _file: File
	var _socket: WebSocketClient
	var _next_attempt_usec: int = 0

	func _init(url: String, path: String) -> void:
		if path == "":
			_url = url
			return
		_file = File.new()
		is_open = _file.open(path, File.WRITE) == OK
		if not is_open:
			push_error("lodscope: cannot write " + path)

	func now_usec() -> int:
		return OS.get_ticks_usec()

	func encoded(text: String) -> PoolByteArray:
		return text.to_utf8()

	# Keeps the connection up, and gives the newest message from lodscope, if any.
	func poll() -> Dictionary:
		var newest: Dictionary = {}
		if _url == "":
			return newest
		if not is_open and now_usec() >= _next_attempt_usec:
			_next_attempt_usec = now_usec() + CONNECT_USEC
			_socket = WebSocketClient.new()
			# The default of 64 KiB would refuse a long line.
			_socket.set_buffers(1024, 1024, 32768, 4096)
			_socket.connect_to_url(_url)
		if _socket == null:
			return newest
		_socket.poll()
		var status: int = _socket.get_connection_status()
		is_open = status == WebSocketClient.CONNECTION_CONNECTED
		while is_open and _socket.get_peer(1).get_available_packet_count() > 0:
			var text: String = _socket.get_peer(1).get_packet().get_string_from_utf8()
			var parsed: JSONParseResult = JSON.parse(text)
			if parsed.result is Dictionary:
				newest = parsed.result
		if status == WebSocketClient.CONNECTION_DISCONNECTED:
			_socket = null
			_next_attempt_usec = now_usec() + RETRY_USEC
		return newest

	# Says whether it took the bytes.
	func send(bytes: PoolByteArray) -> bool:
		if _file != null:
			_file.store_buffer(bytes)
			_file.seek_end()
			return true
		var peer: WebSocketPeer = _socket.get_peer(1)
		if not peer.is_connected_to_host():
			return false
		# Godot 3.2 cannot tell how much it has yet to send.
		if peer.has_method("get_current_outbound_buffered_amount"):
			if peer.call("get_current_outbound_buffered_amount") > MOST_BUFFERED_BYTES:
				return false
		return peer.put_packet(bytes) == OK
