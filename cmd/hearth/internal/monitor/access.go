package monitor

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"maps"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	sessionLife = 12 * time.Hour

	// An address may guess wrong ten times, and then once in five seconds.
	freeGuesses = 10
	guessEvery  = 5 * time.Second

	// The most sessions, and the most addresses that have guessed wrong, that are remembered.
	remembered = 10_000
)

var (
	errWrongSecret = errors.New("wrong password or token")
	errTooFast     = errors.New("too many wrong guesses: wait a few seconds")
)

type digest = [sha256.Size]byte

// access knows the secrets that let a visitor in, and who has logged in with one.
type access struct {
	secrets []digest
	now     func() time.Time

	mu       sync.Mutex
	sessions map[digest]time.Time // when each ends
	guessers map[netip.Prefix]*rate.Limiter
	crowd    *rate.Limiter // shared by the addresses for which guessers has no room
}

func newAccess(now func() time.Time, secrets ...string) *access {
	a := &access{
		now:      now,
		sessions: map[digest]time.Time{},
		guessers: map[netip.Prefix]*rate.Limiter{},
		crowd:    newAllowance(),
	}
	for _, secret := range secrets {
		if secret != "" {
			a.secrets = append(a.secrets, sha256.Sum256([]byte(secret)))
		}
	}
	return a
}

func newAllowance() *rate.Limiter { return rate.NewLimiter(rate.Every(guessEvery), freeGuesses) }

// check tests a secret that was offered from remote, a host and port. Once an address has used
// up its guesses even the right secret is refused, or the refusals would slow nobody.
func (a *access) check(secret, remote string) error {
	offered, from, now := sha256.Sum256([]byte(secret)), network(remote), a.now()
	a.mu.Lock()
	defer a.mu.Unlock()

	allowance := a.guessers[from]
	if allowance == nil && len(a.guessers) >= remembered {
		maps.DeleteFunc(a.guessers, func(_ netip.Prefix, l *rate.Limiter) bool { return l.TokensAt(now) >= freeGuesses })
		if len(a.guessers) >= remembered {
			allowance = a.crowd
		}
	}
	if allowance != nil && allowance.TokensAt(now) < 1 {
		return errTooFast
	}
	for _, known := range a.secrets {
		if subtle.ConstantTimeCompare(known[:], offered[:]) == 1 {
			return nil
		}
	}
	if allowance == nil {
		allowance = newAllowance()
		a.guessers[from] = allowance
	}
	allowance.AllowN(now, 1)
	return errWrongSecret
}

// network returns the addresses that count as one visitor: an IPv6 host has a whole /64.
func network(remote string) netip.Prefix {
	from, _ := netip.ParseAddrPort(remote) // all that cannot be parsed count as one
	address := from.Addr().Unmap()
	prefix, _ := address.Prefix(min(address.BitLen(), 64))
	return prefix
}

// begin starts a session and returns its id.
func (a *access) begin() string {
	id := rand.Text()
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.sessions) >= remembered {
		var oldest digest
		for key, ends := range a.sessions {
			if first, ok := a.sessions[oldest]; !ok || ends.Before(first) {
				oldest = key
			}
		}
		delete(a.sessions, oldest)
	}
	a.sessions[sha256.Sum256([]byte(id))] = a.now().Add(sessionLife)
	return id
}

func (a *access) active(id string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.now().Before(a.sessions[sha256.Sum256([]byte(id))])
}

func (a *access) end(id string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.sessions, sha256.Sum256([]byte(id)))
}
