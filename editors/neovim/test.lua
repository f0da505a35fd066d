-- Drives Neovim, set up by imcc.lua, against the server. `editors/check` runs it in an empty folder.

---@param what string
---@param condition fun(): boolean
local function expect(what, condition)
  if not vim.wait(30000, condition, 10) then
    local lines = vim.api.nvim_buf_get_lines(0, 0, -1, true)
    error(("expected %s in\n%s\n%s"):format(what, table.concat(lines, "\n"), vim.inspect(vim.diagnostic.get(0))))
  end
  io.stdout:write("ok: ", what, "\n")
end

---@param number integer
---@param text string
---@return fun(): boolean
local function line_is(number, text)
  return function()
    return vim.fn.getline(number) == text
  end
end

vim.fn.writefile({
  'states "😀", worn, broken',
  "target failure=broken",
  '"😀" -> { wron: [0.1, 0.25], "😀": rest }',
  "worn -> broken",
}, "pump.imc")
vim.cmd.edit("pump.imc")

expect("a diagnostic on the misspelt state", function()
  local found = vim.diagnostic.get(0)[1]
  return found ~= nil
    and found.code == "imcc::unknown_state"
    and vim.fn.getline(found.lnum + 1):sub(found.col + 1, found.end_col) == "wron"
end)

vim.api.nvim_win_set_cursor(0, { 3, 0 })
vim.lsp.buf.code_action({
  apply = true,
  ---@param action lsp.CodeAction|lsp.Command
  filter = function(action)
    return action.title == "Change to `worn`"
  end,
})
expect("the quick fix", line_is(3, '"😀" -> { worn: [0.1, 0.25], "😀": rest }'))
expect("no diagnostic", function()
  return #vim.diagnostic.get(0) == 0
end)

expect("the answer as a hint", function()
  local hint = vim.lsp.inlay_hint.get({ bufnr = 0 })[1]
  return hint ~= nil and hint.inlay_hint.label == '⇒ time from "😀": [5, 11], worn: 1'
end)

expect("a highlighted keyword", function()
  local token = (vim.lsp.semantic_tokens.get_at_pos(0, 0, 0) or {})[1]
  return token ~= nil and token.type == "keyword"
end)

vim.lsp.buf.rename("good")
expect("the new name", line_is(3, "good -> { worn: [0.1, 0.25], good: rest }"))

vim.lsp.buf.format({ timeout_ms = 30000 })
expect("the canonical style", line_is(2, "target failure = broken"))
