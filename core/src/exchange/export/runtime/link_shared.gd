# Tells what happened to a mesh: "request", "start", "finish", "create", "restore", "show", "hide",
# "cancel" or "release". Describe it when it is new, or back after being gone: `rect` is a Rect2 in
# X and Z, and `resolution`, `skirt`, `triangles`, `level`, `bytes` and `underlay` are optional.
func report(op: String, id: String, mesh: Dictionary = {}) -> void:
	if _capture != null:
		_capture.report(op, id, mesh)


# Tells every drawn mesh, before frustum culling, in place of events: descriptions by id.
func report_drawn(meshes: Dictionary) -> void:
	if _capture != null:
		_capture.report_drawn(meshes)


# Tells the names of the bodies that are faded from now on.
func report_faded(names: Array) -> void:
	if _capture != null:
		_capture.set_faded(names)


# Tells that every mesh is gone. A new scene's node does so by itself.
func report_reset() -> void:
	if _capture != null:
		_capture.reset()


# Whether lodscope is listening now.
func is_live() -> bool:
	return _capture != null and _capture.wire.is_open


# What outlives a scene: the capture, and how far each unfinished route has come.
func _kept() -> Dictionary:
	if not get_tree().has_meta("lodscope"):
		get_tree().set_meta("lodscope", {"routes": {}})
	return get_tree().get_meta("lodscope")


func _join_capture() -> void:
	var kept: Dictionary = _kept()
	var destination: String = capture_file if capture_file != "" else live_url
	if not kept.has("capture") or kept["destination"] != destination:
		kept["destination"] = destination
		kept["capture"] = Capture.new(Wire.new(live_url, capture_file))
	_capture = kept["capture"]
	if _capture.node_id != 0 and _capture.node_id != get_instance_id():
		_capture.reset()
		_capture.is_loading = true
		_set_policies(_capture.preset)
	_capture.node_id = get_instance_id()


# Runs as the next frame starts, when every node has had its say and the frame's cost is known.
func _end_frame() -> void:
	if _capture.node_id != get_instance_id():
		return
	if _capture.has_begun:
		var view: Dictionary = _view()
		if _capture.header == "":
			_capture.set_header(view, capture_header)
		_capture.end_frame(view)
	_capture.begin_frame(get_process_delta_time())
	if _capture.exchange():
		_set_policies(_capture.preset)
		emit_signal("preset_pushed", _capture.preset)
		emit_signal("policies_changed")


func _set_policies(preset: Dictionary) -> void:
	if preset.size() == 0:
		return
	for table in preset:
		var policy: Resource = occlusion_policy if table == "occlusion" else terrain_lod_policy
		if preset[table] is Dictionary:
			for key in preset[table]:
				_set_property(policy, RENAMED.get(table + "." + key, key), preset[table][key])
		else:
			_set_property(policy, RENAMED.get(table, table), preset[table])
	for path in OPTIONAL:
		var key: String = path.get_extension()
		var table: String = path.get_basename()
		if not preset.get(table, {}).has(key):
			var policy: Resource = occlusion_policy if table == "occlusion" else terrain_lod_policy
			_set_property(policy, RENAMED.get(path, key), -1)
	occlusion_policy.emit_signal("changed")
	terrain_lod_policy.emit_signal("changed")


# Turns reports into the lines of a capture, holds them for the wire, and can tell its state again.
class Capture:
	const REQUEST_STEPS: Array = ["request", "start", "finish"]
	const MOST_HELD_BYTES: int = 7 << 20
	const MESSAGE_LENGTH: int = 1 << 15
	const RESET: String = '{"op":"reset"}'

	var wire: Wire
	var node_id: int = 0
	var header: String = ""
	var preset: Dictionary = {}
	var is_loading: bool = false
	var has_begun: bool = false

	var _meshes: Dictionary = {}
	var _lists: int = 0
	var _events: String = ""
	var _lasting: Dictionary = {"focus": "[0,0,0]"}
	var _changes: Dictionary = {"focus": "[0,0,0]"}
	var _must_restate: bool = false
	var _seconds: float = 0.0
	var _begun_usec: int = 0
	var _has_sent_header: bool = false
	# Each is some lines as bytes, and the game's frames that they stand for, dropped ones included.
	var _held: Array = []
	var _held_bytes: int = 0
	var _batch: String = ""
	var _batch_frames: int = 0
	var _dropped: int = 0

	func _init(to: Wire) -> void:
		wire = to

	func report(op: String, id: String, mesh: Dictionary) -> void:
		var state: Dictionary = _meshes.get(id, {"described": "", "steps": 0, "is_drawn": false})
		var described: String = _description(mesh)
		var news: String = described if described != state["described"] else ""
		if news != "":
			state["described"] = news
		_add_event(_event(op, id, news))
		if op == "create" or op == "restore" or op == "show":
			if op != "show" or not state.has("resident"):
				state["steps"] = 0
			state["resident"] = state["described"]
		if op == "show" or op == "hide":
			state["is_drawn"] = op == "show"
		elif op == "cancel" or op in REQUEST_STEPS:
			state["steps"] = REQUEST_STEPS.find(op) + 1
		if op != "release" and (state.has("resident") or state["steps"] > 0):
			_meshes[id] = state
		else:
			_meshes.erase(id)

	func report_drawn(meshes: Dictionary) -> void:
		_lists += 1
		for key in meshes:
			var id: String = str(key)
			var digest: int = meshes[key].hash()
			var state: Dictionary = _meshes.get(id, {})
			if state.get("digest") != digest or not state["is_drawn"]:
				report("show", id, meshes[key])
				state = _meshes[id]
				state["digest"] = digest
			state["listed_in"] = _lists
		for id in _meshes.keys():
			if _meshes[id].get("listed_in", _lists) < _lists:
				report("release", id, {})

	func reset() -> void:
		_meshes.clear()
		_add_event(RESET)

	func set_faded(names: Array) -> void:
		var items: String = ""
		for body in names:
			items += "," + _quoted(str(body))
		_set_lasting("faded", "[" + items.trim_prefix(",") + "]")

	func set_header(view: Dictionary, own_fields: Dictionary) -> void:
		var fields: Dictionary = {"game": ProjectSettings.get_setting("application/config/name")}
		for key in ["fov_degrees", "viewport"]:
			fields[key] = view.get(key)
		for key in own_fields:
			fields[key] = own_fields[key]
		header = '{"lodscope_capture":1' + _fields(fields, fields.keys()) + "}\n"

	func begin_frame(delta: float) -> void:
		if has_begun:
			_seconds += delta
		has_begun = true
		_begun_usec = wire.now_usec()

	func end_frame(view: Dictionary) -> void:
		for key in ["focus", "eye", "look"]:
			if view.has(key):
				_set_lasting(key, _numbers([view[key].x, view[key].y, view[key].z]))
		var cost_ms: float = (wire.now_usec() - _begun_usec) / 1000.0
		var fields: String = '"time":%.6f,"frame_ms":%.3f' % [_seconds, cost_ms]
		if is_loading:
			fields += ',"loading":true'
		var line: String = _line(fields)
		if _held_bytes + _batch.length() + line.length() > MOST_HELD_BYTES:
			_drop_held()
			line = _line(fields)
		_batch += line
		_batch_frames += 1 + _dropped
		if _batch.length() >= MESSAGE_LENGTH:
			_seal_batch()
		_events = ""
		_changes.clear()
		_dropped = 0
		_must_restate = false
		is_loading = false

	# Sends what the wire will take, and says whether a preset has come.
	func exchange() -> bool:
		if header == "":
			return false
		var message: Dictionary = wire.poll()
		if _has_sent_header and not wire.is_open:
			# The next connection is a new capture, with revisions of its own.
			_has_sent_header = false
			_lasting.erase("preset")
			_drop_held()
		if wire.is_open and not _has_sent_header:
			_has_sent_header = wire.send(wire.encoded(header))
		if _has_sent_header and _held.size() == 0:
			_seal_batch()
		# A backlog goes out over several frames, so that none of them is long.
		for _message in range(8):
			if not (_has_sent_header and _held.size() > 0 and wire.send(_held[0][0])):
				break
			_held_bytes -= _held.pop_front()[0].size()
		if not (message.get("preset") is Dictionary and message.get("revision") is float):
			return false
		preset = message["preset"]
		if wire.is_open:
			_set_lasting("preset", "%d" % message["revision"])
		return true

	func _seal_batch() -> void:
		if _batch != "":
			_held.append([wire.encoded(_batch), _batch_frames])
			_held_bytes += _held.back()[0].size()
			_batch = ""
			_batch_frames = 0

	# Each line builds on the one before, so what follows a gap starts afresh.
	func _drop_held() -> void:
		_seal_batch()
		for lines in _held:
			_dropped += lines[1]
		_held.clear()
		_held_bytes = 0
		_must_restate = true

	func _line(fields: String) -> String:
		var line: String = "{" + fields
		if _dropped > 0:
			line += ',"dropped":%d' % _dropped
		var lasting: Dictionary = _lasting if _must_restate else _changes
		for key in lasting:
			line += ',"' + key + '":' + lasting[key]
		var events: String = _whole_state() if _must_restate else _events
		return line + (',"events":[' + events + "]" if events != "" else "") + "}\n"

	func _whole_state() -> String:
		var events: String = RESET
		for id in _meshes:
			var state: Dictionary = _meshes[id]
			if state.has("resident"):
				var op: String = "show" if state["is_drawn"] else "create"
				events += "," + _event(op, id, state["resident"])
			for step in range(state["steps"]):
				events += "," + _event(REQUEST_STEPS[step], id, "" if step else state["described"])
		return events

	func _set_lasting(key: String, json: String) -> void:
		if json != "" and json != _lasting.get(key, ""):
			_lasting[key] = json
			_changes[key] = json

	func _add_event(json: String) -> void:
		_events += json if _events == "" else "," + json

	func _event(op: String, id: String, described: String) -> String:
		return '{"op":' + _quoted(op) + ',"id":' + _quoted(id) + described + "}"

	func _description(mesh: Dictionary) -> String:
		var rect: String = _fields(mesh, ["rect"])
		var keys: Array = ["resolution", "skirt", "triangles", "level", "bytes", "underlay"]
		return rect + _fields(mesh, keys) if rect != "" else ""

	# Leaves out what JSON cannot hold. Godot's own writer would give lines that nothing can read.
	func _fields(from: Dictionary, keys: Array) -> String:
		var fields: String = ""
		for key in keys:
			var json: String = ""
			match typeof(from.get(key)):
				TYPE_NIL:
					pass
				TYPE_BOOL:
					json = "true" if from[key] else "false"
				TYPE_ARRAY:
					json = _numbers(from[key])
				TYPE_VECTOR2:
					json = _numbers([from[key].x, from[key].y])
				TYPE_RECT2:
					var rect: Rect2 = from[key]
					json = _numbers([rect.position.x, rect.position.y, rect.size.x, rect.size.y])
				_:
					var is_number: bool = from[key] is int or from[key] is float
					json = _number(from[key]) if is_number else _quoted(str(from[key]))
			if json != "":
				fields += "," + _quoted(str(key)) + ":" + json
		return fields

	func _numbers(values: Array) -> String:
		var items: String = ""
		for value in values:
			var item: String = _number(value)
			if item == "":
				return ""
			items += "," + item
		return "[" + items.trim_prefix(",") + "]"

	func _number(value: float) -> String:
		if is_nan(value) or is_inf(value):
			return ""
		return ("%.5f" % value).rstrip("0").rstrip(".")

	func _quoted(text: String) -> String:
		var escaped: String = text.replace("\\", "\\\\").replace('"', '\\"')
		if escaped.strip_escapes() != escaped:
			for code in range(1, 32):
				escaped = escaped.replace(char(code), "\\u%04x" % code)
		return '"' + escaped + '"'
