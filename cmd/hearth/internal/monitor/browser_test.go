//go:build integration

package monitor

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/hearth/hearth/jobs"
	"github.com/hearth/hearth/storage/bucket"
	"github.com/hearth/hearth/storage/storetest"
)

// browser is a Chromium tab. Anything that a page writes to its console fails the test: that is
// where script errors, failed requests and breaches of the content security policy go.
type browser struct {
	t   *testing.T
	ctx context.Context
}

func newBrowser(t *testing.T) browser {
	program, err := exec.LookPath("chromium")
	check(t, err)
	ctx, stopProgram := chromedp.NewExecAllocator(context.Background(), slices.Concat(chromedp.DefaultExecAllocatorOptions[:],
		[]chromedp.ExecAllocatorOption{
			chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.WSURLReadTimeout(time.Minute),
			chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
			chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		})...)
	ctx, closeTab := chromedp.NewContext(ctx)
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	messages, read := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(read)
		for message, err := range messages {
			if err != nil {
				return
			}
			if message.Type == chromedp.ConsoleError || message.Type == chromedp.ConsoleWarning || message.IsException() {
				t.Errorf("in the console of %s: %s", message.URL, message.Text)
			}
		}
	}()
	t.Cleanup(func() {
		closeTab()
		cancel()
		<-read
		stopProgram()
	})
	return browser{t, ctx}
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	check(b.t, chromedp.Do(b.ctx, steps...))
}

// await waits, through changes of page, until a JavaScript expression is true.
func (b browser) await(expression string) {
	b.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		holds, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+expression+")"))
		if holds {
			return
		}
		if time.Now().After(deadline) {
			text, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("location.href + '\\n' + document.body.innerText"))
			b.t.Fatal(errors.Join(errors.New("never true: "+expression+"\n"+text), err))
		}
	}
}

func (b browser) see(text string) {
	b.t.Helper()
	b.await("document.readyState === 'complete' && document.body.innerText.includes(`" + text + "`)")
}

func (b browser) click(selector string) {
	b.t.Helper()
	element := "document.querySelector(`" + selector + "`)"
	b.await(element + " && (" + element + ".click(), true)")
}

func (b browser) fitsAPhone(url string) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(360, 740), chromedp.Navigate(url))
	b.await("document.documentElement.scrollWidth <= 360 && !document.querySelector('img[src=x]')")
}

func TestBrowserGoesFromARunToReprocessingAndTheQueues(t *testing.T) {
	s := newSiteOn(t, storetest.Minio(t).Bucket(t, "fleet"), storetest.Redis(t).URL, Options{Password: testPassword})
	s.add("broken")
	spoilt := s.spoil("broken")
	for _, name := range []string{"sound", markup, strings.Repeat("long", 30)} {
		s.add(name)
	}
	run, err := s.Start(t.Context(), jobs.Request{All: true})
	check(t, err)

	b := newBrowser(t)
	b.do(chromedp.Navigate(s.url), chromedp.SendKeys(chromedp.CSS("[name=password]"), testPassword+"\r"))
	b.see("0 of 4 households")
	s.startWorker()
	b.see("3 refreshed, 1 failed") // with no reload
	b.see("Connected to Redis")

	b.click(`nav a[href="/runs"]`)
	b.click(`table a[href="/runs/` + run.ID + `"]`)
	b.see("spoilt.parquet")
	b.click(`#failures a[href="/households/broken"]`)
	b.await(`document.getElementById("failure")`)

	check(t, s.Store.Bucket().Delete(t.Context(), spoilt))
	b.click(`form[action$="/reprocess"] button`)
	b.see("Reprocessed")
	b.see("Routine r1")
	b.await(`!document.getElementById("failure") && document.querySelector(".figure path").getBoundingClientRect().width > 0`)

	b.click(`nav a[href="/queues/"]`)
	queues, err := s.Queue.Backlog()
	check(t, err)
	b.click(`a[href="/queues/queues/` + queues[0].Queue + `"]`)
	b.see("Queue name")
	for _, page := range [][2]string{{"servers", "Host:PID"}, {"schedulers", "Scheduler Entries"}, {"redis", "Connected Clients"}, {"settings", "Polling Interval"}} {
		b.click(`a[href="/queues/` + page[0] + `"]`)
		b.see(page[1])
	}
	b.click("#back")
	b.see("Last refresh")

	for _, path := range []string{
		"/", "/runs", "/runs/" + run.ID, "/households", householdURL(markup, "", nil), householdURL(strings.Repeat("long", 30), "", nil),
	} {
		b.fitsAPhone(s.url + path)
	}
	b.do(chromedp.Navigate(s.url + "/queues/"))
	b.see("Queue Size")
	b.click("#back")
	b.click(`form[action="/logout"] button`)
	b.see("Password or token")
	b.do(chromedp.Navigate(s.url + "/queues/"))
	b.see("Password or token")
}

func TestBrowserAsksBeforeCancelling(t *testing.T) {
	s := newSite(t, Options{Token: testToken})
	s.add("h")
	run, err := s.Start(t.Context(), jobs.Request{All: true})
	check(t, err)
	b := newBrowser(t)
	b.do(chromedp.Navigate(s.url + "/runs/" + run.ID + "?token=" + testToken))
	b.await(`location.search === "" && (window.confirm = () => { window.asked = true; return false })`)
	b.click(`form[action$="/cancel"] button`)
	b.await(`window.asked && (window.confirm = () => true)`)
	if run, err = s.Store.Run(t.Context(), run.ID); err != nil || run.Cancel || run.Over() {
		t.Fatalf("after a no: %+v, %v", run, err)
	}
	b.click(`form[action$="/cancel"] button`)
	b.see("Cancelled")
}

func TestOverviewSaysThatRedisIsDown(t *testing.T) {
	redis := storetest.Redis(t)
	s := newSiteOn(t, bucket.NewDir(t.TempDir()), redis.URL, Options{Token: testToken})
	s.add("h")
	s.get("/", "Start one with <code>hearth worker")
	redis.Stop()
	s.get("/", "Redis cannot be read")
	s.get("/households/h", "rows kept")
}

func TestBrowserShowsAReport(t *testing.T) {
	file := filepath.Join(t.TempDir(), "report.html")
	check(t, os.WriteFile(file, []byte(report(t, fullHousehold(t))), 0o600))
	b := newBrowser(t)
	b.fitsAPhone("file://" + filepath.ToSlash(file))
	b.see(markup)
	b.await(`getComputedStyle(document.querySelector(".card")).borderRadius === "10px"`)
}
