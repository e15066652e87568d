# Answers the questions of compare.py from Balance.gd.
extends SceneTree

const Balance = preload("res://Balance.gd")


func _init():
	var file = File.new()
	file.open("res://questions", File.READ)
	for question in file.get_buffer(file.get_len()).get_string_from_utf8().split(char(30), false):
		var parts = question.split(char(31))
		var number = str2var(parts[3])
		var answer
		if parts[0] == "value":
			answer = Balance.value(parts[1], parts[2], number)
		elif parts[0] == "compute":
			var effects = Array(parts[4].split(char(29), false))
			answer = Balance.new().call("compute", parts[1], parts[2], number, effects, inputs(parts[5]))
		else:
			answer = Balance.level_for(parts[1], parts[2], number)
		print("= ", "none" if answer == null else bits(answer))
	quit()


func inputs(text):
	var words = text.split(char(29), false)
	var found = {}
	for next in range(0, words.size(), 2):
		found[words[next]] = str2var(words[next + 1])
	return found


# Godot prints too few digits of a float.
func bits(number):
	var buffer = StreamPeerBuffer.new()
	buffer.put_double(number)
	return "x" + buffer.data_array.hex_encode()
