package service

import (
	"cmp"
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// tab is the page in a headless browser.
type tab struct {
	*testing.T
	ctx context.Context
}

// openPage skips the test if there is no browser, unless PERMGATE_BROWSER names one.
func openPage(t *testing.T) tab {
	browser, err := exec.LookPath(cmp.Or(os.Getenv("PERMGATE_BROWSER"), "chromium"))
	if err != nil && os.Getenv("PERMGATE_BROWSER") == "" {
		t.Skip("there is no chromium; PERMGATE_BROWSER names another browser of its family")
	} else if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(handler())
	t.Cleanup(server.Close)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(browser), chromedp.WindowSize(1200, 1000),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, giveUp := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(giveUp)
	ctx, closeBrowser := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(closeBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	page := tab{t, ctx}
	page.do(chromedp.Navigate(server.URL))
	page.holds(`window.trouble = [], ["error", "unhandledrejection", "securitypolicyviolation"].map((name) => addEventListener(name, () => trouble.push(name)))`)
	return page
}

func (p tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.Fatal(err)
	}
}

// holds waits until an expression is true.
func (p tab) holds(expression string) {
	p.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if isTrue, _ := chromedp.Run(p.ctx, chromedp.Evaluate[bool]("Boolean(("+expression+"))")); isTrue {
			return
		}
	}
	text, _ := chromedp.Run(p.ctx, chromedp.Evaluate[string]("document.body.innerText"))
	p.Fatalf("%s is not true of this page:\n%s", expression, text)
}

// shows waits until an element is visible with some texts.
func (p tab) shows(selector string, texts ...string) {
	p.Helper()
	p.holds(fmt.Sprintf(`[...document.querySelectorAll(%s)].some((e) => e.offsetParent && !e.closest(".stale") && %s.every((text) => e.innerText.includes(text)))`,
		jsonOf(selector), jsonOf(texts)))
}

func (p tab) paste(id, text string) {
	p.Helper()
	p.holds(fmt.Sprintf(`byId(%q).focus(), byId(%[1]q).select(), true`, id))
	if _, err := chromedp.Call(p.ctx, input.InsertText, input.InsertTextParams{Text: text}); err != nil {
		p.Fatal(err)
	}
}

func (p tab) click(selector string) {
	p.Helper()
	p.do(chromedp.Click(chromedp.CSS(selector)))
}

// shoot saves a screenshot in the folder that PERMGATE_SCREENSHOTS names, if it names one.
func (p tab) shoot(name string) {
	if folder := os.Getenv("PERMGATE_SCREENSHOTS"); folder != "" {
		picture, err := chromedp.Run(p.ctx, chromedp.FullScreenshot(100))
		if err := cmp.Or(err, os.WriteFile(filepath.Join(folder, name+".png"), picture, 0o600)); err != nil {
			p.Fatal(err)
		}
	}
}

func TestPage(t *testing.T) {
	page := openPage(t)
	page.shoot("empty")

	page.paste("config", servers)
	page.click("#draw .action")
	page.shows(".drawing header", "1 server, 1 disabled server")
	page.shows(".tree .disabled", "disabled server", "old")
	page.holds(`!document.querySelector(".drawing").innerText.match(/ghp_|committed/)`)

	page.click(".tree .path")
	page.shows("aside", "mcp-broad-path", "Fix", "config:2")
	page.holds(`!document.querySelector("aside").innerText.includes("plaintext-secret")`)
	page.do(chromedp.KeyEvent(kb.ArrowLeft))
	page.shows("aside", "files", "mcp-broad-path", "plaintext-secret")
	page.click("aside article:not([hidden]) .link")
	page.holds(`getSelection().toString().startsWith('  "files"') && document.activeElement.id === "config"`)

	// From here on, only the keyboard is used.
	page.paste("config", settings)
	page.paste("command", "git push origin -f")
	page.do(chromedp.KeyEvent(kb.Enter))
	page.shows("#explain-result", "allow: it runs without asking", "tier 4", "Decided by allow Bash(git push *)", "line 2")
	page.paste("after", `{"permissions": {"allow": ["Bash(git push *)"]}}`)
	page.do(chromedp.KeyEvent(kb.Tab + kb.Enter))
	page.shows("#compare-result", "allows more", "Newly allowed", "git push --force", "was deny, and is now allow")

	const broken = "{\n\"permissions\" {}}"
	page.paste("config", broken)
	page.do(chromedp.KeyEvent(kb.Enter, chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	page.shows("#draw .failure", "config:2:15", "expected a colon", "Show line 2")
	page.holds(`byId("config").value === ` + jsonOf(broken) + ` && byId("command").value && byId("draw-result").hidden`)
	page.shoot("error")

	const markup = `Bash(sudo <img src=x onerror=trouble.push(1)>)`
	page.paste("config", `{"permissions": {"allow": ["`+markup+`"]}}`)
	page.paste("after", "{}")
	page.paste("command", markup[5:len(markup)-1])
	page.holds(`[...document.forms].map((form) => form.requestSubmit())`)
	page.shows(".drawing", markup)
	page.shows("#explain-result", "<img")
	page.shows("#compare-result", "allows nothing new")
	page.holds(`!document.querySelector("img")`)

	for _, example := range []struct{ position, drawn, verdict string }{{"3", "codex", "allow"}, {"2", "disabled server", "deny"}, {"1", "hook:Stop", "allow"}} {
		page.click("#examples button:nth-of-type(" + example.position + ")")
		page.shows(".drawing", example.drawn)
		page.shows("#explain-result .verdict", example.verdict)
		page.shows("#compare-result", "allows more")
		page.shoot("example" + example.position)
	}

	page.do(chromedp.EmulateViewport(375, 700))
	dark := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}}
	if _, err := chromedp.Call(page.ctx, emulation.SetEmulatedMedia, dark); err != nil {
		t.Fatal(err)
	}
	page.holds(`getComputedStyle(document.body).backgroundColor === "rgb(13, 17, 23)"`)
	page.holds(`[document.documentElement, document.querySelector(".tree")].every((e) => e.scrollWidth <= e.clientWidth)`)
	page.shoot("phone")
	page.holds(`trouble.length === 0`)
}
