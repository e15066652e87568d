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
		else:
			answer = Balance.level_for(parts[1], parts[2], number)
		print("= ", "none" if answer == null else bits(answer))
	quit()


# Godot prints too few digits of a float.
func bits(number):
	var buffer = StreamPeerBuffer.new()
	buffer.put_double(number)
	return "x" + buffer.data_array.hex_encode()
