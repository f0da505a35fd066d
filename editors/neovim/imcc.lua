-- Neovim 0.11 or later. Copy this file to ~/.config/nvim/plugin/, or its lines into init.lua.
vim.filetype.add({ extension = { imc = "imc" } })
vim.lsp.config("imcc", {
  cmd = { "imcc", "lsp" },
  filetypes = { "imc" },
  ---@param buffer integer
  on_attach = function(_, buffer)
    vim.bo[buffer].commentstring = "# %s"
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  end,
})
vim.lsp.enable("imcc")
