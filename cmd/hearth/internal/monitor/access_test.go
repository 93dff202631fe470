package monitor

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/hearth/hearth/jobs"
)

func TestEveryRouteRefusesARequestWithNoLogin(t *testing.T) {
	s := newSite(t, Options{Token: testToken})
	s.add("the-smiths")
	run, err := s.Start(t.Context(), jobs.Request{All: true})
	check(t, err)

	paths := []string{
		"/queues", "/queues/api/queues", "/queues/api/queues/default:pause", "/queues/favicon.ico",
		"/api", "/login/more", "/metrics",
	}
	fill := strings.NewReplacer("{$}", "", "{run}", run.ID, "{name}", "the-smiths", "{analysis}", "routines")
	for pattern := range s.routes() {
		paths = append(paths, fill.Replace(pattern[strings.Index(pattern, "/"):]))
	}
	for _, path := range paths {
		for _, method := range []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodDelete} {
			if got := s.send(method, path, "", "Cookie", "hearth_session=none"); got.status != http.StatusUnauthorized {
				t.Errorf("%s %s: status %d", method, path, got.status)
			}
			if got := s.send(method, path, "", "Accept", "text/html"); !strings.HasPrefix(got.header.Get("Location"), "/login?") {
				t.Errorf("%s %s in a browser: status %d, and no way to the login", method, path, got.status)
			}
		}
	}
	if runs, err := s.Store.Runs(t.Context(), 0); err != nil || len(runs) != 1 || runs[0].Cancel {
		t.Errorf("the refused requests did something: %+v, %v", runs, err)
	}
}

func TestLoginAndLogout(t *testing.T) {
	s := newSite(t, Options{Password: testPassword})
	for _, wrong := range []string{"", "A password"} {
		got := s.send(http.MethodPost, "/login", url.Values{"password": {wrong}}.Encode())
		if got.status != http.StatusUnauthorized || got.header.Get("Set-Cookie") != "" {
			t.Errorf("password %q: status %d, headers %v", wrong, got.status, got.header)
		}
	}
	form := url.Values{"password": {testPassword}, "next": {"/runs?page=2"}}.Encode()
	got := s.send(http.MethodPost, "/login", form, "X-Forwarded-Proto", "https")
	cookie, err := http.ParseSetCookie(got.header.Get("Set-Cookie"))
	check(t, err)
	if got.header.Get("Location") != "/runs?page=2" || !cookie.HttpOnly || !cookie.Secure || cookie.SameSite != http.SameSiteLaxMode {
		t.Errorf("headers %v", got.header)
	}

	session := cookie.Name + "=" + cookie.Value
	got = s.send(http.MethodGet, "/runs", "", "Cookie", session)
	policy := got.header.Get("Content-Security-Policy")
	if got.status != http.StatusOK || !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("logged in: status %d, policy %q", got.status, policy)
	}
	s.send(http.MethodPost, "/logout", "", "Cookie", session)
	if got := s.send(http.MethodGet, "/runs", "", "Cookie", session); got.status != http.StatusUnauthorized {
		t.Errorf("logged out: status %d", got.status)
	}
}

func TestThePrintedLinkLogsInAndHidesItsToken(t *testing.T) {
	s := newSite(t, Options{})
	address := &net.TCPAddr{IP: net.IPv6unspecified, Port: 8080}
	query, found := strings.CutPrefix(s.Link(address), "http://localhost:8080/?")
	if !found {
		t.Fatal(s.Link(address))
	}
	got := s.send(http.MethodGet, "/households/a%2Fb?channel=x&"+query, "", "Accept", "text/html")
	if got.header.Get("Location") != "/households/a%2Fb?channel=x" || got.header.Get("Set-Cookie") == "" {
		t.Errorf("status %d, headers %v", got.status, got.header)
	}
	if got := s.send(http.MethodGet, "/api/runs?token=", ""); got.status != http.StatusUnauthorized {
		t.Errorf("an empty token: status %d", got.status)
	}
	if link := newSite(t, Options{Token: testToken}).Link(address); strings.Contains(link, "token") {
		t.Errorf("a configured token is printed: %s", link)
	}
}

func TestLoginLeadsOnlyToThisSite(t *testing.T) {
	for _, target := range []string{"", "runs", "//elsewhere.example", `/\elsewhere.example`, "/\t/elsewhere.example", "https://elsewhere.example"} {
		if got := localPath(target); got != "/" {
			t.Errorf("localPath(%q) = %q", target, got)
		}
	}
}

func TestCrossSitePostsAreRefused(t *testing.T) {
	s := newSite(t, Options{Token: testToken})
	s.add("h")
	for _, path := range []string{"/login", "/households/h/reprocess", "/queues/api/queues/default:pause"} {
		for _, from := range [][2]string{{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "http://elsewhere.example"}} {
			got := s.send(http.MethodPost, path, "password="+testToken, "Authorization", "Bearer "+testToken, from[0], from[1])
			if got.status != http.StatusForbidden {
				t.Errorf("%s with %v: status %d", path, from, got.status)
			}
		}
	}
}

func TestEveryWayOfGuessingIsCounted(t *testing.T) {
	for name, guess := range map[string]func(*site) answer{
		"form":   func(s *site) answer { return s.send(http.MethodPost, "/login", "password=wrong") },
		"link":   func(s *site) answer { return s.send(http.MethodGet, "/?token=wrong", "", "Accept", "text/html") },
		"bearer": func(s *site) answer { return s.send(http.MethodGet, "/api/", "", "Authorization", "Bearer wrong") },
	} {
		s := newSite(t, Options{Token: testToken})
		for range freeGuesses {
			if got := guess(s); got.status != http.StatusUnauthorized {
				t.Fatalf("%s: status %d", name, got.status)
			}
		}
		if got := guess(s); got.status != http.StatusTooManyRequests || got.header.Get("Retry-After") == "" {
			t.Errorf("%s: status %d, headers %v", name, got.status, got.header)
		}
	}
}

func TestGuessingIsSlowedForOneNetwork(t *testing.T) {
	now := time.Now()
	a := newAccess(func() time.Time { return now }, testPassword)
	want := func(err error, secret, remote string) {
		t.Helper()
		if got := a.check(secret, remote); !errors.Is(got, err) {
			t.Fatalf("%q from %s: %v, want %v", secret, remote, got, err)
		}
	}
	for i := range freeGuesses {
		want(errWrongSecret, "wrong", fmt.Sprintf("[2001:db8::%d]:%d", i, 1000+i))
	}
	want(errTooFast, testPassword, "[2001:db8::ffff]:1")
	want(nil, testPassword, "[2001:db8:1::1]:1")
	now = now.Add(guessEvery)
	want(nil, testPassword, "[2001:db8::1]:1")
	want(errWrongSecret, "wrong", "[2001:db8::1]:1")
	want(errTooFast, "wrong", "[2001:db8::1]:1")

	for i := range remembered + freeGuesses - 1 {
		want(errWrongSecret, "wrong", fmt.Sprintf("[2001:db8:2:%x::]:1", i))
	}
	want(errTooFast, "wrong", "192.0.2.1:1")
	if len(a.guessers) > remembered {
		t.Errorf("%d addresses are remembered", len(a.guessers))
	}
}

func TestSessionsEnd(t *testing.T) {
	now := time.Now()
	a := newAccess(func() time.Time { return now }, testPassword)
	first := a.begin()
	now = now.Add(time.Hour)
	second := a.begin()
	for range remembered - 1 {
		now = now.Add(time.Millisecond)
		a.begin()
	}
	if a.active(first) || !a.active(second) {
		t.Error("the oldest session did not make room")
	}
	if now = now.Add(sessionLife); a.active(second) {
		t.Error("a session outlived its time")
	}
}
