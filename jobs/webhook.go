package jobs

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hearth/hearth/storage"
)

const (
	// postFor is how long after a run its alerts are still sent.
	postFor     = 3 * day
	postTimeout = 15 * time.Second
	postsAtOnce = 4
)

// Webhook receives each alert in a POST of its own, signed as Standard Webhooks lays down.
type Webhook struct {
	url    string
	key    []byte
	client *http.Client

	settled sync.Map // the IDs of runs with nothing to send
	taken   sync.Map // the IDs of alerts that went through, in a shard that has not
}

// NewWebhook checks a receiver's address and secret. No error quotes either.
func NewWebhook(address, secret string) (*Webhook, error) {
	if u, err := url.Parse(address); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("--webhook is not an http:// or https:// URL")
	}
	key := []byte(secret)
	if encoded, standard := strings.CutPrefix(secret, "whsec_"); standard {
		var err error
		if key, err = base64.StdEncoding.DecodeString(encoded); err != nil {
			return nil, errors.New("--webhook-secret starts with whsec_, but the rest is not base64")
		}
	}
	if len(key) == 0 {
		return nil, errors.New("--webhook needs --webhook-secret, to sign with")
	}
	// A redirect would turn the POST into a GET, or take a household's news somewhere else.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Webhook{url: address, key: key, client: &http.Client{Timeout: postTimeout, CheckRedirect: stay}}, nil
}

func (f *Fleet) keepPosting(ctx context.Context, hook *Webhook) {
	for failures := 0; ctx.Err() == nil; {
		wait := f.pace.reconcile
		if err := f.PostAlerts(ctx, hook); err == nil {
			failures = 0
		} else if ctx.Err() == nil {
			wait = f.backoff(failures)
			failures++
			f.log.Error("alerts were not posted, and will be tried again", "error", err)
		}
		_ = pause(ctx, wait) // the loop looks at ctx
	}
}

// PostAlerts sends the alerts that finished runs still owe, oldest first. Each run's record says
// how far that has come, so nothing is lost with a process or with Redis.
func (f *Fleet) PostAlerts(ctx context.Context, hook *Webhook) error {
	runs, err := f.runsThat(ctx, &hook.settled, func(run *storage.Run) bool {
		return !run.Over() || run.Alerts > 0 && run.Posted < run.Shards && f.now().Sub(run.Finished) < postFor
	})
	for i := len(runs) - 1; i >= 0; i-- {
		if run := runs[i]; run.Over() && !run.Held(time.Now()) {
			_, failure := f.hold(ctx, run, func(h *holder, ctx context.Context) error { return h.post(ctx, hook) }, run.Stage)
			err = errors.Join(err, failure)
		}
	}
	return err
}

func (h *holder) post(ctx context.Context, hook *Webhook) error {
	for n := h.record().Posted; n < h.record().Shards; n++ {
		alerts, err := h.Store.ShardAlerts(ctx, h.id, n)
		if err != nil {
			return err
		}
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(postsAtOnce)
		for _, alert := range alerts {
			if _, taken := hook.taken.Load(alert.ID); !taken {
				group.Go(func() error { return h.postOne(ctx, hook, alert) })
			}
		}
		if err := group.Wait(); err != nil {
			return err
		}
		for _, alert := range alerts {
			hook.taken.Delete(alert.ID)
		}
		h.note(func(run *storage.Run) { run.Posted = n + 1 })
	}
	return nil
}

func (h *holder) postOne(ctx context.Context, hook *Webhook, alert storage.Alert) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	// One that has set out is seen through, so that another's failure does not have it sent twice.
	status, err := hook.send(context.WithoutCancel(ctx), alert)
	result := "sent"
	switch {
	case status == http.StatusConflict: // the receiver has it already
	case status == http.StatusRequestEntityTooLarge, status == http.StatusUnprocessableEntity:
		result = "refused" // for what it says, so it must not hold up the others
		h.log.Error("the webhook refused an alert", "run", h.id, "alert", alert.ID, "status", status)
	case err == nil && status/100 != 2:
		err = fmt.Errorf("it answered %d %s", status, http.StatusText(status))
	}
	if err != nil {
		h.metrics.posts.WithLabelValues("failed").Inc()
		return fmt.Errorf("the webhook: %w", err)
	}
	h.metrics.posts.WithLabelValues(result).Inc()
	hook.taken.Store(alert.ID, true)
	return nil
}

func (w *Webhook) send(ctx context.Context, alert storage.Alert) (status int, err error) {
	body, err := json.Marshal(alert)
	if err != nil {
		return 0, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, w.url, bytes.NewReader(body))
	if err != nil {
		return 0, errors.Unwrap(err)
	}
	stamp := strconv.FormatInt(time.Now().Unix(), 10)
	mac := hmac.New(sha256.New, w.key)
	fmt.Fprintf(mac, "%s.%s.%s", alert.ID, stamp, body)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Webhook-Id", alert.ID)
	request.Header.Set("Webhook-Timestamp", stamp)
	request.Header.Set("Webhook-Signature", "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
	response, err := w.client.Do(request)
	if err != nil {
		return 0, errors.Unwrap(err) // the url.Error around it quotes the URL, which may hold a token
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 4<<10) // lets the connection be used again
	return response.StatusCode, nil
}
