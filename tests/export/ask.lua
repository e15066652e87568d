-- Answers the questions of compare.py from Balance.lua.
local Balance = require("Balance")

local questions = assert(io.open("questions", "rb")):read("*a")
for kind, entity, stat, number in questions:gmatch("(.-)\31(.-)\31(.-)\31(.-)\30") do
  local answer = Balance[kind](entity, stat, tonumber(number))
  print("= " .. (answer and string.format("%.17g", answer) or "none"))
end
