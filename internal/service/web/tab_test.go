package web_test

import (
	"context"
	"flag"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/govlint/govlint/internal/dev/mcptest"
	"github.com/govlint/govlint/internal/dev/testenv"
)

var screenshots = flag.String("screenshots", "", "write a picture of every page into this folder")

// A tab is a headless Chromium, worked by keyboard alone.
type tab struct {
	t   *testing.T
	ctx context.Context
}

// browser is the one Chromium of all the tests, since it is slow to start.
var browser struct {
	start sync.Once
	ctx   context.Context
	err   error
	stop  func()
}

func TestMain(m *testing.M) {
	m.Run()
	if browser.stop != nil {
		browser.stop()
	}
}

func startBrowser(program string) {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.NoSandbox, chromedp.StartTimeout(time.Minute))
	ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
	browser.stop = stop
	browser.ctx, _ = chromedp.NewContext(ctx) // it ends with its allocator
	browser.err = chromedp.Do(browser.ctx)
}

// newTab opens a tab. Cookies do not cross between tests, since each server's are named by its port.
func newTab(t *testing.T) *tab {
	program := testenv.Program(t, "chromium")
	browser.start.Do(func() { startBrowser(program) })
	mcptest.Check(t, browser.err)
	ctx, stop := context.WithTimeout(browser.ctx, 5*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	b := &tab{t, ctx}
	b.do(chromedp.EmulateViewport(1280, 720))
	// A script's exception and a breach of the content security policy both show here.
	console, done := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(done)
		for m, err := range console {
			if err == nil && !strings.Contains(m.Text, "status of 4") && (m.Type == "error" || m.Type == chromedp.ConsoleException) {
				t.Errorf("the console says: %s", m.Text)
			}
		}
	}()
	t.Cleanup(func() { stop(); <-done })
	return b
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	mcptest.Check(b.t, chromedp.Do(b.ctx, steps...))
}

func (b *tab) open(url string) { b.t.Helper(); b.do(chromedp.Navigate(url)) }

func (b *tab) keys(text string) { b.t.Helper(); b.do(chromedp.KeyEvent(text)) }

// enter presses Enter, and waits for the next page.
func (b *tab) enter(options ...chromedp.KeyOption) {
	b.t.Helper()
	_, err := chromedp.RunResponse(b.ctx, chromedp.KeyEvent(kb.Enter, options...))
	mcptest.Check(b.t, err)
}

func (b *tab) eval(expression string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	mcptest.Check(b.t, err)
	return value
}

// reach presses Tab until a control whose text or label begins with name has the focus, and shows it.
func (b *tab) reach(name string) {
	b.t.Helper()
	for range 80 {
		label := b.eval(`(e => e.matches("a, button, input, select, textarea, summary") && getComputedStyle(e).outlineStyle !== "none" && (e.labels?.[0] ?? e).innerText.trim())(document.activeElement)`)
		if strings.HasPrefix(label, name) {
			return
		}
		b.keys(kb.Tab)
	}
	b.t.Fatalf("Tab does not reach %q on:\n%s", name, b.eval("document.body.innerText"))
}

func (b *tab) press(name string) { b.t.Helper(); b.reach(name); b.enter() }

func (b *tab) fill(name, text string) { b.t.Helper(); b.reach(name); b.keys(text) }

func (b *tab) signIn(name string) {
	b.t.Helper()
	b.fill("Name", name)
	b.fill("Password", password)
	b.enter()
}

func (b *tab) see(texts ...string) {
	b.t.Helper()
	shown := b.eval("document.body.innerText")
	for _, text := range texts {
		if !strings.Contains(shown, text) {
			b.t.Fatalf("%s does not show %q:\n%s", b.eval("location"), text, shown)
		}
	}
}

func (b *tab) miss(texts ...string) {
	b.t.Helper()
	shown := b.eval("document.body.innerText")
	for _, text := range texts {
		if strings.Contains(shown, text) {
			b.t.Fatalf("%s shows %q:\n%s", b.eval("location"), text, shown)
		}
	}
}

// visit opens a page of an office as ana.
func (b *tab) visit(o *office, path string) {
	b.t.Helper()
	b.open(o.URL + path)
	if b.eval("location.pathname") == "/signin" {
		b.signIn("ana")
	}
}

const faults = `[
	document.documentElement.scrollWidth > innerWidth && "it scrolls sideways",
	document.querySelectorAll("h1").length !== 1 && "it has not one heading",
	...[...document.querySelectorAll("input:not([type=hidden]), select, textarea")].map(e => !e.labels.length && !e.ariaLabel && e.name + " has no label"),
].filter(Boolean)`

// inspect holds the page to what every page must be, on a phone and on a desk.
func (b *tab) inspect(name string) {
	b.t.Helper()
	for _, size := range []struct {
		name  string
		width int64
	}{{"phone", 375}, {"desk", 1280}} {
		b.do(chromedp.EmulateViewport(size.width, 720))
		if found := b.eval(faults); found != "" {
			b.t.Errorf("%s on a %s: %s", name, size.name, found)
		}
		if *screenshots != "" {
			picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
			mcptest.Check(b.t, err)
			mcptest.Check(b.t, os.WriteFile(filepath.Join(*screenshots, size.name+"-"+name+".png"), picture, 0o600))
		}
	}
}

// unfold opens a folded part of the page.
func (b *tab) unfold(name string) { b.t.Helper(); b.reach(name); b.keys(kb.Enter) }

// want holds a script's value to what is expected.
func (b *tab) want(expression, want string) {
	b.t.Helper()
	if got := b.eval(expression); got != want {
		b.t.Errorf("on %s, %s is %q, want %q", b.eval("location"), expression, got, want)
	}
}

// texts is a script for the text of each element that a selector finds.
func texts(selector string) string {
	return `[...document.querySelectorAll("` + selector + `")].map(e => e.textContent).join(", ")`
}

// back goes to the page before. It cannot wait for a load, since the browser may still have that page.
func (b *tab) back() {
	b.t.Helper()
	arrived := `location.href !== ` + strconv.Quote(b.eval("location")) + ` && document.readyState === "complete"`
	b.eval("setTimeout(() => history.back())")
	for b.ctx.Err() == nil {
		if done, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](arrived)); done { // it fails between two pages
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
}
