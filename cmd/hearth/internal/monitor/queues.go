package monitor

import (
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
)

const queuesRoot = "/queues"

// queuesFrame adds a way back to the other pages, and fits asynqmon to a phone.
const queuesFrame = `<style>
#back { position: fixed; top: 14px; right: 16px; z-index: 1300; padding: 8px 14px; border-radius: 8px;
  background: #b8461a; color: #fff; font: 600 14px Helvetica, Arial, sans-serif; text-decoration: none; }
main { min-width: 0; }
@media (max-width: 700px) {
  .MuiDrawer-paper { max-width: 57px; }
  .MuiGrid-item { flex-basis: 100% !important; max-width: 100% !important; }
}
</style><a id="back" href="/">← hearth</a>`

// unwantedLinks are the style sheets that asynqmon asks of Google Fonts, and its manifest, which
// browsers fetch without the login.
var unwantedLinks = regexp.MustCompile(`<link rel="(stylesheet" href="https://|manifest")[^>]*>`)

// confine serves asynqmon so that it loads nothing from another host and runs only its own code.
func confine(asynqmon http.Handler, embedded bool) http.Handler {
	frame := queuesFrame
	if embedded { // which has no version, uptime or memory to tell of
		frame += `<style>a[href$="/redis"] { display: none !important; }</style>`
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := httptest.NewRecorder()
		asynqmon.ServeHTTP(answer, r)
		body, kind := answer.Body.String(), answer.Header().Get("Content-Type")
		switch {
		case strings.HasPrefix(kind, "text/html"): // its one page, which holds nothing from Redis
			nonce := rand.Text()
			w.Header().Set("Content-Security-Policy", "default-src 'none'; base-uri 'none'; form-action 'none'; "+
				"frame-ancestors 'none'; connect-src 'self'; img-src 'self' data:; "+
				"script-src 'nonce-"+nonce+"'; style-src 'nonce-"+nonce+"'")
			body = strings.Replace(unwantedLinks.ReplaceAllString(body, ""), "<body>", "<body>"+frame, 1)
			body = strings.NewReplacer(
				"<head>", `<head><meta property="csp-nonce" content="`+nonce+`">`, // where its styling library looks
				"<script", `<script nonce="`+nonce+`"`,
				"<style", `<style nonce="`+nonce+`"`,
			).Replace(body)
		case strings.HasSuffix(r.URL.Path, ".js"): // a megabyte, named by its content
			w.Header().Set("Cache-Control", "private, max-age=86400")
		}
		w.Header().Set("Content-Type", kind)
		w.WriteHeader(answer.Code)
		_, _ = w.Write([]byte(body)) // fails only if the visitor has gone
	})
}

// noQueues stands in for asynqmon on Windows, where it looks for its embedded files by paths with
// a drive letter and backslashes.
func noQueues(*http.Request) (page, error) {
	view := problem{"No queue pages on Windows", "asynqmon, which draws them, does not run there. The overview has the backlog and the workers."}
	return page{Title: "Queues", tab: "Queues", template: "problem", view: view}, nil
}
