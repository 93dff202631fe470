package monitor

import (
	"errors"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

// guard lets through only a request with a session, a bearer token or the token of the printed link.
func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		cookie, _ := r.Cookie(cookieName(r))
		scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		var err error
		switch {
		case cookie != nil && s.access.active(cookie.Value):
		case query.Has("token"):
			if err = s.access.check(query.Get("token"), r.RemoteAddr); err == nil {
				s.setSession(w, r, s.access.begin())
			}
		case strings.EqualFold(scheme, "Bearer"):
			err = s.access.check(strings.TrimSpace(secret), r.RemoteAddr)
		default:
			err = errNoLogin
		}

		if !isBrowsing(r) {
			if err == nil {
				next.ServeHTTP(w, r)
			} else {
				writeJSON(w, refusal(w, err), apiError{err.Error()})
			}
			return
		}
		// The token is taken out of the address, where it could be seen, bookmarked or sent on.
		linked := query.Has("token")
		query.Del("token")
		back := "/"
		if r.Method == http.MethodGet {
			back = localPath((&url.URL{Path: r.URL.Path, RawPath: r.URL.RawPath, RawQuery: query.Encode()}).String())
		}
		switch {
		case errors.Is(err, errNoLogin):
			http.Redirect(w, r, "/login?next="+url.QueryEscape(back), http.StatusSeeOther)
		case err != nil:
			s.showLogin(w, back, err)
		case linked && r.Method == http.MethodGet:
			http.Redirect(w, r, back, http.StatusSeeOther)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

var errNoLogin = errors.New("log in, or send the header Authorization: Bearer TOKEN")

func isBrowsing(r *http.Request) bool { return strings.Contains(r.Header.Get("Accept"), "text/html") }

// refusal sets the headers that go with a failed login, and returns its status.
func refusal(w http.ResponseWriter, err error) int {
	if errors.Is(err, errTooFast) {
		w.Header().Set("Retry-After", strconv.Itoa(int(guessEvery.Seconds())))
		return http.StatusTooManyRequests
	}
	w.Header().Set("WWW-Authenticate", `Bearer realm="hearth"`)
	return http.StatusUnauthorized
}

func (s *Server) loginForm(w http.ResponseWriter, r *http.Request) {
	s.showLogin(w, r.URL.Query().Get("next"), nil)
}

func (s *Server) showLogin(w http.ResponseWriter, next string, failure error) {
	view := struct {
		Next, Problem string
		Printed       bool
	}{Next: localPath(next), Printed: s.printedToken != ""}
	status := http.StatusOK
	if failure != nil {
		status, view.Problem = refusal(w, failure), sentence(failure.Error())
	}
	s.write(w, status, page{Title: "Log in", template: "login", view: view})
}

func (s *Server) login(w http.ResponseWriter, r *http.Request) {
	next := r.PostFormValue("next")
	if err := s.access.check(r.PostFormValue("password"), r.RemoteAddr); err != nil {
		s.showLogin(w, next, err)
		return
	}
	s.setSession(w, r, s.access.begin())
	http.Redirect(w, r, localPath(next), http.StatusSeeOther)
}

func (s *Server) logout(w http.ResponseWriter, r *http.Request) {
	if cookie, err := r.Cookie(cookieName(r)); err == nil {
		s.access.end(cookie.Value)
	}
	s.setSession(w, r, "")
	http.Redirect(w, r, "/login", http.StatusSeeOther)
}

// setSession hands the browser a session's id, or takes it away if that is empty.
func (s *Server) setSession(w http.ResponseWriter, r *http.Request, id string) {
	cookie := &http.Cookie{
		Name: cookieName(r), Value: id, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: r.Header.Get("X-Forwarded-Proto") == "https",
	}
	if id == "" {
		cookie.MaxAge = -1
	}
	http.SetCookie(w, cookie)
}

// cookieName holds the port, which cookies ignore: two monitors on one host would otherwise log
// each other out.
func cookieName(r *http.Request) string {
	_, port, _ := net.SplitHostPort(r.Host)
	return "hearth_session" + port
}

// localPath returns target if it is a path on this site, and else the overview's. Browsers read a
// backslash as a slash, and url.Parse refuses the control characters that they skip.
func localPath(target string) string {
	if _, err := url.Parse(target); err != nil || !strings.HasPrefix(target, "/") ||
		strings.HasPrefix(target, "//") || strings.Contains(target, `\`) {
		return "/"
	}
	return target
}
