package monitor

import (
	"encoding/json"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hearth/hearth/jobs"
	"github.com/hearth/hearth/jobs/analysis"
	"github.com/hearth/hearth/storage"
)

func TestFromAFailureToItsRepair(t *testing.T) {
	t.Parallel()
	s := newSite(t, Options{Token: testToken})
	s.get("/", "0 households", "None yet", "Not planned")
	s.get("/runs", "No runs to show")
	s.add("good")
	s.add("bad")
	spoilt := s.spoil("bad")
	s.get("/households?q=good", "no run has reached it yet")
	s.get("/households/good", "no result for this household yet")

	s.startWorker()
	run := s.refresh(jobs.Request{All: true})
	s.catchUp()
	s.get("/", "2 households", "1 refreshed, 1 failed", "last heard")
	s.get("/runs/"+run.ID, "Failures by cause", `href="/households/bad"`, "spoilt.parquet", "Retry failed")
	s.get("/households/bad", `id="failure"`, "spoilt.parquet")
	s.get("/households/good", "Routine r1", "Whole home, day by day", "Calendar", "Expected use", "<circle", "What was read")
	s.get("/households/good?channel=kettle", "kettle, day by day")
	if page := s.get("/households?show=failed", "/households/bad"); strings.Contains(page, "/households/good") {
		t.Error("a good household is listed as failed")
	}

	check(t, s.Store.Bucket().Delete(t.Context(), spoilt))
	retried := s.wait(strings.TrimPrefix(s.press("/runs/"+run.ID+"/retry"), "/runs/"))
	if retried.Total != 1 || retried.Mined != 1 {
		t.Errorf("the retry: %+v", retried)
	}
	s.ask(http.MethodPost, "/runs/"+retried.ID+"/retry", http.StatusConflict)
	s.catchUp()
	s.get("/households?show=failed", "No household matches")

	next := s.press("/households/good/reprocess")
	if again := s.wait(strings.TrimPrefix(next, "/households/good?run=")); again.Mined != 1 {
		t.Errorf("an unchanged household was not mined again: %+v", again)
	}
	s.get(next, "Reprocessed")

	experiment := s.refresh(jobs.Request{Households: []string{"good"}, Changes: analysis.Settings{Days: 28}})
	s.get("/runs/"+experiment.ID, "/households/good?run="+experiment.ID)
	s.get("/households/good?run="+experiment.ID, "An experiment", "9 Jun 2025 to")
	s.get("/households/good", "6 Jan 2025 to")
}

func TestAnErasedHouseholdLeavesEveryPage(t *testing.T) {
	t.Parallel()
	s := newSite(t, Options{Token: testToken})
	run := s.pretendRun(20, 10)
	s.catchUp()
	paths := []string{"/households", "/api/households", "/runs/" + run, "/api/runs/" + run}
	for _, path := range paths {
		s.get(path, "home-000010")
	}
	_, err := s.Store.Erase(t.Context(), "home-000010", time.Now())
	check(t, err)
	_, err = s.Store.ForgetInRuns(t.Context(), "home-000010")
	check(t, err)
	s.catchUp()
	for _, path := range paths {
		if strings.Contains(s.get(path), "home-000010") {
			t.Errorf("%s still has the name", path)
		}
	}
	s.ask(http.MethodGet, "/households/home-000010", http.StatusGone)
	s.ask(http.MethodGet, "/api/households/home-000010/routines", http.StatusGone)
	s.ask(http.MethodPost, "/households/home-000010/reprocess", http.StatusGone)
}

func TestCancel(t *testing.T) {
	t.Parallel()
	s := newSite(t, Options{Token: testToken})
	s.add("h")
	run, err := s.Start(t.Context(), jobs.Request{All: true})
	check(t, err)
	s.get("/", "0 of 1 household", `data-live="1"`)
	s.get("/runs/"+run.ID, "Cancel run")
	s.press("/runs/" + run.ID + "/cancel")
	s.startWorker()
	if run = s.wait(run.ID); run.Stage != storage.Cancelled {
		t.Errorf("the run is %s", run.Stage)
	}
	s.get(s.press("/runs/"+run.ID+"/cancel"), "Cancelled")
}

func TestReadOnly(t *testing.T) {
	t.Parallel()
	s := newSite(t, Options{Token: testToken, ReadOnly: true})
	s.add("h")
	run, err := s.Start(t.Context(), jobs.Request{All: true})
	check(t, err)
	for _, path := range []string{"/households/h/reprocess", "/runs/" + run.ID + "/cancel", "/runs/" + run.ID + "/retry"} {
		s.ask(http.MethodPost, path, http.StatusForbidden, "read-only")
	}
	s.ask(http.MethodPost, "/queues/api/queues/default:pause", http.StatusMethodNotAllowed, "read-only")
	for _, path := range []string{"/households/h", "/runs/" + run.ID} {
		if _, page, _ := strings.Cut(s.get(path), "<main"); strings.Contains(page, "<form") {
			t.Errorf("%s has a button", path)
		}
	}
}

func TestAnyNameHasAPageAndStaysText(t *testing.T) {
	t.Parallel()
	s := newSite(t, Options{Token: testToken})
	names := []string{markup, "..", ".", "/", "-", "a/b", "a//b/", "50% off?#", "Ünal 家", "x/reprocess"}
	for _, name := range names {
		s.add(name)
	}
	s.add("bad" + markup)
	s.spoil("bad" + markup)
	s.startWorker()
	run := s.refresh(jobs.Request{All: true})
	s.catchUp()

	paths := []string{
		"/", "/runs/" + run.ID, "/runs/" + run.ID + "?show=failed&cause=" + url.QueryEscape(markup),
		"/households", "/households?q=" + url.QueryEscape(markup), "/login?next=/" + url.QueryEscape(markup),
		householdURL("bad"+markup, "", nil), householdURL(markup, "", url.Values{"channel": {markup}}),
	}
	for _, path := range paths {
		if page := s.get(path); strings.Contains(page, "<img src=x") {
			t.Errorf("%s holds a name as markup", path)
		}
	}
	for _, name := range names {
		s.get(householdURL(name, "", nil), "<h1>"+template.HTMLEscapeString(name)+"</h1>", "Routine r1")
		var artifact analysis.Artifact
		check(t, json.Unmarshal([]byte(s.get("/api"+householdURL(name, "/routines", nil))), &artifact))
		if artifact.Household != name {
			t.Errorf("asked for %q, got %q", name, artifact.Household)
		}
	}
}

func TestWhatIsMissingOrMistypedIsSaid(t *testing.T) {
	t.Parallel()
	s := newSite(t, Options{Token: testToken})
	s.add("h")
	for path, status := range map[string]int{
		"/nothing": 404, "/runs/nothing": 404, "/households/nobody": 404, "/households/h?run=nothing": 404,
		"/households?page=0": 400, "/runs?page=x": 400, "/households?show=x": 400, "/households?page=1000000": 200,
		"/api/nothing": 404, "/api/runs/nothing/alerts": 404, "/api/households/nobody": 404,
		"/api/households/h/rules": 404, "/api/households/h/nothing": 404, "/api/households/h?run=..": 404,
	} {
		s.ask(http.MethodGet, path, status)
	}
	s.ask(http.MethodPost, "/households/nobody/reprocess", http.StatusNotFound)
	s.ask(http.MethodDelete, "/api/households/h", http.StatusMethodNotAllowed)
}

func TestSearchAndPaging(t *testing.T) {
	t.Parallel()
	s := newSite(t, Options{Token: testToken})
	run := s.pretendRun(2500, 50)
	s.catchUp()

	var names []string
	for path := "/api/households"; path != ""; {
		var got list[entry]
		check(t, json.Unmarshal([]byte(s.get(path)), &got))
		for _, e := range got.Items {
			names = append(names, e.Name)
		}
		path = got.Next
	}
	if !slices.IsSorted(names) || len(slices.Compact(names)) != 2500 {
		t.Errorf("the pages list %d names, or out of order", len(names))
	}
	s.get("/households?q=+HOME-0012&page=2", "All <small>100<", "Failed <small>2<", ">home-001250<", ">home-001299<", `rel="prev"`)
	s.get("/runs/"+run+"?page=19", ">home-000900<", `rel="next"`)
	s.get("/runs/"+run+"?page=20", ">home-000999<", "its first 1,000 households")
	s.get("/runs/"+run+"?show=alerts", "The kettle is used an hour later")
	s.get("/api/runs", `"id":"`+run)
	s.get("/api/runs/"+run, `"total":2500`, `"cause":"corrupt archive","count":50`)
	s.get("/api/runs/"+run+"/failures", "home-002450")
	s.get("/api/runs/"+run+"/failures?cause=another", `"items":[]`)
	s.get("/api/runs/"+run+"/alerts", `"kind":"shifted"`)
}

func TestQueuePagesLoadNothingFromAnotherHost(t *testing.T) {
	t.Parallel()
	s := newSite(t, Options{Token: testToken})
	for _, path := range []string{"/queues/", "/queues/servers", "/queues/api/nothing"} {
		got := s.ask(http.MethodGet, path, http.StatusOK, `id="root"`)
		policy := got.header.Get("Content-Security-Policy")
		if strings.Contains(got.body, "https://") || !strings.Contains(policy, "script-src 'nonce-") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s: policy %q\n%s", path, policy, got.body)
		}
	}
	s.get("/queues/api/queues", `"queues"`)
}
