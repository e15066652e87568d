-- Answers the questions of compare.py from Balance.lua.
local Balance = require("Balance")

local questions = assert(io.open("questions", "rb")):read("*a")
for kind, entity, stat, number, worn, given in questions:gmatch("(.-)\31(.-)\31(.-)\31(.-)\31(.-)\31(.-)\30") do
  local effects, inputs = {}, {}
  for effect in worn:gmatch("(.-)\29") do
    table.insert(effects, effect)
  end
  for name, value in given:gmatch("(.-)\29(.-)\29") do
    inputs[name] = tonumber(value)
  end
  local answer = Balance[kind](entity, stat, tonumber(number), effects, inputs)
  print("= " .. (answer and string.format("%.17g", answer) or "none"))
end
