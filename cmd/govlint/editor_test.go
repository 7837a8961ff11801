package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/dev/testenv"
)

// neovimSession types a leak into a new file, applies the fix, and prints what the editor shows on the way.
const neovimSession = `
local function expect(count)
  assert(vim.wait(60000, function() return #vim.diagnostic.get(0) == count end, 10), vim.inspect(vim.diagnostic.get(0)))
end
vim.cmd.edit('reports/typed.sql')
vim.api.nvim_buf_set_lines(0, 0, -1, false, { "SELECT '😀', email FROM customers" })
expect(1)
local d = vim.diagnostic.get(0)[1]
io.write(d.code, ' on ', vim.api.nvim_get_current_line():sub(d.col + 1, d.end_col), '\n')

vim.api.nvim_win_set_cursor(0, { 1, d.col })
local position = vim.lsp.util.make_position_params(0, 'utf-16')
local _, hover = next(vim.lsp.buf_request_sync(0, 'textDocument/hover', position, 60000))
io.write(hover.result.contents.value, '\n')
local _, definition = next(vim.lsp.buf_request_sync(0, 'textDocument/definition', position, 60000))
io.write('defined in ', vim.fs.basename(definition.result[1].uri), '\n')

vim.lsp.buf.code_action({ apply = true })
expect(0)
io.write(vim.api.nvim_get_current_line(), '\n')
`

func TestNeovimWithTheManualsSetUp(t *testing.T) {
	nvim := testenv.Program(t, "nvim")
	page := strings.ReplaceAll(readFile(t, testenv.Root("docs", "editors.md")), "\r\n", "\n")
	setUp := regexp.MustCompile("(?s)```lua\n(.*?)```").FindStringSubmatch(page)[1]
	dir := mcptest.Copy(t, testenv.Root("examples", "shop"))
	home := t.TempDir()
	script := filepath.Join(home, "session.lua")
	mcptest.Check(t, os.WriteFile(script, []byte(setUp+neovimSession), 0o600))

	cmd := exec.CommandContext(t.Context(), nvim, "--clean", "-n", "--cmd", "filetype on", "-l", script)
	cmd.Dir = dir
	path := filepath.Dir(testenv.Binary(t)) + string(os.PathListSeparator) + os.Getenv("PATH")
	cmd.Env = append(os.Environ(), "PATH="+path, "XDG_STATE_HOME="+home)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, want := range []string{
		"mask-required on email\n",
		"Class: pii.contact.email\n",
		"mask for every role but ",
		"defined in catalog.yaml\n",
		"SELECT '😀', encode(sha256(convert_to(email, 'UTF8')), 'hex') AS email FROM customers\n",
	} {
		if !strings.Contains(string(out), want) {
			t.Errorf("the editor did not show %q:\n%s", want, out)
		}
	}
}
