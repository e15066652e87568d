-- Works on the example game in Neovim, which is set up just as docs/editors.md says.

local page = table.concat(vim.fn.readfile(vim.env.MANUAL), "\n")
assert(loadstring(page:match("```lua\n(.-)```")))()

local function wait_until(what, test)
  assert(vim.wait(60000, test, 10), "waited in vain for " .. what)
end

local function go_to(pattern)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search(pattern) > 0, pattern)
end

local function has_line(buffer, text)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n"):find(text, 1, true) ~= nil
end

local function errors()
  return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })
end

vim.cmd.edit("emberfall.ron")
local rules = vim.api.nvim_get_current_buf()
wait_until("hints", function()
  local first = vim.lsp.inlay_hint.get({ bufnr = rules })[1]
  return first and first.inlay_hint.label:find("→")
end)

-- A typo after a character of two UTF-16 units is marked at its place, and its fix mends it.
go_to([[ "attack": "might"]])
vim.cmd.normal([[O"🐉": "2 * vigour",]])
wait_until("a finding", function() return #errors() == 1 end)
local finding = errors()[1]
assert(vim.api.nvim_buf_get_text(0, finding.lnum, finding.col, finding.lnum, finding.end_col, {})[1] == "vigour")
vim.lsp.buf.code_action({ apply = true })
wait_until("the fix", function() return #errors() == 0 and has_line(rules, [["2 * vigor"]]) end)

go_to([["\zshp": "60]])
vim.lsp.buf.hover()
wait_until("a hover", function() return vim.b.lsp_floating_preview end)
assert(has_line(vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview), "knight  120  177  279"))

go_to([[40 \* bu\zslk]])
local position = vim.lsp.util.make_position_params(0, "utf-16")
local _, answer = next(vim.lsp.buf_request_sync(0, "textDocument/completion", position, 60000))
assert(vim.iter(answer.result):any(function(item) return item.label == "bounty" end))

vim.lsp.buf.rename("heft")
wait_until("the rename", function() return has_line(rules, "40 * heft") end)
vim.cmd("silent wall")
assert(vim.fn.readfile("monsters.csv")[1]:find("heft"))

go_to([[of('\zsgoblin]])
vim.lsp.buf.definition()
wait_until("the row", function() return vim.api.nvim_get_current_line():find("^goblin,") end)

print("Neovim has hints, findings, a fix, a hover, completion, a rename and a definition\n")
